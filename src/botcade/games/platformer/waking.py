"""Where a walking enemy is by the time that the player can first touch it, for `reach.py`.

An enemy wakes as its column scrolls into view, half a screen from the player. Until they meet,
only the terrain acts on it, so the rules themselves say where it goes: over a pit, out of reach.
"""

from collections.abc import Iterator

import numpy as np

from botcade.core.jit import inline, kernel
from botcade.core.types import Array, Record
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.motion import create
from botcade.games.platformer.rules.moves import TOP_SPEED, move_body
from botcade.games.platformer.rules.state import F, cell_of, state_words, tile_at
from botcade.games.platformer.rules.tick import VIEW, place_player

# A tick before an enemy wakes, the player is further than this from its marker, in pixels.
NOTICE = VIEW // 2 + t.TILE + t.TILE // 2
TOUCH = 12.01  # pixels, with some to spare for rounding
# A wall that a head is stuck in nudges the player up to a tile along, in place of its move. That
# also stops it, so it gains only in the last tick.
NUDGE = t.TILE - TOP_SPEED
HEAD_ROOM = 20 + 24  # pixels from an enemy's top to a stomper's head: a tick's fall, and its height
VIEW_TILES = VIEW // t.TILE + 1


@inline
def _is_near_wall(cells: Array, state: Array, enemy: Record) -> bool:
    """Whether a player about to touch this enemy could have its head in a wall."""
    x, y, near = enemy["x"], enemy["y"], False
    for column in range(cell_of(x) - 2, cell_of(x) + 3):
        for row in range(cell_of(y - enemy["height"] - HEAD_ROOM), cell_of(y) + 2):
            near |= (t.CEILING >> tile_at(cells, state, column, row)) & 1 == 1
    return near


@kernel
def _first_meeting(
    rules: t.Rules, state: Array, kind: int, column: int, row: int, facing: int
) -> tuple[float, float]:
    """The enemy's x and y when a player running at it could first be in touch."""
    for word in range(len(state)):
        state[word] = 0
    place_player(rules, state)
    x = F(t.TILE * column + 8)
    enemy = create(state, kind, x, F(t.TILE * row + 15), facing)
    to_marker = NOTICE - TOP_SPEED
    while True:
        move_body(rules.cells, state, enemy)
        to_marker -= TOP_SPEED
        gap = to_marker - facing * (enemy["x"] - x)
        if gap < TOUCH + NUDGE * _is_near_wall(rules.cells, state, enemy):
            return enemy["x"], enemy["y"]


def first_meetings(rules: t.Rules, markers: Array, furthest: int) -> Iterator[tuple[int, float]]:
    """The column and y of each enemy of `markers`, for each way that it can face as it wakes.

    The player gets no further than the column `furthest`. Where the argument does not hold, an
    enemy is met at its marker.
    """
    tiles, (width, height) = t.tiles_of(rules), markers.shape
    changing = (tiles >= t.HIDDEN_COIN) | (tiles == t.BRICK)
    state = np.zeros(state_words(rules), np.uint64)
    for column, row in np.argwhere(markers).tolist():
        kind = int(markers[column, row])
        # Near an end of the level, the view reaches a whole screen to one side of the player.
        wakes_later = abs(column - rules.start_column) > VIEW_TILES
        wakes_from_side = height - VIEW_TILES <= row <= VIEW_TILES
        fixed_terrain = not changing[max(0, column - 3) : column + 4, max(0, row - 2) :].any()
        if (
            rules.wall_slip
            or kind > t.WINGED
            or not (wakes_later & wakes_from_side & fixed_terrain)
        ):
            yield column, t.TILE * row + 15.0
            continue
        for facing in (-1, 1) if furthest >= column + NOTICE // t.TILE else (-1,):
            x, y = _first_meeting(rules, state, kind, column, row, facing)
            yield min(max(int(x // t.TILE), 0), width - 1), y
