"""Proving Flappy winnable and keeping birds alive, beside NumPy and flappy-bird-gymnasium 0.4.0.

`populations` plays about six billion steps, and takes several minutes.
"""

import random
import statistics
import tempfile
import time

import flappy_bird_gymnasium  # noqa: F401  (registers FlappyBird-v0)
import gymnasium
import numpy as np

import botcade
from botcade.core import rng
from botcade.core.rollout import rollout
from botcade.core.workers import local_workers
from botcade.envs.flappy_shield import FlappyObservation, FlappyShield
from botcade.games.flappy import checking

from harness import best_seconds, figure, main

PRESETS = ("tutorial", "classic", "gymnasium")
CAVE = {
    "upper": [[[0, -800], [52, -800], [52, -60], [26, 0], [0, -60]]],
    "lower": [[[0, 800], [0, 45], [15, 0], [30, 25], [40, 5], [52, 45], [52, 800]]],
}
SHAPES = {
    "slanted": {"rules": "gymnasium", "gap": 110, "obstacles": [{"slant": 30}, {"slant": -30}]},
    "polygons": {"rules": "gymnasium", "bird": "round", "obstacles": [CAVE]},
}


def numpy_verdict(gap=100):
    """The same fixed point for `gymnasium` in plain NumPy, at its closest spacing."""
    heights = np.arange(-100, 390)
    flying = heights < 380
    tops = np.arange(100, 180, 10)[:, None]
    between = (heights >= tops) & (heights <= tops + gap - 24)

    def earlier(safe, x):  # [this gap, next gap, speed + 9, height]
        tapped = np.roll(safe[:, :, 0], 9, axis=-1) & (heights > -48)
        speeds = np.minimum(np.arange(-8, 12), 10)
        glided = [np.roll(safe[:, :, speed + 9], -speed, axis=-1) for speed in speeds]
        free = flying & between[:, None, None] if 6 <= x <= 90 else flying
        return (np.stack(glided, axis=2) | tapped[:, :, None]) & free

    entering = np.ones((8, 20, len(heights)), bool)
    while True:
        safe = np.broadcast_to(entering, (8, *entering.shape))
        for x in range(8, 149, 4):
            safe = earlier(safe, x)
        if np.array_equal(safe.all(axis=1), entering):
            return bool(entering.any(axis=(1, 2)).all())
        entering = safe.all(axis=1)


def verdicts():
    """`botcade.check` on one core: the verdict alone, and with all that it reports."""
    for preset in PRESETS:

        def verdict(preset=preset):
            return botcade.check("flappy", rules=preset, workers=1)

        def everything():
            checking._smallest_gap.cache_clear()
            return verdict().complete().to_json()

        most, seconds = 20 if preset == "gymnasium" else 50, best_seconds(verdict, 5)
        figure(f"{preset}: verdict", 1e3 * seconds, "ms", at_most=most)
        note = "smallest gap {smallest_gap}; slack {timing_slack_ms} ms".format_map(everything())
        name = f"{preset}: with slack, smallest gap and human"
        figure(name, 1e3 * best_seconds(everything), "ms", note=note)
    baseline = best_seconds(numpy_verdict)
    assert numpy_verdict() and not numpy_verdict(60)
    note = f"NumPy takes {1e3 * baseline:.0f} ms"
    figure("gymnasium: against NumPy", baseline / seconds, "x", at_least=7, note=note)
    certified = botcade.check("flappy", rules="gymnasium", gap=70).verdict == "winnable"
    figure("gymnasium: a gap of 70 is certified", int(certified), at_least=1)


def sweep():
    """30 x 30 points and their report, on all cores."""
    botcade.check("flappy").complete()
    for preset, axes in (
        ("tutorial", {"gap": (80, 240), "gravity": (2, 5)}),
        ("gymnasium", {"gravity": (0.5, 2), "tap_speed": (-14, -5)}),
        ("classic", {"gap": (60, 160), "gravity": (0.2, 0.6)}),
    ):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            found = botcade.check("flappy", rules=preset, sweep=axes, report=f"{folder}/map.html")
            seconds = time.perf_counter() - start
        unsure = sum(not verdict.timing_slack_exact for verdict in found)
        note = f"{len(found)} points, {unsure} whose slack is a lower bound"
        figure(f"{preset}: {' by '.join(axes)}", seconds, "s", at_most=60, note=note)


def deaths(birds, pipes, **settings):
    game = botcade.make_game("flappy", **settings)
    seeds = rng.seeds(0, rng.Stream.EVALUATION, birds)
    with local_workers() as workers:
        outcome = rollout(
            game,
            game.make_bot("safe"),
            seeds,
            max_steps=game.frames_to_pass(pipes),
            workers=workers,
        )
    return int((outcome.metrics["pipes"] < pipes).sum())


def population(name, **settings):
    for course in ("random", "adversary"):
        dead = deaths(1000, 10_000, course=course, **settings)
        figure(f"{name}, {course} courses: deaths", dead, at_most=0)


def populations():
    """1,000 `safe` birds, each on its own course of 10,000 pipes."""
    for preset in PRESETS:
        population(preset, rules=preset)
    for name, settings in SHAPES.items():
        population(name, **settings)


def slack():
    """100 `safe` birds whose taps land late by chance or by the adversary's choice; 100 pipes."""
    for preset in PRESETS:
        late = botcade.check("flappy", rules=preset).timing_slack_frames
        dead = sum(
            deaths(100, 100, rules=preset, lateness=late, course=course)
            for course in ("random", "adversary")
        )
        figure(f"{preset}: deaths at {late} frames late", dead, at_most=0)
        dead = deaths(100, 100, rules=preset, lateness=late + 1, course="adversary")
        figure(f"{preset}: deaths at {late + 1} frames late", dead, at_least=100)


def play(env, choose, seed):
    """The score and the number of steps."""
    (obs, _), over, steps = env.reset(seed=seed), False, 0
    while not over:
        obs, _, dead, enough, info = env.step(choose(obs))
        over, steps = dead or enough, steps + 1
    return info["score"], steps


def package(pipes, **options):
    """Without Gymnasium's checker, which complains of the package's own observations."""
    options |= {"use_lidar": False, "score_limit": pipes, "disable_env_checker": True}
    return gymnasium.make("FlappyBird-v0", **options)


def shielded_package():
    """Coin tosses under the shield, in the real package."""
    coin = random.Random(0)
    for gap, pipes in ((100, 100_000), (70, 10_000)):
        env = FlappyShield(package(pipes, pipe_gap=gap))
        score, steps = play(env, lambda _: coin.getrandbits(1), 0)
        note = f"overruled on {env.interventions / steps:.0%} of steps"
        figure(f"gap {gap}: pipes passed", score, at_least=pipes, note=note)


def evolved_in_package():
    """A NEAT bot trained on `gymnasium` with default settings; 10 games capped at 50,000."""
    with tempfile.TemporaryDirectory() as folder:
        result = botcade.train("flappy", rules="gymnasium", out=folder, workers=1, report=False)
        bot = botcade.load_bot(result.bot)
    env = FlappyObservation(package(50_000), bot.observation)
    figure("training time", result.seconds, "s", at_most=60)
    scores = [play(env, bot, seed)[0] for seed in range(10)]
    figure("mean score, unshielded", statistics.mean(scores), "pipes", at_least=26_000)


def training():
    """Default settings and 10 seeds on one core."""
    for preset in PRESETS[1:]:
        results = []
        for seed in range(10):
            with tempfile.TemporaryDirectory() as folder:
                options = {"seed": seed, "out": folder, "workers": 1, "report": False}
                results.append(botcade.train("flappy", rules=preset, **options))
        perfect = sum(result.solved and not result.metrics["died"] for result in results)
        figure(f"{preset}: bots that never die on 100 unseen courses", perfect, "of 10", at_least=9)
        seconds = statistics.median(result.seconds for result in results)
        figure(f"{preset}: median training time", seconds, "s", at_most=2)


def overlay():
    """1,000 `safe` birds stepped and drawn with the overlay, off screen."""
    import pygame

    from botcade.show.playback import Playback

    for preset in PRESETS:
        game = botcade.make_game("flappy", rules=preset)
        stage = Playback(game, game.view, {"safe": game.make_bot("safe")}, 0, 1000, overlay=True)
        surface, times = pygame.Surface(stage.size, depth=32), []
        for _ in range(500):
            start = time.perf_counter()
            stage.advance()
            stage.draw(surface)
            times.append(time.perf_counter() - start)
        note = f"slowest frame {1e3 * max(times[100:]):.0f} ms"
        figure(preset, 1 / statistics.mean(times[100:]), "frames/s", at_least=60, note=note)


if __name__ == "__main__":
    main(
        verdicts, sweep, overlay, training, slack, shielded_package, evolved_in_package, populations
    )
