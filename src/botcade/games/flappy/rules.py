"""Flappy's rules. A frame: tap, move the bird, move the pipes, score, collide.

An episode has one bird. Many birds are many episodes with one seed, and so one course.
"""

from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.jit import inline, template
from botcade.core.types import Array, Kernel, Record
from botcade.games.flappy.geometry import make_guides
from botcade.games.flappy.motion import SUBPIXELS, movement
from botcade.games.flappy.settings import FlappySettings
from botcade.games.flappy.shapes import collisions, swollen

FLYING, HIT_PIPE, HIT_GROUND, FLEW_AWAY = range(4)
PICKS = 16  # how many obstacles that were picked, not drawn from the seed, a state remembers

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
        ("shape", np.uint32),
        ("next_x", np.int32),
        ("next_top", np.int32),
        ("next_shape", np.uint32),
        ("unscored_x", np.int32),  # of the first pipe that has not been counted
        ("fate", np.int32),
        ("waited", np.int64),  # frames since a tap that has yet to land; 0 if there is none
        ("picks", np.int32, (PICKS,)),  # at pipe % PICKS: its choice + 1, or 0 if not picked
    ]
)

NUMBERS = np.dtype(
    [
        (name, np.int64)
        for name in (
            "start_y", "start_phase", "highest_tap", "highest", "lowest", "first_x", "speed",
            "score_x", "hits_left", "hits_top", "gap", "least_top", "top_step", "top_choices",
            "opening_pipes", "width", "height", "bird_height", "pipe_width", "ready_phase",
            "lateness", "rise",
        )
    ]
    + [(name, np.float64) for name in ("frame_reward", "pipe_reward", "hit_reward")]
    + [(name, np.float64) for name in ("ground", "drift", "per_width", "per_height")]
)  # fmt: skip


class Rules(NamedTuple):
    numbers: Array  # one NUMBERS record
    moves: Array  # see `motion.movement`
    following: Array
    hits: Array  # see `shapes.collisions`
    spacings: Array  # `opening_pipes` of them once, then the rest in turn
    guides: Array  # see `geometry.make_guides`


def make_rules(settings: FlappySettings) -> Rules:
    moves, following, start_phase = movement(settings)
    table = swollen(settings)
    opening = [round(x, 6) for x in accumulate(settings.first_spacing, initial=0.0)]
    ceiling, never = settings.ceiling * SUBPIXELS, -(2**40)
    values = {
        "start_y": settings.bird_y * SUBPIXELS,
        "start_phase": start_phase,
        "rise": -np.minimum(moves[:start_phase], 0).sum(),  # from a tap to the top of its arc
        "ready_phase": settings.frames_between(settings.max_tap_rate) - 1,
        "highest_tap": ceiling if settings.above_ceiling == "no_tap" else never,
        "highest": ceiling if settings.above_ceiling == "dies" else -(2**30),
        "lowest": (int(settings.ground) - settings.bird_height) * SUBPIXELS - 1,
        "per_width": 1 / settings.width,
        "per_height": 1 / settings.height,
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
    guides = make_guides(settings, moves, start_phase)
    return Rules(np.array([row], NUMBERS), moves, following, collisions(settings), spacings, guides)


@inline
def spacing_after(rules: Rules, pipe: int) -> int:
    opening = rules.numbers[0]["opening_pipes"]
    if pipe >= opening:
        pipe = opening + (pipe - opening) % (len(rules.spacings) - opening)
    return rules.spacings[pipe]


@inline
def choice_of(rules: Rules, bird: Record, pipe: int) -> int:
    """Which obstacle a pipe is. Choices count through each shape's heights, from the highest."""
    picked = bird["picks"][pipe & (PICKS - 1)]
    if picked:
        return picked - 1
    choices = rules.numbers[0]["top_choices"] * len(rules.hits)
    return rng.scale(rng.derive(bird["seed"], pipe), choices)


@inline
def obstacle(rules: Rules, choice: int) -> tuple[int, int]:
    """A choice's shape, and the top of its gap."""
    numbers = rules.numbers[0]
    shape = choice // numbers["top_choices"] if choice >= numbers["top_choices"] else 0
    place = choice - shape * numbers["top_choices"]
    return shape, numbers["least_top"] + numbers["top_step"] * place


@inline
def pick(rules: Rules, bird: Record, pipe: int, choice: int) -> None:
    """Decide what a pipe is, in place of the seed."""
    bird["picks"][pipe & (PICKS - 1)] = choice + 1
    if pipe == bird["pipe"]:
        bird["shape"], bird["top"] = obstacle(rules, choice)
    elif pipe == bird["pipe"] + 1:
        bird["next_shape"], bird["next_top"] = obstacle(rules, choice)


@inline
def can_tap(rules: Rules, phase: int, y: int) -> bool:
    return (y >= rules.numbers[0]["highest_tap"]) & (phase >= rules.numbers[0]["ready_phase"])


@inline
def next_phase(rules: Rules, phase: int, y: int, tap: bool) -> int:
    tapped = tap & can_tap(rules, phase, y)
    # A product, not a branch: no processor can predict when a bird will tap.
    return rules.following[phase] * np.uint32(not tapped)


@inline
def pixel_row(y: int) -> int:
    """The row at which a bird `y` half pixels down is drawn, and collides."""
    return (y + 1) >> 1


@inline
def fate_at(rules: Rules, y: int, pipe_x: int, top: int, shape: int) -> int:
    numbers, hits = rules.numbers[0], rules.hits
    column = pipe_x - numbers["hits_left"]
    if 0 <= column < hits.shape[1]:
        row = min(max(pixel_row(y) - top - numbers["hits_top"], 0), hits.shape[2] - 1)
        if hits[shape, column, row]:
            return HIT_PIPE
    if y > numbers["lowest"]:
        return HIT_GROUND
    return FLEW_AWAY if y < numbers["highest"] else FLYING


@inline
def _take_next_pipe(rules: Rules, bird: Record) -> None:
    bird["pipe"] += 1
    bird["x"], bird["top"], bird["shape"] = bird["next_x"], bird["next_top"], bird["next_shape"]
    bird["next_x"] += spacing_after(rules, bird["pipe"])
    bird["next_shape"], bird["next_top"] = obstacle(rules, choice_of(rules, bird, bird["pipe"] + 1))


@inline
def reset(rules: Rules, state: Array, seed: np.uint64) -> None:
    bird, numbers = state[0], rules.numbers[0]
    bird["seed"] = seed
    bird["y"], bird["phase"] = numbers["start_y"], numbers["start_phase"]
    bird["pipe"] = -1
    bird["next_x"] = bird["unscored_x"] = numbers["first_x"]
    bird["next_shape"], bird["next_top"] = obstacle(rules, choice_of(rules, bird, 0))
    _take_next_pipe(rules, bird)


@inline
def fly(rules: Rules, bird: Record, tap: bool, rewards: Array, alive: Array) -> bool:
    """Play one frame, on which a tap lands or does not."""
    numbers = rules.numbers[0]
    phase = next_phase(rules, bird["phase"], bird["y"], tap)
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

    fate = fate_at(rules, bird["y"], bird["x"], bird["top"], bird["shape"])
    if fate != FLYING:
        bird["fate"] = fate
        alive[0] = False
        reward += numbers["hit_reward"]
    rewards[0] = reward
    return fate != FLYING


@inline
def step(
    rules: Rules, state: Array, scratch: Any, actions: Array, rewards: Array, alive: Array
) -> bool:
    return fly(rules, state[0], actions[0, 0] != 0.0, rewards, alive)


@template(inline)
def with_late_taps(is_due: Kernel) -> Kernel:
    """`step` for rules with `lateness`, where `is_due(rules, bird, scratch)` lands a tap."""

    def late_step(
        rules: Any, state: Array, scratch: Any, actions: Array, rewards: Array, alive: Array
    ) -> bool:
        bird, lands = state[0], False
        # Only one tap is on its way at a time: another, before it lands, is ignored.
        if bird["waited"] > 0 or actions[0, 0] != 0.0:
            lands = is_due(rules, bird, scratch)
            bird["waited"] = 0 if lands else bird["waited"] + 1
        return fly(rules, bird, lands, rewards, alive)

    return late_step


@inline
def _due_by_chance(rules: Rules, bird: Record, scratch: Any) -> bool:
    """Whether the tap on its way lands now, if every delay is equally likely."""
    left = rules.numbers[0]["lateness"] - bird["waited"]
    return rng.scale(rng.derive(~bird["seed"], bird["frame"]), left + 1) == 0


late_step = with_late_taps(_due_by_chance)
