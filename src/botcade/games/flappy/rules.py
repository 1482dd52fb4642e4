"""Flappy's rules. A frame: tap, move the bird, move the pipes, score, collide.

An episode has one bird. A flock is many episodes with one seed, and so one course.
"""

from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.jit import inline
from botcade.core.types import Array, Record
from botcade.games.flappy.motion import SUBPIXELS, movement
from botcade.games.flappy.settings import FlappySettings
from botcade.games.flappy.shapes import collisions

FLYING, HIT_PIPE, HIT_GROUND, FLEW_AWAY = range(4)

STATE = np.dtype(
    [
        ("seed", np.uint64),
        ("frame", np.int64),
        ("last_tap", np.int64),  # the frame before it
        ("pipe", np.int64),  # the number of the current pipe: the first that can still be hit
        ("score", np.int64),
        ("y", np.int32),  # in half pixels
        ("phase", np.uint32),
        ("x", np.int32),  # of the current pipe
        ("top", np.int32),  # of its gap
        ("next_x", np.int32),
        ("next_top", np.int32),
        ("unscored_x", np.int32),  # of the first pipe that has not been counted
        ("fate", np.int32),
    ]
)

NUMBERS = np.dtype(
    [
        (name, np.int64)
        for name in (
            "start_y", "start_phase", "highest_tap", "highest", "lowest", "first_x", "speed",
            "score_x", "hits_left", "hits_top", "gap", "least_top", "top_step", "top_choices",
            "opening_pipes", "width", "height", "bird_height", "pipe_width",
        )
    ]
    + [(name, np.float64) for name in ("frame_reward", "pipe_reward", "hit_reward")]
    + [("ground", np.float64), ("drift", np.float64)]
)  # fmt: skip


class Rules(NamedTuple):
    numbers: Array  # one NUMBERS record
    moves: Array  # see `motion.movement`
    following: Array
    hits: Array  # see `shapes.Collisions`
    spacings: Array  # `opening_pipes` of them once, then the rest in turn


def make_rules(settings: FlappySettings) -> Rules:
    moves, following, start_phase = movement(settings)
    table = collisions(settings)
    opening = [round(x, 6) for x in accumulate(settings.first_spacing, initial=0.0)]
    ceiling, never = settings.ceiling * SUBPIXELS, -(2**40)
    values = {
        "start_y": settings.bird_y * SUBPIXELS,
        "start_phase": start_phase,
        "highest_tap": ceiling if settings.above_ceiling == "no_tap" else never,
        "highest": ceiling if settings.above_ceiling == "dies" else -(2**30),
        "lowest": (int(settings.ground) - settings.bird_height) * SUBPIXELS - 1,
        "first_x": settings.first_pipe_x,
        "speed": settings.pipe_speed,
        "hits_left": table.left,
        "hits_top": table.top,
        "least_top": settings.gap_min_y - (settings.gap if settings.gap_edge == "bottom" else 0),
        "top_step": settings.gap_step,
        "top_choices": (settings.gap_max_y - settings.gap_min_y) // settings.gap_step + 1,
        "opening_pipes": len(settings.first_spacing),
        "drift": opening[-1] % 1,  # the part of a pixel by which later pipes are really further on
    }
    row = tuple(
        values[name] if name in values else getattr(settings, name) for name in NUMBERS.names or ()
    )
    spacings = np.array([*np.diff(np.floor(opening)), *settings.spacing], np.int32)
    return Rules(np.array([row], NUMBERS), moves, following, table.hits, spacings)


@inline
def spacing_after(rules: Rules, pipe: int) -> int:
    opening = rules.numbers[0]["opening_pipes"]
    if pipe >= opening:
        pipe = opening + (pipe - opening) % (len(rules.spacings) - opening)
    return rules.spacings[pipe]


@inline
def gap_top(rules: Rules, seed: np.uint64, pipe: int) -> int:
    numbers = rules.numbers[0]
    choice = rng.scale(rng.derive(seed, pipe), numbers["top_choices"])
    return numbers["least_top"] + numbers["top_step"] * choice


@inline
def next_phase(rules: Rules, phase: int, y: int, tap: bool) -> int:
    tapped = tap & (y >= rules.numbers[0]["highest_tap"])
    # A product, not a branch: no processor can predict when a bird will tap.
    return rules.following[phase] * np.uint32(not tapped)


@inline
def pixel_row(y: int) -> int:
    """The row at which a bird `y` half pixels down is drawn, and collides."""
    return (y + 1) >> 1


@inline
def fate_at(rules: Rules, y: int, pipe_x: int, top: int) -> int:
    numbers, hits = rules.numbers[0], rules.hits
    column = pipe_x - numbers["hits_left"]
    if 0 <= column < hits.shape[0]:
        row = min(max(pixel_row(y) - top - numbers["hits_top"], 0), hits.shape[1] - 1)
        if hits[column, row]:
            return HIT_PIPE
    if y > numbers["lowest"]:
        return HIT_GROUND
    return FLEW_AWAY if y < numbers["highest"] else FLYING


@inline
def _take_next_pipe(rules: Rules, bird: Record) -> None:
    bird["pipe"] += 1
    bird["x"], bird["top"] = bird["next_x"], bird["next_top"]
    bird["next_x"] += spacing_after(rules, bird["pipe"])
    bird["next_top"] = gap_top(rules, bird["seed"], bird["pipe"] + 1)


@inline
def reset(rules: Rules, state: Array, seed: np.uint64) -> None:
    bird, numbers = state[0], rules.numbers[0]
    bird["seed"] = seed
    bird["y"], bird["phase"] = numbers["start_y"], numbers["start_phase"]
    bird["pipe"] = -1
    bird["next_x"] = bird["unscored_x"] = numbers["first_x"]
    bird["next_top"] = gap_top(rules, seed, 0)
    _take_next_pipe(rules, bird)


@inline
def step(
    rules: Rules, state: Array, scratch: Any, actions: Array, rewards: Array, alive: Array
) -> bool:
    bird, numbers = state[0], rules.numbers[0]
    phase = next_phase(rules, bird["phase"], bird["y"], actions[0, 0] != 0.0)
    bird["last_tap"] += (bird["frame"] - bird["last_tap"]) * (phase == 0)
    bird["phase"] = phase
    bird["y"] += rules.moves[phase]
    bird["frame"] += 1

    bird["x"] -= numbers["speed"]
    bird["next_x"] -= numbers["speed"]
    bird["unscored_x"] -= numbers["speed"]
    reward = numbers["frame_reward"]
    if bird["unscored_x"] < numbers["score_x"]:
        bird["unscored_x"] += spacing_after(rules, bird["score"])
        bird["score"] += 1
        reward += numbers["pipe_reward"]
    if bird["x"] < numbers["hits_left"]:
        _take_next_pipe(rules, bird)

    fate = fate_at(rules, bird["y"], bird["x"], bird["top"])
    if fate != FLYING:
        bird["fate"] = fate
        alive[0] = False
        reward += numbers["hit_reward"]
    rewards[0] = reward
    return fate != FLYING
