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
from botcade.games.platformer.rules.moves import DRAG, TOP_SPEED
from botcade.games.platformer.rules.state import RUNNING, WON, worlds
from botcade.games.platformer.sloppy import forgiveness

ALCOVE_COLUMNS = 6
WIDEST_PIT = 11  # columns that a jump can cross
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
    rules = t.make_rules(["M" + "-" * 17 + "g-", "X" * 20], 0, 0)
    search.search(rules, search.first_state(rules), 1)
    reach.blocked(rules)


def _decide(game: Platformer, nodes: int) -> Verdict:
    start = search.first_state(game.rules)
    if worlds(start)["status"] == WON:
        return _won(game, search.Route(np.zeros(1, np.uint8), True, 0, 0.0))
    if worlds(start)["status"] != RUNNING:
        column = game.rules.start_column
        still = search.Route(np.zeros(0, np.uint8), False, 0, t.TILE * column)
        return _lost(game, still, "The game is over before the first move.", "start", column)

    # Most levels fall to the first, quick attempt, so the proof waits for it to fail.
    for number, route in enumerate(search.attempts(game.rules, start, nodes)):
        if route.arrives:
            return _won(game, route)
        if number == 0 and (refuted := _refute(game.rules, _is_marked(game, "M"))):
            return _lost(game, route, *refuted)
    details = _fell_short(game.rules, route)
    furthest = details["furthest_column"]
    reason = f"No route found in {route.nodes:,} nodes; the furthest got to column {furthest}."
    return Verdict("unknown", reason=reason, details=details)


def _fell_short(rules: t.Rules, route: search.Route) -> dict[str, Any]:
    """How far the player can get, and how."""
    nodes, start = route.nodes, search.first_state(rules)
    if rules.milliseconds and worlds(start)["status"] == RUNNING:
        # The search drops whatever is too late for the exit, so look again with no clock.
        untimed = next(
            search.attempts(rules._replace(milliseconds=0), start, search.default_nodes(rules))
        )
        trail, _ = search.follow(rules, start, untimed.buttons)
        if (furthest := float(trail[:, 0].max(initial=0))) > route.furthest:
            route = search.Route(untimed.buttons[: len(trail)], False, nodes, furthest)
    column = int(route.furthest) // t.TILE
    return {"furthest_column": column, "nodes": nodes, "furthest_actions": route.actions.tolist()}


def _won(game: Platformer, route: search.Route) -> Verdict:
    state = search.first_state(game.rules)
    trail, jumps = search.follow(game.rules, state, route.buttons)
    if worlds(state)["status"] != WON:
        raise RuntimeError("the search's route does not win when it is played; please report this")
    rules, row = game.rules, int(trail[-1, 1] // t.TILE)
    below, above = row - rules.exit_row, t.flagpole_top(rules.exit_row) - row
    if _is_marked(game, "F") and max(below, above) > JUMP_ROWS and row < len(game.rows):
        reason = (
            f"The game ends on passing the flag's column at any height, and the route found "
            f"passes it {max(below, above)} rows {'below' if below > 0 else 'above'} the flagpole. "
            "Only levels that run from left to right can be judged."
        )
        return Verdict("unknown", reason=reason, details=_fell_short(rules, route))
    counts = {"jumps": jumps} | {name: int(worlds(state)[name]) for name in ("coins", "kills")}
    made = [f"{count:,} {name[: -1 if count == 1 else None]}" for name, count in counts.items()]
    reason = f"Won in {len(trail):,} ticks with {made[0]}, {made[1]} and {made[2]}."
    floors = t.among(t.tiles_of(rules)[max(0, rules.exit_column - 1) :, max(0, row) :], t.FLOOR)
    if over_pit := not floors[:2].any():
        reason += " It ends in mid-air over a pit, which counts as a win, as in the framework."
    details = {"furthest_column": rules.exit_column, "nodes": route.nodes, "ticks": len(trail)}
    ending = {"actions": route.actions[: len(trail)], "over_pit": over_pit}
    return Verdict("winnable", reason=reason, details={**details, **counts, **ending})


def _is_marked(game: Platformer, marker: str) -> bool:
    return any(marker in row for row in game.rows)


def _lost(game: Platformer, route: search.Route, reason: str, cause: str, column: int) -> Verdict:
    details = {"blocked_by": cause, "blocked_column": column, "rounding_glitch": False}
    return Verdict("unwinnable", reason=reason, details=_fell_short(game.rules, route) | details)


def _refute(rules: t.Rules, has_start: bool) -> tuple[str, str, int] | None:
    """Why the level cannot be won, in words and as a cause and its column, if there is a proof."""
    if bound := reach.blocked(rules):
        cause, column = _obstacle(rules, bound.reached)
        roofed = t.among(t.tiles_of(rules)[0, : max(0, rules.start_row)], t.SOLID).any()
        if cause == "wall" and roofed and column < ALCOVE_COLUMNS and not has_start:
            reason = "The level has no M, and the default start in column 0 is enclosed; add an M."
            return reason, "start", rules.start_column
        return f"Nothing gets past the {cause} at column {column}.", cause, column
    column = rules.start_column + int(_longest_run(rules) / t.TILE + 0.5)
    if rules.milliseconds and column < rules.exit_column:
        return f"Even at top speed the clock runs out by column {column}.", "clock", column
    return None


def _longest_run(rules: t.Rules) -> float:
    """More pixels than the player can cover before the clock runs out."""
    ticks, drag = rules.milliseconds // t.TICK_MS, float(DRAG)
    lost_in_starting = TOP_SPEED * drag * (1 - drag**ticks) / (1 - drag)
    # A wall that its head is stuck in nudges it a tile along every other tick, and stops it.
    run = max(TOP_SPEED * ticks - lost_in_starting, t.TILE / 2 * ticks) + 1.5 * t.TILE
    return run + t.TILE * rules.wall_slip * rules.exit_column.bit_length()


def _obstacle(rules: t.Rules, reached: Array) -> tuple[str, int]:
    """What stops the player after the last floor within reach, and its first column.

    It is a wall if the player meets one before dropping below that floor, even across a pit.
    """
    tiles = t.tiles_of(rules)
    floors, solid = t.among(tiles, t.FLOOR), t.among(tiles, t.SOLID)
    stood = np.argwhere(reached[:, :-1] & ~solid[:, :-1] & floors[:, 1:])
    if not len(stood):
        return "pit", rules.start_column
    last, row = stood[-1].tolist()
    aloft = reached[:, : row + 1]
    face = min(int(np.flatnonzero(aloft.any(1))[-1]) + 1, len(tiles) - 1)
    # A wall that a jump could only brush is not what stops it.
    if (solid[face, : row + 1] & aloft[face - 1]).any() and face - last <= WIDEST_PIT + 1:
        return "wall", face
    return "pit", min(last + 1, len(tiles) - 1)
