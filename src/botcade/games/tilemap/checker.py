"""Can this level be won, can every coin be reached, and can the player get stuck?

The level is explored at a coarse grain, and again at finer ones for as long as anything seems
wrong that the bound cannot prove to be.
"""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.replay import Replay
from botcade.core.stopwatch import stopwatch
from botcade.core.types import Array
from botcade.core.verdict import Verdict
from botcade.games.tilemap import routes
from botcade.games.tilemap import terrain as t
from botcade.games.tilemap.bound import Bound
from botcade.games.tilemap.exploring import Explorer, Survey, mark_passed
from botcade.games.tilemap.game import Tilemap
from botcade.games.tilemap.rules import WON, bodies
from botcade.games.tilemap.traps import Trap, find_traps

# The default budget: some states, more for each cell of the level, and at most so many.
BASE_NODES, NODES_A_CELL, MOST_NODES = 3_000_000, 200, 20_000_000
GRAINS = 6
GROWTH = 5  # a grain has at least this many times the states of the one before
NAMED_PLACES = 5  # in the sentence about coins or traps


@dataclass
class Findings:
    coins: Array  # whether each was reached
    reached: Array  # [row, column]
    route: Array | None = None
    route_grain: int = 0
    bound: Bound | None = None
    traps: list[Trap] = field(default_factory=list)
    grains: int = 0  # that were covered whole


@dataclass
class LevelVerdict(Verdict):
    """With the areas that the report shades."""

    reached: Any = field(default=None, repr=False)  # whether each [row, column] is
    trap_cells: list[Array] = field(default_factory=list, repr=False)


def default_nodes(game: Tilemap) -> int:
    return min(BASE_NODES + NODES_A_CELL * game.rules.rows * game.rules.columns, MOST_NODES)


def check(game: Tilemap, nodes: int | None, seed: int) -> Verdict:
    if not (game.rules.has_exit or game.rules.coins):
        raise InputError("the level has no exit and no coins, so there is nothing to reach")
    with stopwatch() as lap:
        explorer = Explorer(game, nodes or default_nodes(game), seed)
        verdict = _verdict(explorer, investigate(explorer))
    verdict.seconds, verdict.game = lap.seconds, game
    return verdict


def investigate(explorer: Explorer) -> Findings:
    rules = explorer.game.rules
    found = Findings(np.zeros(rules.coins, bool), np.zeros((rules.rows, rules.columns), bool))
    for halvings in range(GRAINS):
        survey, in_doubt = Survey(explorer, halvings), False
        found.coins |= survey.coins
        mark_passed(rules, survey.nodes, found.reached)
        if found.route is None:
            found.route, found.route_grain = routes.route_in(explorer, survey), halvings
        if survey.is_whole:
            found.traps, in_doubt = find_traps(explorer, survey)
            found.grains += 1
        if found.route is None or not found.coins.all():
            found.bound = bound = found.bound or Bound(rules, bodies(explorer.start))
            is_lost = routes.is_refuted(explorer.game, bound)
            in_doubt |= found.route is None and not is_lost
            # Beside a proof that there is no win, a doubt about coins earns only one finer look.
            if not (is_lost and halvings):
                in_doubt |= bool((bound.touches(t.COIN) & ~found.coins).any())
        if not in_doubt or explorer.states + GROWTH * len(survey.nodes) > explorer.nodes:
            break
    return found


def _verdict(explorer: Explorer, found: Findings) -> LevelVerdict:
    game, route = explorer.game, found.route
    layout, rules = game.layout, game.rules
    possible = found.bound.touches(t.COIN) if found.bound else found.coins
    unreached = [
        layout.place(left + width / 2, top + height / 2) | {"proved": not possible[number]}
        for number, (left, top, width, height) in enumerate(layout.of("coin").tolist())
        if not found.coins[number]
    ]
    traps = [_place_of(trap, game) for trap in found.traps]
    verdict = LevelVerdict("unknown", reached=found.reached)
    verdict.trap_cells = [trap.cells for trap in found.traps]
    verdict.replays = {
        f"trap-{number}": Replay.of(game, explorer.seed, trap.actions)
        for number, trap in enumerate(found.traps, 1)
    }
    verdict.flawed = bool(unreached or traps or not found.grains)
    verdict.details = {
        "steps": None if route is None else len(route),
        "states": explorer.states,
        "exhausted": found.grains > 0,
        "exact": False,
        "coins": rules.coins,
        "coins_reached": rules.coins - len(unreached),
        "unreached": unreached,
        "traps": traps,
    }
    if route is not None:
        end = bodies(explorer.after(route))
        if end["status"] != WON or end["steps"] != len(route):
            raise RuntimeError("the route does not win when it is played; please report this")
        verdict.verdict, verdict.replay = "winnable", Replay.of(game, explorer.seed, route)
        verdict.later = partial(_margin, game, found.route_grain, explorer.nodes)
    else:
        verdict.details["margin"] = None
        if found.bound and routes.is_refuted(game, found.bound):
            verdict.verdict = "unwinnable"
    sentences = _about_winning(explorer, found, verdict.verdict), *_about_flaws(verdict, game)
    verdict.reason = " ".join(sentences)
    return verdict


def _place_of(trap: Trap, game: Tilemap) -> dict[str, Any]:
    """That of the door that is to blame, or else where the player comes to rest."""
    left, top, width, height = trap.body["x"], trap.body["y"], game.rules.width, game.rules.height
    if trap.door is not None:
        left, top, width, height = game.layout.of("door")[trap.door]
    about = {"door": trap.door is not None, "proved": trap.proved, "steps": len(trap.actions)}
    return game.layout.place(left + width / 2, top + height / 2) | about


def _margin(game: Tilemap, halvings: int, nodes: int) -> tuple[dict[str, Any], str]:
    share = routes.margin(game, halvings, nodes)
    if share == 1:
        return {"margin": share}, "It needs no jump."
    if share == 0:
        return {"margin": share}, "No route was found with a jump 1% weaker."
    return {"margin": share}, f"The jump could be {share:.0%} weaker."


def _about_winning(explorer: Explorer, found: Findings, verdict: str) -> str:
    game = explorer.game
    if found.route is not None:
        how = "Won" if game.rules.has_exit else "It has no exit; one run takes every coin"
        return f"{how} in {len(found.route) / game.settings.fps:.1f} s."
    goal = "to the exit" if game.rules.has_exit else "past every coin (it has no exit)"
    if verdict == "unwinnable":
        return f"No route leads {goal}, even under a generous bound on the physics."
    if not found.grains:
        return f"No route {goal} was found in {explorer.states:,} states."
    side = 1 / explorer.grain(found.grains - 1).values.place
    return (
        f"No route {goal} was found. Everything was tried with states merged within {side:.2g} "
        "px, which is no proof; a larger --nodes goes finer."
    )


def _about_flaws(verdict: Verdict, game: Tilemap) -> list[str]:
    details, sentences = verdict.details, []
    if details["coins"]:
        missed = f"; not at {_places(details['unreached'])}" if details["unreached"] else ""
        sentences.append(f"Reached {details['coins_reached']} of {details['coins']} coins{missed}.")
    if traps := details["traps"]:
        count = "a trap" if len(traps) == 1 else f"{len(traps)} traps,"
        sentences.append(f"Found {count} at {_places(traps)}.")
    elif not details["exhausted"]:
        sentences.append("The budget ran out before traps could be looked for; raise --nodes.")
    elif verdict.verdict == "winnable":
        sentences.append("No trap found.")
    for role, setting in (("ladder", "climb_speed"), ("spring", "spring_speed")):
        if role in game.layout.boxes and not getattr(game.settings, setting):
            sentences.append(f"Its {role}s do nothing, as {setting} is not set.")
    return sentences


def describe(place: dict[str, Any]) -> str:
    room = f" in {place['room']}" if "room" in place else ""
    door = "the door in " * place.get("door", False)
    return f"{door}column {place['column']}, row {place['row']}{room}"


def _places(places: list[dict[str, Any]]) -> str:
    named = [describe(it) + " (not proved)" * (not it["proved"]) for it in places[:NAMED_PLACES]]
    more = len(places) - len(named)
    return "; ".join(named + [f"and {more} more"] * (more > 0))
