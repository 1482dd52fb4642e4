"""The voxel sandbox: how well its bots do, and how fast it runs and draws."""

import tempfile
import time

import numpy as np
import pygame

import botcade
from botcade.core.bot import PUPPET
from botcade.core.seats import seated
from botcade.games.voxel.rules import person
from botcade.games.voxel.rules.state import worlds
from botcade.show.playback import Playback

from harness import figure, main

TRIPS = 100


def following():
    """The share of 100 trips that reach a standing player. All of them can be solved."""
    for preset in ("follow", "rough", "stairs", "wall", "maze", "builder"):
        standing = {} if preset == "builder" else {"player": "stand"}
        greedy, follow = botcade.evaluate(
            "voxel", ["greedy", "follow"], rules=preset, episodes=TRIPS, workers=1, **standing
        )
        note = f"greedy {greedy.metrics['caught']:.0%}"
        figure(f"{preset}: follow", 100 * follow.metrics["caught"], "%", at_least=100, note=note)


def fleeing():
    """Mean seconds until a route-finding player catches the mob, in 40 episodes of 120 s."""
    worlds = ("hills", 161), ("flat", 161), ("rough", 64), ("maze", 31), ("flat", 41)
    for world, size in worlds:
        results = botcade.evaluate(
            "voxel",
            ["greedy", "flee"],
            rules="flee",
            world=world,
            size=size,
            episodes=40,
            workers=1,
        )
        greedy, flee = (result.metrics["seconds_to_contact"] for result in results)
        note = f"{flee:.3g} s against {greedy:.3g} s"
        figure(f"{world}, {size} wide: flee", flee / greedy, "x greedy", at_least=2, note=note)


def crowd():
    """1,000 mobs after a wandering player, from up to 150 blocks away."""
    for bot in ("follow", "flee"):
        result = botcade.evaluate("voxel", bot, mobs=1000, distance=150, episodes=4, workers=1)
        figure(f"{bot}", result.steps / 1000 / result.seconds, "ticks/s", at_least=60)


def frame_rates(name, playback, before_frame=lambda: None):
    surface, times = pygame.Surface(playback.size, depth=32), []
    for _ in range(200):
        start = time.perf_counter()
        before_frame()
        playback.advance()
        playback.draw(surface)
        times.append(time.perf_counter() - start)
    times = np.array(times[20:])
    note = f"slowest frame {times.max() * 1e3:.3g} ms"
    figure(name, 1 / times.mean(), "frames/s", at_least=60, note=note)


def drawing():
    """Stepping and drawing at 480 x 270."""
    for mobs, overlay in ((1, False), (1000, False), (1000, True)):
        looks = f"{mobs} mobs" + ", overlay" * overlay
        game = botcade.make_game("voxel", mobs=mobs)
        bots = {"follow": game.make_bot("follow")}
        frame_rates(f"from above, {looks}", Playback(game, game.view, bots, 0, overlay=overlay))

        game, others = game.for_play()
        playback = Playback(
            game,
            game.view,
            {"you": seated(game, [PUPPET] + [others] * (game.players - 1))},
            0,
            overlay=overlay,
        )
        run = playback.batches[0].episodes
        run.actions[0, 0, [person.MOVE, person.JUMP, person.TURN, person.ORDER]] = 1, 1, 0.03, 2

        def heal(states=run.states):
            worlds(states)["hearts"] = 10

        frame_rates(f"first person, {looks}", playback, heal)


def training():
    """`botcade train voxel` on one core, once compiled, and its bot on 200 unseen episodes."""
    for task, metric in (("follow", "caught"), ("flee", "seconds_to_contact")):
        with tempfile.TemporaryDirectory() as folder:
            run = botcade.train("voxel", task=task, out=f"{folder}/run", workers=1)
            trained, chance = botcade.evaluate(
                "voxel", [f"{folder}/run", "random"], task=task, episodes=200, workers=1
            )
        figure(f"{task}: training", run.seconds, "s", at_most=60)
        figure(
            f"{task}: {metric}",
            trained.metrics[metric],
            note=f"random {chance.metrics[metric]:.3g}",
        )


if __name__ == "__main__":
    main(following, fleeing, crowd, drawing, training)
