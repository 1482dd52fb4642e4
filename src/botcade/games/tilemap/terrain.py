"""The tables that the rules read, made from a level and the settings.

Every box is grown up and to the left by the body's size. The body is then one point, its top left
corner, which overlaps a box when it is strictly inside. An index lists the boxes near each cell.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from botcade.core.errors import InputError
from botcade.core.jit import inline, kernel
from botcade.core.types import Array
from botcade.games.tilemap.levels import Level
from botcade.games.tilemap.settings import USUAL_JUMP_SPEED, TilemapSettings
from botcade.nav.maps.pieces import check_size

SOLID, DOOR, ONE_WAY, LADDER_TOP, LADDER, HAZARD, EXIT, COIN, KEY, SPRING = range(10)
BLOCKING, TOUCHED = 0, 1  # the index's two halves; roles up to LADDER_TOP are in the first
_ROLES = {
    "solid": SOLID, "door": DOOR, "one_way": ONE_WAY, "ladder": LADDER, "hazard": HAZARD,
    "exit": EXIT, "coin": COIN, "key": KEY, "spring": SPRING,
}  # fmt: skip
MOST = {"coin": 10_000, "key": 64, "door": 64}
MOST_ENTRIES = 50_000_000  # in the index
AT_ONCE = 1e9
# `number` counts the boxes of one role.
BOX = np.dtype(
    [("left", float), ("top", float), ("right", float), ("bottom", float), ("role", np.int32),
     ("number", np.int32)]
)  # fmt: skip
_LOOKS = {"ladder": 0.25, "spring": 0.25, "one_way": 0.5, "door": 0.75, "solid": 1, "hazard": -1}


class Physics(NamedTuple):
    """In pixels and steps."""

    gravity: float
    fall_gravity: float
    max_fall: float
    run_speed: float
    acceleration: float
    deceleration: float
    air_control: float
    jump_speed: float
    jump_cut: float
    air_jump_speed: float
    dash_speed: float
    wall_jump_push: float
    climb_speed: float
    spring_speed: float
    coyote_steps: int
    air_jumps: int
    dash_steps: int
    wall_jump_lock: int
    wall_jump: bool
    drop_through: bool
    keep_keys: bool


class Rules(NamedTuple):
    physics: Physics
    boxes: Array
    entries: Array  # the boxes of each cell of the index, one cell after another
    firsts: Array  # where each [half, row, column] starts in `entries`, flattened
    columns: int
    rows: int
    columns_a_pixel: float
    rows_a_pixel: float
    width: float  # the body's
    height: float
    furthest_x: float  # the sides of the map are walls
    deadly_y: float  # to fall out of the bottom kills; the top is open
    start_x: float
    start_y: float
    first_coin: int  # in `boxes`
    coins: int
    has_exit: bool
    locks: Array  # [door, (keys, doors)]: a bit for each of those that are of its kind
    looks: Array  # [row, column]: what a bot sees of each cell
    distances: Array  # [row, column]: cells to the exit around what is solid; -1 for no way


def physics_of(settings: TilemapSettings) -> Physics:
    def either(given: float | None, otherwise: float) -> float:
        return float(otherwise if given is None else given)

    fps = settings.fps
    gravity = settings.gravity / fps**2
    jump = either(settings.jump_speed, USUAL_JUMP_SPEED) / fps
    if settings.jump_height is not None:
        # The second term makes up for the top of the arc falling between two steps.
        jump = math.sqrt(2 * gravity * settings.jump_height + (gravity / 2) ** 2)
    acceleration = either(settings.acceleration, AT_ONCE * fps**2)
    return Physics(
        gravity=gravity,
        fall_gravity=either(settings.fall_gravity, settings.gravity) / fps**2,
        max_fall=either(settings.max_fall, math.inf) / fps,
        run_speed=settings.run_speed / fps,
        acceleration=acceleration / fps**2,
        deceleration=either(settings.deceleration, acceleration) / fps**2,
        air_control=float(settings.air_control),
        jump_speed=jump,
        jump_cut=float(settings.jump_cut),
        air_jump_speed=either(settings.air_jump_speed, jump * fps) / fps,
        dash_speed=settings.dash_speed / fps,
        wall_jump_push=either(settings.wall_jump_push, settings.run_speed) / fps,
        climb_speed=settings.climb_speed / fps,
        spring_speed=settings.spring_speed / fps,
        coyote_steps=round(settings.coyote_time * fps),
        air_jumps=settings.air_jumps,
        dash_steps=max(1, round(settings.dash_time * fps)) if settings.dash_speed else 0,
        wall_jump_lock=round(settings.wall_jump_lock * fps),
        wall_jump=settings.wall_jump,
        drop_through=settings.drop_through,
        keep_keys=settings.keep_keys,
    )


@inline
def column_of(rules: Rules, x: float) -> int:
    return min(max(int(x * rules.columns_a_pixel), 0), rules.columns - 1)


@inline
def row_of(rules: Rules, y: float) -> int:
    return min(max(int(y * rules.rows_a_pixel), 0), rules.rows - 1)


@inline
def entries_at(rules: Rules, half: int, row: int, column: int) -> Any:
    """The places in `entries` of one cell's boxes."""
    cell = np.uint64((half * rules.rows + row) * rules.columns + column)
    return rules.firsts[cell], rules.firsts[cell + np.uint64(1)]


@inline
def contains(box: Any, x: float, y: float) -> bool:
    return box.left < x < box.right and box.top < y < box.bottom


def make_rules(level: Level, settings: TilemapSettings) -> Rules:
    check_size(level.columns, level.rows, "the level")
    tile = np.array(level.tile_size)
    body = np.array([settings.width or 0.75 * tile[0], settings.height or 0.875 * tile[1]])
    size = tile * (level.columns, level.rows)
    if (body > size).any():
        raise InputError("the body is larger than the level; give width and height in pixels")
    boxes = _boxes(level, settings, body)
    entries, firsts = _index(boxes, level, 1 / tile)
    looks = np.zeros((level.rows, level.columns), np.float32)
    for role, look in _LOOKS.items():
        looks[level.cells_of(role)] = look
    distances = np.where(level.cells_of("exit"), 0, -1).astype(np.int32)
    _flood(looks == _LOOKS["solid"], distances, np.empty(distances.size, np.int32))
    start_x, start_y = _start(level, boxes, body, size)
    return Rules(
        physics=physics_of(settings),
        boxes=boxes,
        entries=entries,
        firsts=firsts,
        columns=level.columns,
        rows=level.rows,
        columns_a_pixel=float(1 / tile[0]),
        rows_a_pixel=float(1 / tile[1]),
        width=float(body[0]),
        height=float(body[1]),
        furthest_x=float(size[0] - body[0]),
        deadly_y=float(size[1]),
        start_x=start_x,
        start_y=start_y,
        first_coin=int(np.searchsorted(boxes["role"], COIN)),
        coins=len(level.of("coin")),
        has_exit="exit" in level.boxes,
        locks=_locks(level),
        looks=looks,
        distances=distances,
    )


def _locks(level: Level) -> Array:
    def bits(role: str, kind: str) -> int:
        return sum(1 << number for number, it in enumerate(level.kinds_of(role)) if it == kind)

    locks = [(bits("key", kind), bits("door", kind)) for kind in level.kinds_of("door")]
    return np.array(locks, np.uint64).reshape(-1, 2)


def _boxes(level: Level, settings: TilemapSettings, body: Array) -> Array:
    """In the order of their roles."""
    for role, most in MOST.items():
        if len(level.of(role)) > most:
            raise InputError(f"a level may have {most:,} {role}s, not {len(level.of(role)):,}")
    given = {code: level.of(role) for role, code in _ROLES.items()}
    if settings.climb_speed:
        given[LADDER_TOP] = given[LADDER] * (1, 1, 1, 0)
    else:
        del given[LADDER]
    if not settings.spring_speed:
        del given[SPRING]
    parts = []
    for code in sorted(given):
        left, top, width, height = given[code].T
        part = np.zeros(len(left), BOX)
        part["left"], part["top"] = (left - body[0]).round(4), (top - body[1]).round(4)
        part["right"], part["bottom"] = (left + width).round(4), (top + height).round(4)
        part["role"], part["number"] = code, np.arange(len(part))
        parts.append(part)
    return np.concatenate(parts)


def _index(boxes: Array, level: Level, cells_a_pixel: Array) -> tuple[Array, Array]:
    last = level.columns - 1, level.rows - 1
    (left, top), (right, bottom) = (
        (np.column_stack([boxes[x], boxes[y]]) * cells_a_pixel).clip(0, last).astype(np.int64).T
        for x, y in (("left", "top"), ("right", "bottom"))
    )
    widths = right - left + 1
    counts = widths * (bottom - top + 1)
    if counts.sum() > MOST_ENTRIES:
        raise InputError("the level has too many things on top of each other, or too large a body")
    owners = np.repeat(np.arange(len(boxes), dtype=np.uint32), counts)
    down, along = np.divmod(
        np.arange(len(owners)) - (counts.cumsum() - counts)[owners], widths[owners]
    )
    corners = ((boxes["role"] > LADDER_TOP) * level.rows + top) * level.columns + left
    cells = corners[owners] + down * level.columns + along
    firsts = np.bincount(cells + 1, minlength=2 * level.rows * level.columns + 1).cumsum()
    return owners[np.argsort(cells, kind="stable")], firsts.astype(np.uint32)


def _start(level: Level, boxes: Array, body: Array, size: Array) -> list[float]:
    """The body stands on the middle of its marker's bottom edge, or as near to there as it fits."""
    if len(level.of("start")) != 1:
        raise InputError("the level: must have one start")
    left, top, width, height = level.of("start")[0]
    wanted = np.array([left + (width - body[0]) / 2, top + height - body[1]]).round(4)
    reach = np.maximum(level.tile_size, body) / 2
    near = boxes[boxes["role"] <= DOOR]
    for axis, (low, high) in enumerate((("left", "right"), ("top", "bottom"))):
        near = near[
            (near[low] < wanted[axis] + reach[axis]) & (near[high] > wanted[axis] - reach[axis])
        ]
    xs = np.unique([wanted[0], *near["left"], *near["right"]]).clip(0, size[0] - body[0])
    ys = np.unique([wanted[1], *near["top"], *near["bottom"]])
    places = np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)
    places = places[(abs(places - wanted) <= reach).all(1) & (places[:, 1] < size[1])]
    for x, y in places[np.argsort(np.hypot(*(places - wanted).T), kind="stable")].tolist():
        inside = (near["left"] < x) & (x < near["right"]) & (near["top"] < y) & (y < near["bottom"])
        if not inside.any():
            return [x, y]
    place = level.place(left + width / 2, top + height / 2)
    raise InputError(
        f"a body of {body[0]:g} by {body[1]:g} pixels does not fit at the start, in column "
        f"{place['column']}, row {place['row']}; check width, height and what is solid"
    )


@kernel
def _flood(blocked: Array, distances: Array, queue: Array) -> None:
    """Count the steps from the cells whose distance is 0."""
    rows, columns = distances.shape
    done = count = 0
    for cell in range(rows * columns):
        if distances[cell // columns, cell % columns] == 0:
            queue[count], count = cell, count + 1
    while done < count:
        row, column = divmod(queue[done], columns)
        done += 1
        for down, along in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            to = row + down, column + along
            if 0 <= to[0] < rows and 0 <= to[1] < columns and distances[to] < 0 and not blocked[to]:
                distances[to] = distances[row, column] + 1
                queue[count], count = to[0] * columns + to[1], count + 1
