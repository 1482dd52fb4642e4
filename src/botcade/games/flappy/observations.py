"""The ways in which a bot can see Flappy."""

import math
from typing import Any

import numpy as np

from botcade.core.game import Observation
from botcade.core.jit import inline
from botcade.core.types import Array, Record
from botcade.games.flappy.motion import SUBPIXELS
from botcade.games.flappy.rules import Rules, choice_of, obstacle, spacing_after
from botcade.games.flappy.settings import FlappySettings

SPEED_SCALE = 10  # pixels a frame that read as 1
LENGTH_SCALE = 100
PIPE_SLOTS = 3
UNSEEN = 1.0, 0.0, 1.0  # the features of a pipe that is off the screen
NEAR = 10  # pixels from the edge of a region that read as 1


@inline
def _relative(rules: Rules, state: Array, scratch: Any, obs: Array) -> None:
    bird, numbers = state[0], rules.numbers[0]
    below_centre = bird["y"] + numbers["bird_height"] - 2 * bird["top"] - numbers["gap"]
    obs[0, 0] = below_centre * (1 / SUBPIXELS / LENGTH_SCALE)
    obs[0, 1] = rules.moves[bird["phase"]] * (1 / SUBPIXELS / SPEED_SCALE)
    obs[0, 2] = (bird["x"] - numbers["hits_left"]) * (1 / LENGTH_SCALE)
    on_screen = bird["next_x"] <= numbers["width"]
    obs[0, 3] = (bird["next_top"] - bird["top"]) * on_screen * (1 / LENGTH_SCALE)


@inline
def _nearness(half_pixels: float) -> float:
    return min(max(half_pixels * (1 / SUBPIXELS / NEAR), -1.0), 1.0)


@inline
def _guide(rules: Rules, shape: int, x: int) -> Record:
    column = min(x - rules.numbers[0]["hits_left"], rules.guides.shape[1] - 1)
    return rules.guides[shape, np.uint32(column)]


@inline
def _regions(rules: Rules, state: Array, scratch: Any, obs: Array) -> None:
    bird, numbers = state[0], rules.numbers[0]
    y, x, shape = bird["y"], bird["x"], bird["shape"]
    move = rules.moves[rules.following[bird["phase"]]]
    red, blue = float(numbers["lowest"]), float(numbers["highest"] + numbers["rise"])
    glided = tapped = -np.inf
    if x <= numbers["width"]:
        here, top = _guide(rules, shape, x), SUBPIXELS * bird["top"]
        red, blue = min(red, top + here["red"]), max(blue, top + here["blue"])
        # A glide is the rest of the arc from the last tap.
        flown = min(bird["phase"] + 1, numbers["start_phase"]) * numbers["speed"]
        fallen = _guide(rules, shape, numbers["hits_left"] + flown)["fall"]
        glided = y + _guide(rules, shape, x + flown)["fall"] - fallen - top - here["exit"]
        tapped = y + here["fall"] - top - here["exit"]
    if bird["next_x"] <= numbers["width"]:
        ahead = _guide(rules, bird["next_shape"], bird["next_x"])
        top = SUBPIXELS * bird["next_top"]
        red, blue = min(red, top + ahead["red"]), max(blue, top + ahead["blue"])
    obs[0, 0] = _nearness(y + move - red)
    obs[0, 1] = _nearness(blue - y)
    obs[0, 2] = _nearness(glided)
    obs[0, 3] = _nearness(tapped)
    obs[0, 4] = move * (1 / SUBPIXELS / SPEED_SCALE)


@inline
def _tutorial(rules: Rules, state: Array, scratch: Any, obs: Array) -> None:
    bird = state[0]
    y = bird["y"] / SUBPIXELS
    obs[0, 0] = y
    obs[0, 1] = abs(y - bird["top"])
    obs[0, 2] = abs(y - bird["top"] - rules.numbers[0]["gap"])


@inline
def _pipe_features(numbers: Record, pipe: int, x: int, top: int) -> tuple[float, float, float]:
    exact_x = x + (numbers["drift"] if pipe >= numbers["opening_pipes"] else 0.0)
    if exact_x > numbers["width"]:
        return UNSEEN
    down = numbers["per_height"]
    return exact_x * numbers["per_width"], top * down, (top + numbers["gap"]) * down


@inline
def _other_pipe(rules: Rules, bird: Record, pipe: int, x: int) -> tuple[float, float, float]:
    """The features of a pipe that the state does not hold."""
    if x > rules.numbers[0]["width"]:
        return UNSEEN
    _, top = obstacle(rules, choice_of(rules, bird, pipe))
    return _pipe_features(rules.numbers[0], pipe, x, top)


@inline
def _features(rules: Rules, state: Array, scratch: Any, obs: Array) -> None:
    bird, numbers, pipe = state[0], rules.numbers[0], state[0]["pipe"]
    first = _pipe_features(numbers, pipe, bird["x"], bird["top"])
    second = _pipe_features(numbers, pipe + 1, bird["next_x"], bird["next_top"])
    # A pipe that has been passed keeps the first slot until it leaves the screen.
    if pipe > 0 and bird["x"] - spacing_after(rules, pipe - 1) >= -numbers["pipe_width"]:
        passed = _other_pipe(rules, bird, pipe - 1, bird["x"] - spacing_after(rules, pipe - 1))
        first, second, third = passed, first, second
    elif bird["next_x"] > numbers["width"]:
        third = UNSEEN
    else:
        third = _other_pipe(rules, bird, pipe + 2, bird["next_x"] + spacing_after(rules, pipe + 1))
    obs[0, 0], obs[0, 1], obs[0, 2] = first
    obs[0, 3], obs[0, 4], obs[0, 5] = second
    obs[0, 6], obs[0, 7], obs[0, 8] = third
    y = min(bird["y"] / SUBPIXELS, numbers["ground"] - numbers["bird_height"])
    obs[0, 9] = y * numbers["per_height"]
    obs[0, 10] = rules.moves[bird["phase"]] * (1 / SUBPIXELS / SPEED_SCALE)
    # That game's bird turns to 45 degrees at a tap, and 3 degrees down on every other frame.
    tapped = bird["phase"] < numbers["start_phase"]
    obs[0, 11] = max(45 - 3 * (bird["frame"] - bird["last_tap"] - tapped), -90) * (1 / 90)


def observations(settings: FlappySettings, rules: Rules) -> dict[str, Observation]:
    numbers = rules.numbers[0]
    moves = rules.moves / SUBPIXELS
    # A bird that never starts to fall has no highest point.
    rise = (
        -float(moves[moves < 0].sum())
        if moves[[numbers["start_phase"] - 1, -1]].min() >= 0
        else math.inf
    )
    high, low = settings.ceiling - rise, settings.ground + max(0.0, float(moves.max()))
    least_top = int(numbers["least_top"])
    spread = settings.gap_max_y - settings.gap_min_y
    reach = (
        max(low, least_top + spread + settings.gap) - min(high, least_top) + settings.bird_height
    )
    furthest = max(settings.first_pipe_x - int(numbers["hits_left"]), int(rules.spacings.max()))
    speed = (min(0.0, float(moves.min())) / SPEED_SCALE, max(1.0, float(moves.max()) / SPEED_SCALE))

    def scaled(low: float, high: float, scale: float) -> tuple[float, float]:
        return min(-1.0, (low - 1) / scale), max(1.0, (high + 1) / scale)

    relative = {
        "below gap": scaled(-reach, reach, LENGTH_SCALE),
        "fall speed": scaled(speed[0] * SPEED_SCALE, speed[1] * SPEED_SCALE, SPEED_SCALE),
        "to pipe's end": scaled(0, furthest, LENGTH_SCALE),
        "next gap": scaled(-spread, spread, LENGTH_SCALE),
    }
    tutorial = {"y": (high, low), "to gap top": (0.0, reach), "to gap bottom": (0.0, reach)}
    edge = scaled(least_top, least_top + spread + settings.gap, settings.height)
    across = scaled(min(-settings.pipe_width, int(numbers["hits_left"])), 0, settings.width)
    features = {
        f"pipe {slot + 1} {part}": bounds
        for slot in range(PIPE_SLOTS)
        for part, bounds in (("x", across), ("top", edge), ("bottom", edge))
    }
    features |= {
        "y": scaled(high, settings.ground, settings.height),
        "fall speed": relative["fall speed"],
        "rotation": (-1.0, 1.0),
    }
    nearness = ("glide into red", "in blue", "glide falls short", "tap falls short")
    regions = dict.fromkeys(nearness, (-1.0, 1.0))
    return {
        "relative": Observation(_relative, relative),
        "tutorial": Observation(_tutorial, tutorial),
        "features": Observation(_features, features),
        "regions": Observation(_regions, regions | {"next move": relative["fall speed"]}),
    }
