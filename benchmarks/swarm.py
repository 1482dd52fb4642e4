"""The swarm: how well its bots fly, beside ORCA (pip install pyrvo), and how fast it runs."""

import itertools
import json
import math
import tempfile
import time

import numpy as np
import pyrvo

import botcade
from botcade.api.bots import find_bot
from botcade.core import rng
from botcade.core.bot import Bot, keep_action
from botcade.games.swarm.avoidance import SteeringRule
from botcade.games.swarm.steer import Steering

from harness import best_seconds, figure, in_new_process, main

MOST_CONTACTS = 0.1
GOAL_TARGETS = {60: 5.3, 120: 3.8, 240: 2.0}
CROWDS = {f"{count} UFOs": (count, 0) for count in GOAL_TARGETS} | {
    "60, a quarter stubborn": (60, 0.25)
}
HORIZONS = (0.2, 0.5, 1.0, 2.0, 4.0)  # seconds
RADII = (25.5, 26.5, 28, 30)
TRIES, CALLS = 3, 20  # each side's best try counts
UNSEEN = 1000  # a seed that nothing was trained or tuned with
UFO_EPISODES = 6000  # a dense crowd jams in some episodes, so a mean needs many


def arena(count):
    """Settings for a crowd as dense as 60 UFOs are in the usual arena."""
    scale = math.sqrt(count / 60)
    return {"count": count, "width": round(1820 * scale) + 100, "height": round(980 * scale) + 100}


class Orca:
    """pyrvo as a bot. It sees as far as ours do, and knows the walls."""

    def __init__(self, game, horizon, radius, walls=True):
        self.walls = walls
        self.settings, self.horizon, self.radius = game.settings, horizon, radius
        self.bot = Bot(keep_action, 0, plan=self.plan)
        self.core_seconds = 0.0
        self.noise = np.random.default_rng(0)

    def begin(self, ufos):
        rules = self.settings
        self.world = world = pyrvo.RVOSimulator()
        world.set_time_step(1 / rules.fps)
        world.set_agent_defaults(rules.sight, 10, self.horizon, 0.1, self.radius, rules.speed)
        for ufo in ufos:
            world.add_agent((ufo["x"], ufo["y"]))
        if self.walls:
            low = rules.margin - self.radius
            right, bottom = rules.width - low, rules.height - low
            world.add_obstacle([(low, low), (low, bottom), (right, bottom), (right, low)])
            world.process_obstacles()

    def plan(self, batch):
        (ufos,), speed = batch.episodes.states, self.settings.speed
        if batch.tick == 0:
            self.begin(ufos)
        wanted = np.stack([ufos["goal_x"] - ufos["x"], ufos["goal_y"] - ufos["y"]], axis=1)
        wanted *= speed / np.maximum(np.hypot(*wanted.T), 1e-9)[:, None]
        wanted += self.noise.normal(0, 0.5, wanted.shape)  # breaks symmetric deadlocks
        world = self.world
        rows = zip(ufos[["x", "y", "vx", "vy"]].tolist(), wanted.tolist(), strict=True)
        for index, ((x, y, vx, vy), preferred) in enumerate(rows):
            world.set_agent_position(index, (x, y))
            world.set_agent_velocity(index, (vx * speed, vy * speed))
            world.set_agent_pref_velocity(index, tuple(preferred))
        start = time.perf_counter()
        world.do_step()
        self.core_seconds += time.perf_counter() - start
        chosen = [world.get_agent_velocity(index).to_tuple() for index in range(len(ufos))]
        batch.episodes.actions[0] = np.array(chosen) / speed
        return 1


def play_orca(game, setting, seed, episodes):
    """Mean goals and contacts a UFO-minute, on the episodes that `evaluate` plays."""
    results = []
    for own in rng.seeds(seed, rng.Stream.EVALUATION, episodes):
        batch = game.start(Orca(game, *setting).bot, [own])
        batch.advance(game.max_steps)
        metrics = batch.metrics()
        results.append([metrics["goals_per_minute"][0], metrics["contacts_per_minute"][0]])
    return np.mean(results, axis=0)


def tuned_orca(game):
    """The horizon and radius with the most goals within the contact limit, or fewest contacts."""
    episodes = max(1, 120 // game.players)
    tried = {
        each: play_orca(game, each, 0, episodes) for each in itertools.product(HORIZONS, RADII)
    }
    return min(tried, key=lambda each: (max(tried[each][1], MOST_CONTACTS), -tried[each][0]))


def tutorial():
    """The built-in bots, with 80 UFOs."""
    for name in ("random", "still", "straight", "repel", "evolved"):
        _deaths_and_speed(name, name, judged=name == "evolved")


def training():
    """The default command on all cores, for each of three seeds, and then its frozen bot."""
    for seed in range(3):
        _train(None, seed)


def methods():
    """The other methods: `live` with no options, and the rest for at most 200 generations."""
    for seed in range(3):
        _train("live", seed)
    for method in ("ga", "neat"):
        _train(method, 0, generations=200)


def _train(method, seed, **options):
    with tempfile.TemporaryDirectory() as folder:
        result = botcade.train(
            "swarm", method=method, seed=seed, out=folder, report=False, **options
        )
        name = f"{method or 'default'}, seed {seed}"
        figure(f"{name}: training", result.seconds, "s", at_most=None if method else 60)
        _deaths_and_speed(name, result.bot, judged=method in (None, "live"))


def _deaths_and_speed(name, bot, judged):
    metrics = botcade.evaluate("swarm", bot, episodes=20, seed=UNSEEN).metrics
    figure(f"{name}: deaths", metrics["deaths_per_minute"], "a min", at_most=1 if judged else None)
    figure(f"{name}: speed", metrics["speed"], "px/s", at_least=40 if judged else None)


def traffic():
    """Goals and contacts for each UFO in a minute."""
    shipped = botcade.make_game("swarm", rules="traffic").make_bot("evolved")
    for label, (count, stubborn) in CROWDS.items():
        crowd = {"rules": "traffic", "count": count, "stubborn": stubborn}
        blank = shipped.saved.brain | {"parameters": [0] * len(shipped.saved.brain["parameters"])}
        brake = SteeringRule.load(shipped.saved.model_copy(update={"brain": blank}), "no network")
        bots = {
            "straight": "straight",
            "repel": "repel",
            "brake alone": brake,
            "evolved": "evolved",
        }
        for name, bot in bots.items():
            metrics = botcade.evaluate(
                "swarm", bot, episodes=UFO_EPISODES // count, seed=UNSEEN, **crowd
            ).metrics
            judged = name == "evolved" and not stubborn
            goals, contacts = metrics["goals_per_minute"], metrics["contacts_per_minute"]
            figure(
                f"{label}, {name}: goals", goals, at_least=GOAL_TARGETS[count] if judged else None
            )
            figure(
                f"{label}, {name}: contacts", contacts, at_most=MOST_CONTACTS if judged else None
            )


def orca():
    """The same episodes as `traffic`, with ORCA tuned for each crowd on other seeds."""
    for label, (count, stubborn) in CROWDS.items():
        game = botcade.make_game("swarm", rules="traffic", count=count, stubborn=stubborn)
        setting = tuned_orca(game)
        goals, contacts = play_orca(game, setting, UNSEEN, UFO_EPISODES // count)
        figure(f"{label}, ORCA: goals", goals, note="horizon {} s, radius {}".format(*setting))
        figure(f"{label}, ORCA: contacts", contacts)


def speed():
    """UFO-steps a second on one core at equal density: all of a step, against pyrvo's do_step."""
    for count in (60, 1000, 10_000):
        game = botcade.make_game("swarm", rules="traffic", **arena(count))
        peer = 0.0
        for _ in range(TRIES):
            rival = Orca(game, 1.0, 26.5, walls=False)  # its fastest
            batch = game.start(rival.bot, [UNSEEN])
            batch.advance(_timed_steps(game))
            peer = max(peer, count * batch.tick / rival.core_seconds)
        figure(f"{count:,} UFOs: pyrvo's core", peer / 1e6, "M/s")
        for preset in ("traffic", "tutorial"):
            rate = _rate(botcade.make_game("swarm", rules=preset, **arena(count)))
            note = f"{rate / 1e6:.1f} M/s"
            figure(
                f"{count:,} UFOs: {preset}, evolved", rate / peer, "x pyrvo", at_least=5, note=note
            )
        ufos, steering = batch.episodes.states[0], Steering(radius=25, speed=80)
        names = ("x", "y"), ("vx", "vy"), ("goal_x", "goal_y")
        points, headings, goals = (np.stack([ufos[x], ufos[y]], axis=1) for x, y in names)
        rate = count * CALLS / best_seconds(_calling(steering, points, 80 * headings, goals), TRIES)
        figure(
            f"{count:,} UFOs: Steering.steer", rate / peer, "x pyrvo", note=f"{rate / 1e6:.1f} M/s"
        )


def _calling(steering, *agents):
    return lambda: [steering.steer(*agents, 0.1) for _ in range(CALLS)]


def _timed_steps(game):
    """The same stretch of play for both sides, as a crowd bunches up after the start."""
    return round(max(15, 6000 / game.players) * game.settings.fps)


def _rate(game):
    bot, steps = find_bot(game, "evolved"), _timed_steps(game)
    batches = [game.start(bot, [UNSEEN]) for _ in range(TRIES + 1)]
    return game.players * steps / best_seconds(lambda: batches.pop().advance(steps), TRIES)


def memory():
    """The whole process of `botcade eval` with 100,000 UFOs."""
    for preset in ("traffic", "tutorial"):
        words = ["-m", "botcade", "eval", "swarm", "--rules", preset, "--bot", "evolved", "--json"]
        words += [f"--set={key}={value}" for key, value in arena(100_000).items()]
        _, megabytes, output = in_new_process(*words, "--episodes", 2, "--max-steps", 30)
        result = json.loads(output)
        note = f"{result['steps'] / result['seconds'] / 1e6:.1f} M UFO-steps/s"
        figure(f"100,000 UFOs, {preset}", megabytes, "MB", at_most=500, note=note)


if __name__ == "__main__":
    main(tutorial, training, methods, traffic, orca, speed, memory)
