"""The swarm's rules. A step: move or be reborn, find neighbours, then count, drain and die.

A UFO that dies is not alive after that step. It is reborn a step later, or as soon after that as
a clear spot is found. Every UFO has a goal; only the aim `goals` rewards going there.
"""

import math
from typing import NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.jit import allocating, helper, inline
from botcade.core.types import Array, Record
from botcade.games.swarm.grid import Grid, claim, find_neighbours, forget_claims, new_grid
from botcade.games.swarm.settings import ELBOW_ROOM, SwarmSettings
from botcade.games.swarm.ufos import DEAD, FLYING, HATCHING
from botcade.nav.crowds.rule import length, single

FULL_ENERGY = 100.0
ANCHOR_SECONDS = 2  # speed is the net displacement over this long, so vibrating counts for nothing
BIRTH_TRIES = 4  # spots tried in a step


class Rules(NamedTuple):
    width: float
    height: float
    left: float  # the margin's edges
    top: float
    right: float
    bottom: float
    touch: float  # the distance between centres
    sight: float
    stride: float  # pixels in a step at top speed
    clearance: float  # around the spot of a birth
    drain: float  # a step
    per_pixel: float  # reward
    cruise: float  # the furthest from its anchor that a roaming UFO is paid to go
    contact_cost: float
    energy_cost: float
    death_cost: float
    stubborn: float
    columns: int  # of the lattice on which the crowd starts
    rows: int
    anchor_steps: int
    each_axis: bool
    mortal: bool
    roaming: bool


def make_rules(settings: SwarmSettings) -> Rules:
    most_columns, most_rows = settings.room()
    columns = round(math.sqrt(settings.count * most_columns / most_rows))
    columns = min(max(columns, math.ceil(settings.count / most_rows)), most_columns, settings.count)
    touch, stride = 2.0 * settings.radius, settings.speed / settings.fps
    return Rules(
        width=float(settings.width),
        height=float(settings.height),
        left=float(settings.margin),
        top=float(settings.margin),
        right=float(settings.width - settings.margin),
        bottom=float(settings.height - settings.margin),
        touch=touch,
        sight=float(settings.sight),
        stride=stride,
        clearance=1.5 * touch + math.sqrt(2) * stride,
        drain=settings.drain / settings.fps,
        per_pixel=1 / settings.speed,
        cruise=settings.cruise * settings.speed * ANCHOR_SECONDS,
        contact_cost=float(settings.contact_cost),
        energy_cost=float(settings.energy_cost),
        death_cost=float(settings.death_cost),
        stubborn=float(settings.stubborn),
        columns=columns,
        rows=math.ceil(settings.count / columns),
        anchor_steps=ANCHOR_SECONDS * settings.fps,
        each_axis=settings.speed_limit == "each_axis",
        mortal=settings.mortal,
        roaming=settings.aim == "roam",
    )


@inline
def _pick_goal(rules: Rules, ufo: Record, inset: float) -> None:
    width, height = rules.right - rules.left - 2 * inset, rules.bottom - rules.top - 2 * inset
    ufo["goal_x"] = rules.left + inset + width * rng.uniform(ufo["rng"])
    ufo["goal_y"] = rules.top + inset + height * rng.uniform(ufo["rng"])


@inline
def _update_standing(rules: Rules, ufo: Record) -> float:
    """Note how good its place is for its aim, and return the pixels gained since the last time."""
    before = ufo["standing"]
    if rules.roaming:
        x, y = ufo["x"] - ufo["anchor_x"], ufo["y"] - ufo["anchor_y"]
        ufo["standing"] = min(length(single(x), single(y)), single(rules.cruise))
    else:
        x, y = ufo["x"] - ufo["goal_x"], ufo["y"] - ufo["goal_y"]
        ufo["standing"] = -length(single(x), single(y))
    return ufo["standing"] - before


@helper
def _hatch(rules: Rules, ufo: Record, x: float, y: float) -> None:
    ufo["x"] = ufo["last_x"] = ufo["anchor_x"] = x
    ufo["y"] = ufo["last_y"] = ufo["anchor_y"] = y
    ufo["vx"] = ufo["vy"] = 0.0
    ufo["status"], ufo["energy"] = FLYING, FULL_ENERGY
    _pick_goal(rules, ufo, 0.0)
    _update_standing(rules, ufo)


@allocating
def reset(rules: Rules, state: Array, seed: np.uint64) -> None:
    """Start on a jittered lattice, with any spare places left empty at random."""
    pitch_x = (rules.right - rules.left) / rules.columns
    pitch_y = (rules.bottom - rules.top) / rules.rows
    least, places, place = ELBOW_ROOM * rules.touch, rules.columns * rules.rows, 0
    for index in range(len(state)):
        ufo = state[index]
        ufo["rng"][0] = rng.derive(seed, index)
        while rng.uniform(ufo["rng"]) * (places - place) >= len(state) - index:
            place += 1
        row, column = place // rules.columns, place % rules.columns
        x = (column + 0.5) * pitch_x + (pitch_x - least) * (rng.uniform(ufo["rng"]) - 0.5)
        y = (row + 0.5) * pitch_y + (pitch_y - least) * (rng.uniform(ufo["rng"]) - 0.5)
        _hatch(rules, ufo, rules.left + x, rules.top + y)
        ufo["stubborn"] = int((index + 1) * rules.stubborn) - int(index * rules.stubborn)
        place += 1
    grid = new_grid(len(state), rules.width, rules.height, rules.sight)
    find_neighbours(state, grid, rules.sight, rules.touch)


@inline
def _move_anchor(ufo: Record) -> None:
    ufo["travelled"] += length(ufo["x"] - ufo["anchor_x"], ufo["y"] - ufo["anchor_y"])
    ufo["anchor_x"], ufo["anchor_y"], ufo["anchor_steps"] = ufo["x"], ufo["y"], 0


@inline
def _within_one(value: float) -> float:
    """NaN becomes 0, so that no bot can make a position NaN."""
    return min(max(value, -1.0), 1.0) if value == value else 0.0


@inline
def _inside(rules: Rules, x: float, y: float) -> bool:
    return rules.left <= x <= rules.right and rules.top <= y <= rules.bottom


@inline
def _allowed(rules: Rules, ufo: Record, vx: float, vy: float) -> tuple[float, float]:
    """The velocity, in top speeds, that a UFO gets when its bot asks for this one."""
    # Most bots keep to the limit. Forgiving their rounding saves a root and a quotient.
    within = abs(vx) <= 1 and abs(vy) <= 1 if rules.each_axis else vx * vx + vy * vy < 1 + 1e-6
    if within and not ufo["stubborn"]:
        return vx, vy
    if ufo["stubborn"]:
        vx, vy = ufo["goal_x"] - ufo["x"], ufo["goal_y"] - ufo["y"]
        scale = 1 / max(length(vx, vy), rules.stride)
    else:
        vx, vy = _within_one(vx), _within_one(vy)
        scale = 1.0 if rules.each_axis else 1 / max(length(vx, vy), 1.0)
    return vx * scale, vy * scale


@inline
def _fly(rules: Rules, ufo: Record, vx: float, vy: float) -> float:
    """Move a UFO, and return the pixels that it gained towards its aim."""
    last_x, last_y = ufo["x"], ufo["y"]
    vx, vy = _allowed(rules, ufo, vx, vy)
    x, y = last_x + vx * rules.stride, last_y + vy * rules.stride
    if not (rules.mortal or _inside(rules, x, y)):
        x = min(max(x, rules.left), rules.right)
        y = min(max(y, rules.top), rules.bottom)
    ufo["x"], ufo["y"], ufo["last_x"], ufo["last_y"] = x, y, last_x, last_y
    ufo["vx"], ufo["vy"] = (x - last_x) * (1 / rules.stride), (y - last_y) * (1 / rules.stride)

    gained = _update_standing(rules, ufo)
    if (x - ufo["goal_x"]) ** 2 + (y - ufo["goal_y"]) ** 2 < (rules.touch / 2) ** 2:
        ufo["goals"] += 1
        _pick_goal(rules, ufo, 0.0)
        _update_standing(rules, ufo)
    ufo["flown"] += 1
    ufo["anchor_steps"] += 1
    if ufo["anchor_steps"] == rules.anchor_steps:
        _move_anchor(ufo)
        _update_standing(rules, ufo)
    return gained


@inline
def _suffer(rules: Rules, ufo: Record) -> float:
    """Drain a flying UFO, kill it if it is spent or at a wall, and return the reward lost."""
    drained = min(ufo["energy"], ufo["touching"] * rules.drain)
    ufo["energy"] -= drained
    if ufo["energy"] > 1e-9 and _inside(rules, ufo["x"], ufo["y"]):
        return drained * rules.energy_cost
    ufo["status"] = DEAD
    ufo["deaths"] += 1
    _move_anchor(ufo)
    return drained * rules.energy_cost + rules.death_cost


@helper
def _find_birthplaces(rules: Rules, state: Array, grid: Grid) -> None:
    forget_claims(grid)
    for index in range(len(state)):
        ufo = state[index]
        for _ in range(BIRTH_TRIES * (ufo["status"] == DEAD)):
            _pick_goal(rules, ufo, rules.touch / 2)
            if claim(grid, ufo["goal_x"], ufo["goal_y"], rules.clearance):
                ufo["status"] = HATCHING
                break


@helper
def step(
    rules: Rules, state: Array, scratch: Grid, actions: Array, rewards: Array, alive: Array
) -> bool:
    for index in range(len(state)):
        ufo = state[index]
        if ufo["status"] == FLYING:
            gained = _fly(rules, ufo, actions[index, 0], actions[index, 1])
            rewards[index] = 0.0 if ufo["stubborn"] else gained * rules.per_pixel
        else:
            rewards[index] = 0.0
            ufo["grounded"] += 1
            if ufo["status"] == HATCHING:
                _hatch(rules, ufo, ufo["goal_x"], ufo["goal_y"])

    find_neighbours(state, scratch, rules.sight, rules.touch)

    any_dead = False
    for index in range(len(state)):
        ufo = state[index]
        if ufo["touching"] or (rules.mortal and not _inside(rules, ufo["x"], ufo["y"])):
            ufo["contacts"] += ufo["bumps"]
            lost = ufo["bumps"] * rules.contact_cost
            if rules.mortal and ufo["status"] == FLYING:
                lost += _suffer(rules, ufo)
            rewards[index] -= 0.0 if ufo["stubborn"] else lost
        alive[index] = ufo["status"] == FLYING
        any_dead |= ufo["status"] == DEAD
    if any_dead:
        _find_birthplaces(rules, state, scratch)
    return False
