"""Train the steering rule of `nav.Crowd`: python -m botcade.games.swarm.train_rule FILE

Each candidate of CMA-ES runs the course, with its walls and mixed sizes, and flies in the swarm's
traffic. The result depends on the seed alone.
"""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from botcade.core import rng
from botcade.core.bot import Bot, Interface
from botcade.core.files import check_target
from botcade.core.rollout import rollout
from botcade.core.types import Array
from botcade.games.swarm import course
from botcade.games.swarm.avoidance import SteeringRule
from botcade.games.swarm.game import Swarm
from botcade.games.swarm.settings import PRESETS, SwarmSettings
from botcade.learn.cma import CmaLearner
from botcade.nav.crowds.rule import GAINS, Gains, Rule, read_rule

# Crowds of the swarm, each with the weight of its mean speed towards its goals, in top speeds.
TRAFFIC: tuple[tuple[dict[str, Any], float], ...] = (
    ({"count": 60, "seconds": 80}, 10),
    ({"count": 120, "seconds": 40}, 5),
    ({"count": 240, "seconds": 25}, 3),
    ({"count": 60, "seconds": 80, "stubborn": 0.25, "contact_cost": 3}, 8),
)
# For a first rule that has none. From zero, too many of them have no effect alone.
FIRST_GAINS = Gains(
    trust=1, company=4.5, company_fade=1.4, idle_say=0.15, speed_inertia=0.1, turn_inertia=0.2,
    company_speed_inertia=0.8, company_turn_inertia=1.5, firmness=40, stranger_firmness=1.4,
    closing=0.6, margin=0.1, spreading=1.5, deference=0.7, wall_closing=4, eagerness=0.7,
    wall_push=0.15, wall_heading=0.15, wall_velocity=0.3, keep_aside=0.9, wary_say=0.2,
    precedence=2, smoothing=0.13,
)  # fmt: skip
REPORT_EVERY = 10  # generations


def _traffic_speeds(games: list[Swarm], candidates: Bot, seeds: Array) -> Array:
    """[candidate, crowd]"""
    brains = np.arange(candidates.brains)
    rewards = [rollout(game, candidates, seeds, brains).metrics["reward"][:, 0] for game in games]
    return np.stack(rewards, axis=1) / [game.settings.seconds for game in games]


def train_rule(
    out: Annotated[Path, typer.Argument(help="the bot file to write")],
    start: Annotated[Path | None, typer.Option(help="a rule to begin from")] = None,
    generations: Annotated[int, typer.Option(min=1)] = 300,
    sigma: Annotated[float | None, typer.Option(help="the size of the first mutations")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train a steering rule for crowds among walls. It is saved every ten generations."""
    check_target(out, "bot")
    games = [Swarm(SwarmSettings(**PRESETS["traffic"] | changes)) for changes, _ in TRAFFIC]
    options: dict[str, Any] = {
        "population": 20,
        "champion": "mean",
        "extended": True,
        "sigma": sigma,
    }
    if start:
        first = read_rule(start)
        if not first.weights[-GAINS:].any():
            first.weights[-GAINS:] = FIRST_GAINS
        options |= {"hidden": [first.hidden], "start": first.weights.tolist()}
    learner = CmaLearner(
        Interface.of(games[0], "neighbours"), options, seed, "options", SteeringRule
    )
    for generation in range(generations):
        seeds = rng.seeds(seed, rng.Stream.TRAINING, 1, generation)
        scenes, hidden = course.Course(int(seeds[0])), learner.options.hidden[0]
        measured = [scenes.measure(Rule(hidden, weights)) for weights in learner.vectors]
        speeds = _traffic_speeds(games, learner.ask(), seeds)
        fitness = speeds @ [weight for _, weight in TRAFFIC] - list(map(course.cost, measured))
        if (generation + 1) % REPORT_EVERY == 0 or generation + 1 == generations:
            learner.candidate(0).save(out)
            typer.echo(
                f"{generation + 1}: fitness {fitness[0]:.2f}, traffic {speeds[0].round(2)}, "
                + ", ".join(f"{name} {values.round(2)}" for name, values in measured[0].items())
            )
        learner.tell(fitness)


if __name__ == "__main__":
    typer.run(train_rule)
