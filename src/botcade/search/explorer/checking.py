"""Can this game be won? The explorer's answer for any game, as a verdict."""

import numpy as np

from botcade.core.batch import Batch
from botcade.core.errors import InputError
from botcade.core.replay import Replay
from botcade.core.stopwatch import stopwatch
from botcade.core.types import Array
from botcade.core.verdict import Verdict
from botcade.search.explorer.routes import Outcome, RouteSearch
from botcade.search.explorer.space import StateSpace

# The default budget: so many states, unless trying every move from each would be more moves.
COMPILED_BUDGET, PYTHON_BUDGET = (20_000_000, 160_000_000), (400_000, 1_600_000)


def default_nodes(space: StateSpace) -> int:
    states, moves = COMPILED_BUDGET if space.game.compiled else PYTHON_BUDGET
    return max(100, min(states, moves // len(space.moves)))


def check(space: StateSpace, nodes: int | None, seed: int) -> Verdict:
    game = space.game
    if game.players > 1:
        raise InputError(f"{game.name} has {game.players} players; check takes games for one")
    with stopwatch() as lap:
        outcome = RouteSearch(space, space.start(seed), nodes or default_nodes(space)).run()
        verdict = _verdict(space, outcome, seed)
    verdict.seconds = lap.seconds
    if _uses_chance(space, seed):
        verdict.reason += f" The rules use chance, and this holds for seed {seed}."
        verdict.details["seed"] = seed
    return verdict


def _uses_chance(space: StateSpace, seed: int) -> bool:
    if space.uses_chance is not None:
        return space.uses_chance
    return space.start(seed).tobytes() != space.start(seed ^ 1).tobytes()


def winning_replay(space: StateSpace, seed: int, actions: Array) -> Replay:
    """The replay of a route, once it has been seen to win."""
    if not _has_won(space.play(seed, actions), len(actions)):
        raise InputError(
            f"{space.game.name}: a route that won in the search does not win when it is played "
            "again; step must depend on nothing but the rules, the state, the action and rng"
        )
    return Replay.of(space.game, seed, actions)


def _has_won(batch: Batch, steps: int) -> bool:
    ended = batch.episodes.steps[0] == steps and (batch.over or steps == batch.game.max_steps)
    return bool(ended and np.all(batch.game.succeeded(batch.metrics())))


def _verdict(space: StateSpace, outcome: Outcome, seed: int) -> Verdict:
    route, states = outcome.actions, f"{outcome.states:,} state{'s' * (outcome.states != 1)}"
    details = {
        "steps": None if route is None else len(route),
        "states": outcome.states,
        "exhausted": route is None and (outcome.exhausted or outcome.grains > 0),
        "exact": outcome.exact,
    }
    if route is not None:
        shortest = ", the fewest possible" if outcome.exact else "; there may be a shorter way"
        reason = f"Won in {len(route):,} step{'s' * (len(route) != 1)}{shortest} ({states})."
        return Verdict("winnable", 0, reason, details, winning_replay(space, seed, route))
    if outcome.exact:
        limit = f" in the {space.game.max_steps:,} steps of an episode" * outcome.out_of_steps
        return Verdict(
            "unwinnable", 0, f"No win among all the {states} within reach{limit}.", details
        )
    reason = f"No route found in {states}"
    if outcome.exhausted:
        reason += ": all that the ends and the middle of each action's range lead to."
    elif outcome.grains:
        grains = f"{outcome.grains} grain{'s' * (outcome.grains != 1)}"
        reason += f". With near states merged, everything was tried at {grains}, which is no proof."
    else:
        reason += ", and there are more."
    if outcome.out_of_memory:
        reason += " The exact search stopped at its limit of memory."
    elif not outcome.exhausted:
        reason += " A larger --nodes searches further."
    return Verdict("unknown", 0, reason, details)
