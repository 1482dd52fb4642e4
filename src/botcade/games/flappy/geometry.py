"""Where a bird must and must not tap, from Minkowski sums (habr.com/ru/post/217645).

Obstacles are swollen by the bird's shape, which makes the bird a point. Adding the fall curve,
reversed, to an area gives every place from which a tap leads into that area. Each region is a
band of heights on each frame, so each such sum is a running maximum or minimum.

These regions are the picture; `solver` is the proof. They take the way between an obstacle's two
halves for the only way, and know nothing of obstacles yet to appear or of late or limited taps.
"""

import functools
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from botcade.core.types import Array, Record
from botcade.games.flappy.motion import SUBPIXELS, fall_curve
from botcade.games.flappy.settings import FlappySettings
from botcade.games.flappy.shapes import corridor

FREE, SWOLLEN, BLUE, RED, YELLOW, GREEN, EXTRA_BLUE = range(7)
HORIZON = 200  # frames ahead that an obstacle casts its regions

GUIDE = np.dtype([(name, np.float32) for name in ("blue", "red", "exit", "fall")])


class Placed(NamedTuple):
    """An obstacle as it stands on frame 0."""

    x: int
    top: int
    shape: int


class Regions(NamedTuple):
    """Edges, as the y of the bird's top on each frame. A band holds both its edges."""

    roof: Array  # above it is a swollen obstacle
    floor: Array  # and below it
    blue: Array  # above it, never tap: the arc would hit a roof
    red: Array  # below it, never go: the fastest climb would hit a floor
    yellow: Array  # from blue down to it, tap once: no later tap can get through
    green: Array  # [2, frame]: a band in which a tap leads into the yellow
    extra_blue: Array  # above it, never tap: the arc would pass over the yellow

    def colours(self, heights: Array) -> Array:
        """The region of each [frame, height]."""
        roof, floor, blue, red, yellow, green, extra_blue = (edge[..., None] for edge in self)
        first_come = {
            SWOLLEN: (heights < roof) | (heights > floor),
            RED: heights > red,
            BLUE: heights < blue,
            EXTRA_BLUE: heights < extra_blue,
            YELLOW: heights <= yellow,
            GREEN: (heights >= green[0]) & (heights <= green[1]),
        }
        return np.select(list(first_come.values()), [np.uint8(key) for key in first_come], FREE)


def _taps_onto(edge: Array, curve: Array, beyond: float) -> Array:
    """[..., frame, frames later]: the height from which `curve` would then be just on `edge`."""
    padded = np.concatenate([edge, np.full((*edge.shape[:-1], len(curve) - 1), beyond)], axis=-1)
    return sliding_window_view(padded, len(curve), axis=-1) - curve


def regions(
    settings: FlappySettings,
    numbers: Record,
    moves: Array,
    obstacles: Iterable[Placed],
    frames: int,
) -> Regions:
    roof = np.full(frames, numbers["highest"] / SUBPIXELS)
    floor = np.full(frames, numbers["lowest"] / SUBPIXELS)
    roofs, floors = corridor(settings)
    for x, top, shape in obstacles:
        columns = x - numbers["hits_left"] - numbers["speed"] * np.arange(frames)
        beside = (columns >= 0) & (columns < roofs.shape[1])
        roof[beside] = np.maximum(roof[beside], top + roofs[shape, columns[beside]])
        floor[beside] = np.minimum(floor[beside], top + floors[shape, columns[beside]])

    fall = fall_curve(moves, numbers["start_phase"], HORIZON)
    # The tap's own speed under constant gravity, but the tutorial's bird gains speed after a tap.
    climb = moves[: numbers["start_phase"]].min() / SUBPIXELS * np.arange(HORIZON)
    blue = _taps_onto(roof, fall, -np.inf).max(axis=1)
    red = _taps_onto(floor, climb, np.inf).min(axis=1)

    yellow, extra_blue = np.full((2, frames), -np.inf)
    green = np.stack([np.full(frames, np.inf), np.full(frames, -np.inf)])
    # Where blue meets red there is nowhere to tap, so one arc must carry the bird across.
    for begin, end in np.flatnonzero(np.diff(blue > red, prepend=0, append=0)).reshape(-1, 2):
        before = np.arange(frames) < begin
        lowest = _taps_onto(np.where(np.arange(frames) <= end, red, np.inf), fall, np.inf).min(1)
        must = before & (blue <= lowest)
        if must.any():
            yellow[must] = np.maximum(yellow, lowest)[must]
            leading = np.arange(frames) <= np.flatnonzero(must)[-1]
            top_line = _taps_onto(np.where(must, blue, np.inf), fall, np.inf).min(axis=1)
            low_line = _taps_onto(np.where(must, lowest, -np.inf), fall, -np.inf).max(axis=1)
            extra_blue[leading] = np.maximum(extra_blue, top_line)[leading]
            unclaimed = leading & (green[1] < blue)
            green[:, unclaimed] = top_line[unclaimed], low_line[unclaimed]
    return Regions(roof, floor, blue, red, yellow, green, extra_blue)


def make_guides(settings: FlappySettings, moves: Array, start_phase: int) -> Array:
    """One obstacle's edges, for observations: GUIDE records [shape, column of `collisions`].

    In half pixels from the gap's top. `red` is for the bird's next frame, and for a climb that it
    can keep up. `exit` is the floor where it leaves; `fall` is its drop from a tap to there.
    """
    guides = _guides(settings.model_copy(update={"gap": 0}), tuple(moves[:start_phase])).copy()
    for name in ("red", "exit"):
        guides[name] += SUBPIXELS * settings.gap
    return guides


@functools.lru_cache(maxsize=8)
def _guides(settings: FlappySettings, after_tap: tuple[int, ...]) -> Array:
    roofs, floors = corridor(settings)
    speed, columns = settings.pipe_speed, roofs.shape[1]
    frames = columns // speed + HORIZON
    fall = fall_curve(np.array(after_tap), len(after_tap), frames + len(after_tap))
    soonest = settings.frames_between(settings.max_tap_rate)
    climb = (fall[soonest:] / np.arange(soonest, len(fall))).min() * np.arange(-1, HORIZON - 1)

    def cast(edge: Array, curve: Array, beyond: float, tightest: Callable[..., Array]) -> Array:
        # Columns count down as time goes on, and a bird meets only one in every `speed`.
        padded = np.pad(edge, ((0, 0), (0, frames * speed - columns)), constant_values=beyond)
        in_time = padded.reshape(len(edge), frames, speed).transpose(0, 2, 1)[..., ::-1]
        edges = tightest(_taps_onto(in_time, curve[:HORIZON], beyond)[..., 1:], axis=-1)
        return SUBPIXELS * edges[..., ::-1].transpose(0, 2, 1).reshape(len(edge), -1)

    guides = np.empty((len(roofs), frames * speed), GUIDE)
    guides["blue"] = cast(roofs, fall, -np.inf, np.max)
    guides["red"] = cast(floors, climb, np.inf, np.min)
    guides["exit"] = SUBPIXELS * floors[:, : settings.bird_width].min(axis=1, keepdims=True)
    guides["fall"] = SUBPIXELS * fall[np.arange(frames * speed) // speed]
    return guides
