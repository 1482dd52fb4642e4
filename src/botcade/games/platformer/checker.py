"""Can this level be won? A route that wins, a proof that none does, or neither."""

import time
from functools import cache, partial
from typing import Any

import numpy as np

from botcade.core.replay import Replay
from botcade.core.types import Array
from botcade.core.verdict import Verdict
from botcade.games.platformer import reach, search
from botcade.games.platformer.game import Platformer
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.moves import TOP_SPEED
from botcade.games.platformer.rules.state import RUNNING, WON, worlds
from botcade.games.platformer.sloppy import forgiveness

ALCOVE_COLUMNS = 6
JUMP_ROWS = 5  # further from the flagpole than this, the player has not come to the flag


def check(game: Platformer, nodes: int | None, seed: int) -> Verdict:
    _load_kernels()
    began = time.perf_counter()
    verdict = _decide(game, nodes or search.default_nodes(game.rules))
    verdict.seconds, verdict.game = time.perf_counter() - began, game
    verdict.details["warnings"] = game.warnings
    if verdict.verdict == "winnable":
        verdict.replay = Replay.of(game, seed, verdict.details["actions"])
        verdict.details["actions"] = verdict.replay.actions  # as plain lists
        if trials := game.settings.trials:
            verdict.later = partial(forgiveness, game.rules, trials, seed)
    return verdict


@cache
def _load_kernels() -> None:
    """So that no level's time includes a wait for the compiler, its own or another thread's."""
    rules = t.make_rules(["---", "XXX"], 0, 0)
    search.search(rules, search.first_state(rules), 1)
    reach.blocked(rules)


def _decide(game: Platformer, nodes: int) -> Verdict:
    start = search.first_state(game.rules)
    if worlds(start)["status"] == WON:
        return _won(game, search.Route(np.zeros(1, np.uint8), True, 0, 0.0))
    if worlds(start)["status"] != RUNNING:
        column = game.rules.start_column
        return _lost("The game is over before the first move.", "start", column, column, 0)

    # Most levels fall to the first, quick attempt, so the proof waits for it to fail.
    for number, route in enumerate(search.attempts(game.rules, start, nodes)):
        if route.arrives:
            return _won(game, route)
        furthest = int(route.furthest) // t.TILE
        if number == 0 and (refuted := _refute(game, furthest, route.nodes)):
            return refuted
    reason = f"No route found in {route.nodes:,} nodes; the furthest got to column {furthest}."
    return Verdict("unknown", reason=reason, details=_searched(furthest, route.nodes))


def _searched(furthest: int, nodes: int) -> dict[str, Any]:
    return {"furthest_column": furthest, "nodes": nodes}


def _won(game: Platformer, route: search.Route) -> Verdict:
    state = search.first_state(game.rules)
    trail, jumps = search.follow(game.rules, state, route.buttons)
    if worlds(state)["status"] != WON:
        raise RuntimeError("the search's route does not win when it is played; please report this")
    rules, row = game.rules, int(trail[-1, 1] // t.TILE)
    searched = _searched(rules.exit_column, route.nodes)
    below, above = row - rules.exit_row, t.flagpole_top(rules.exit_row) - row
    if _is_marked(game, "F") and max(below, above) > JUMP_ROWS and row < len(game.rows):
        reason = (
            f"The game ends on passing the flag's column at any height, and the route found "
            f"passes it {max(below, above)} rows {'below' if below > 0 else 'above'} the flagpole. "
            "Only levels that run from left to right can be judged."
        )
        return Verdict("unknown", reason=reason, details=searched)
    reason = f"Won in {len(trail):,} ticks with {jumps:,} jump{'s' * (jumps != 1)}."
    floors = t.among(t.tiles_of(rules)[max(0, rules.exit_column - 1) :, max(0, row) :], t.FLOOR)
    if over_pit := not floors[:2].any():
        reason += " It ends in mid-air over a pit, which counts as a win, as in the framework."
    details = {"ticks": len(trail), "jumps": jumps, "actions": route.actions[: len(trail)]}
    return Verdict("winnable", reason=reason, details=searched | details | {"over_pit": over_pit})


def _is_marked(game: Platformer, marker: str) -> bool:
    return any(marker in row for row in game.rows)


def _lost(reason: str, cause: str, column: int, furthest: int, nodes: int) -> Verdict:
    details = {"blocked_by": cause, "blocked_column": column, "rounding_glitch": False}
    return Verdict("unwinnable", reason=reason, details=_searched(furthest, nodes) | details)


def _refute(game: Platformer, furthest: int, nodes: int) -> Verdict | None:
    rules = game.rules
    if bound := reach.blocked(rules):
        cause, column = _obstacle(rules, bound.reached)
        reason = f"Nothing gets past the {cause} at column {column}."
        roofed = t.among(t.tiles_of(rules)[0, : max(0, rules.start_row)], t.SOLID).any()
        if cause == "wall" and roofed and column < ALCOVE_COLUMNS and not _is_marked(game, "M"):
            cause, column = "start", rules.start_column
            reason = "The level has no M, and the default start in column 0 is enclosed; add an M."
        return _lost(reason, cause, column, furthest, nodes)
    # Two tiles of slack, for the start's half tile and for the nudges that walls give.
    ticks = rules.milliseconds / t.TICK_MS
    column = rules.start_column + int(ticks * TOP_SPEED / t.TILE) + 2
    if rules.milliseconds and column < rules.exit_column:
        reason = f"Even at top speed the clock runs out by column {column}."
        return _lost(reason, "clock", column, furthest, nodes)
    return None


def _obstacle(rules: t.Rules, reached: Array) -> tuple[str, int]:
    """What lies beyond the last floor within reach, and its first column."""
    floors = t.among(t.tiles_of(rules), t.FLOOR)
    stood = np.flatnonzero((reached[:, :-1] & ~floors[:, :-1] & floors[:, 1:]).any(1))
    if not len(stood):
        return "pit", rules.start_column
    column = min(int(stood[-1]) + 1, len(floors) - 1)
    return "wall" if floors[column].any() else "pit", column
