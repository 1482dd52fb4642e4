"""The bird's movement as a table: how far it moves on each frame since its last tap."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.games.flappy.settings import FlappySettings

# Heights are counted in half pixels, in which the tutorial's moves are exact.
SUBPIXELS = 2
TUTORIAL_LIFT = 2  # the tutorial adds this to every upward move
LONGEST_TABLE = 2000


def _moves(settings: FlappySettings, speed: float, tapped: bool) -> Iterator[int]:
    """Half pixels moved on each frame from `speed`. It ends with the move that then repeats."""
    gravity, steady = settings.gravity, settings.gravity == 0
    for frame in count(1):
        if settings.motion == "tutorial":
            move = speed * frame + gravity / 2 * frame**2
            steady = gravity == 0 and speed == 0
        else:
            # In flappy-bird-gymnasium gravity skips the frame of a tap.
            move = speed + gravity * (frame - (tapped and settings.motion == "gymnasium"))
        move = round(min(move, settings.max_fall), 9)
        if frame > LONGEST_TABLE or abs(move) > 10_000:
            raise InputError(
                "flappy settings: the bird's speed never settles; raise gravity or lower max_fall"
            )
        if settings.motion == "classic":
            yield math.floor(move) * SUBPIXELS
        else:
            lift = TUTORIAL_LIFT if settings.motion == "tutorial" and move < 0 else 0
            yield round((move - lift) * SUBPIXELS)
        if steady or move >= round(settings.max_fall, 9):
            return


def movement(settings: FlappySettings) -> tuple[Array, Array, int]:
    """(moves, following, start): in phase p the bird has just moved by moves[p].

    A tap leads to phase 0 and any other frame to following[p]. The bird begins in phase `start`.
    """
    after_tap = list(_moves(settings, settings.tap_speed, tapped=True))
    # Only a tap may lead to phase 0, and the phase must tell when the next tap is allowed.
    shortest = max(2, settings.frames_between(settings.max_tap_rate))
    after_tap += after_tap[-1:] * (shortest - len(after_tap))
    opening = list(_moves(settings, settings.start_speed, tapped=False))
    moves = np.array([*after_tap, round(settings.start_speed * SUBPIXELS), *opening], np.int32)
    following = np.arange(1, len(moves) + 1, dtype=np.uint32)
    following[[len(after_tap) - 1, -1]] -= 1
    return moves, following, len(after_tap)


def fall_curve(moves: Array, start: int, frames: int) -> Array:
    """Pixels below the place of a tap, on each of the `frames` frames from that tap on."""
    steps = moves[np.minimum(np.arange(frames - 1), start - 1)]
    return np.concatenate([[0], np.cumsum(steps)]) / SUBPIXELS
