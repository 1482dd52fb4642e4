"""Best-first search from one state, through the game's own `tick`.

A node is a state reached by holding one move for a few ticks. Nodes nearest the exit go first,
but each is set back by the number of nodes that came to its tile before it. So the search runs
straight through easy ground, and at an obstacle spreads back and up until it finds something new.
States that look alike are merged, so finding nothing proves nothing.
"""

from typing import NamedTuple

import numpy as np

from botcade.core.jit import inline, kernel
from botcade.core.types import Array, Record
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.moves import DRAG, RUN_PUSH, TOP_SPEED
from botcade.games.platformer.rules.state import (
    BODY_WORDS,
    DOWN,
    JUMP,
    LEFT,
    RIGHT,
    RUNNING,
    SMALL,
    SPEED,
    WON,
    WORLD_WORDS,
    F,
    body_at,
    cell_of,
    tile_at,
    world_of,
)
from botcade.games.platformer.rules.tick import CANNON_PERIOD, tick

MOVES = (RIGHT | SPEED, LEFT | SPEED, 0, DOWN)  # only a big player can duck
NO_JUMP, AT_ONCE, AT_LEDGE = range(3)
COAST = float(DRAG / (1 - DRAG))  # pixels that each unit of speed is worth
SPRINT = 0.96 * COAST * float(RUN_PUSH)  # nearly the most that vx can be after a tick's drag
NEAR = 80  # pixels within which an enemy makes two states differ
MOST_WORDS = 12 << 20  # of stored states in one attempt
NODE = np.dtype([(name, "i4") for name in ("parent", "stored", "ticks", "toll", "buttons")])
# How a search stands. Its nodes are numbered from the start's, 0.
PROGRESS = np.dtype([
    ("tried", "i8"), ("kept", "i8"),  # nodes
    ("waiting", "i8"),  # in the heap
    ("free", "i8"),  # the first unused word of the stored states
    ("best", "i8"), ("best_x", "f4"),  # the node that arrives, or is furthest on firm ground
    ("furthest", "f4"), ("arrives", "?"),
], align=True)  # fmt: skip
LONGEST_HOLD = 6  # ticks, as a node packs their buttons into one number
_MIX = np.int64(-0x61C8864680B583EB)


class Style(NamedTuple):
    """How one attempt searches."""

    hold: int  # ticks for which a move is held; at most LONGEST_HOLD
    grain: float  # pixels within which two positions count as one
    crowding: float  # pixels by which each earlier visit to a tile sets a node back
    haste: float  # pixels by which each tick spent sets it back
    climb: float  # what a pixel of height is worth
    sight: float = 0.0  # pixels within which the nearest body's tile makes a place a new one
    effort: int = 0  # pixels of toll for each tick of holding jump
    caution: int = 0  # and for each tick in danger
    steady: bool = False  # whether jump too is held, or not, for the whole of a move


class Space(NamedTuple):
    """Working memory, which one search after another may use."""

    nodes: Array
    heap: Array  # cost in the high half, node in the low
    stored: Array  # the states of expanded nodes, without their unused room
    visited: Array  # hashes of states; a newer one may overwrite an older
    visits: Array  # hash of a tile in the high bits, its count in the low
    state: Array
    route: Array
    progress: Array  # one PROGRESS record


def make_space(rules: t.Rules, state: Array, nodes: int) -> Space:
    slots = 1 << nodes.bit_length()
    words = min(MOST_WORDS, nodes * min(len(state), 64 + rules.edit_words)) + 2 * len(state)
    return Space(
        np.empty(nodes, NODE), np.empty(nodes, np.int64), np.empty(words, np.uint64),
        np.zeros(slots, np.int64), np.zeros(slots, np.int64), np.zeros_like(state),
        np.empty(LONGEST_HOLD * nodes, np.uint8), np.zeros(1, PROGRESS),
    )  # fmt: skip


@inline
def _store(rules: t.Rules, state: Array, stored: Array, at: int) -> int:
    """Returns the next free place."""
    used = WORLD_WORDS + BODY_WORDS * world_of(state)["bodies"]
    for word in range(used):
        stored[at + word] = state[word]
    for word in range(rules.edit_words):
        stored[at + used + word] = state[len(state) - 1 - word]
    return at + used + rules.edit_words


@inline
def _restore(rules: t.Rules, state: Array, stored: Array, at: int) -> None:
    stale = WORLD_WORDS + BODY_WORDS * world_of(state)["bodies"]
    used = WORLD_WORDS + BODY_WORDS * world_of(stored[at:])["bodies"]
    for word in range(used):
        state[word] = stored[at + word]
    for word in range(used, stale):
        state[word] = 0
    for word in range(rules.edit_words):
        state[len(state) - 1 - word] = stored[at + used + word]


@inline
def _push(heap: Array, size: int, entry: int) -> None:
    while size and heap[(size - 1) >> 1] > entry:
        heap[size] = heap[(size - 1) >> 1]
        size = (size - 1) >> 1
    heap[size] = entry


@inline
def _pop(heap: Array, size: int) -> int:
    """The least entry. `size` is what remains."""
    least, entry, at = heap[0], heap[size], 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and heap[child + 1] < heap[child]
        if heap[child] >= entry:
            break
        heap[at] = heap[child]
        at = child
    heap[at] = entry
    return least


@inline
def _mix(key: int, value: float) -> int:
    mixed = (key + int(value)) * _MIX
    return mixed ^ (mixed >> 29)  # type: ignore[return-value]


@inline
def _keys(rules: t.Rules, state: Array, style: Style, salt: int) -> tuple[int, int]:
    """Hashes of the place whose visits are counted, and of all that sets this state apart."""
    world, player, grain = world_of(state), body_at(state, 0), style.grain
    x, y, vx = player["x"], player["y"], player["vx"]
    pace = (vx > -3) + (vx > 3) + (vx > 7) + (vx > SPRINT)
    gait = pace + 8 * player["on_ground"] + 16 * (world["jump"] > 3)
    place = _mix(_mix(_mix(salt, x / t.TILE), y / t.TILE + 64), gait + 32.0 * world["mode"])
    place = _mix(place, min(world["revealed"], 3) + 0.0)
    # The longest jumps hang on a pixel or two, so at a sprint finer differences count.
    fine = grain / 4 if vx > SPRINT else grain
    key = _mix(_mix(_mix(place, x / fine), y / grain), 3 * vx / fine)
    key = _mix(key, 0.0 if player["on_ground"] else player["vy"] / 2)
    key = _mix(key, world["jump"] + 16.0 * world["freeze"] + 256.0 * world["may_jump"])
    key = _mix(key, world["ducking"] + 2.0 * (world["invulnerable"] >> 3))
    nearest, least = 0, style.sight
    for index in range(1, world["bodies"]):
        body = body_at(state, index)
        apart = abs(body["x"] - x)
        if apart < max(NEAR, style.sight):
            key = _mix(_mix(key, body["x"] / grain), body["y"] / grain + 64.0 * body["timer"])
        if apart < least:
            nearest, least = index, apart
    if nearest:
        body = body_at(state, nearest)
        place = _mix(_mix(place, body["x"] / t.TILE), body["y"] / (2 * t.TILE))
        place = _mix(place, body["kind"] + 16.0 * body["facing"])
    for word in range(rules.edit_words):
        key ^= np.int64(state[len(state) - 1 - word]) * _MIX  # type: ignore[assignment]
    if player["on_ground"] and vx == 0:  # so that it can wait for a far enemy or a cannon
        moment = world["tick"] % (2 * CANNON_PERIOD)
        key = _mix(key, float(moment))
        place = _mix(place, moment / 6) if style.sight else place
    return place, key


@inline
def _is_doomed(rules: t.Rules, state: Array) -> bool:
    """Whether it is dropping into a pit with no floor, enemy or exit anywhere near."""
    player, (width, height) = body_at(state, 0), rules.cells.shape
    column, row = cell_of(player["x"]), cell_of(player["y"])
    rows_left = height + 2 - row
    if player["on_ground"] or player["vy"] < 8 or rows_left > 8:
        return False
    for index in range(1, world_of(state)["bodies"]):
        body = body_at(state, index)
        if body["y"] > player["y"] and abs(body["x"] - player["x"]) < NEAR:
            return False
    for below in range(row, height):
        for beside in range(max(0, column - 2 - below + row), min(column + 3 + below - row, width)):
            if (t.FLOOR >> tile_at(rules.cells, state, beside, below)) & 1:
                return False
    return column + rows_left + 1 < rules.exit_column


@inline
def _in_danger(rules: t.Rules, state: Array) -> bool:
    """Whether being a tick or two late could be fatal: by a ledge, or near an enemy."""
    player = body_at(state, 0)
    danger = False
    if player["on_ground"]:
        for ticks in (-1, 2):
            column = cell_of(player["x"] + F(ticks) * player["vx"])
            below = tile_at(rules.cells, state, column, cell_of(player["y"]) + 1)
            danger |= (t.FLOOR >> below) & 1 == 0
    for index in range(1, world_of(state)["bodies"]):
        body = body_at(state, index)
        near = abs(body["x"] - player["x"]) < 36 and abs(body["y"] - player["y"]) < 30
        danger |= near and body["kind"] < t.MUSHROOM
    return danger


@inline
def _hold(
    rules: t.Rules, state: Array, style: Style, move: int, delay: int
) -> tuple[int, int, int]:
    """Make a move, and after `delay` ticks press jump whenever that does something.

    Returns the buttons of all ticks packed, their toll, and the last tick on which jump could
    have done something, or -1.
    """
    world, pressed, toll, last_chance = world_of(state), 0, 0, -1
    for turn in range(style.hold):
        buttons = move
        if style.steady and turn:
            buttons = pressed & 31
        elif world["jump"] > 0 or (world["may_jump"] and body_at(state, 0)["on_ground"]):
            last_chance = turn
            if turn >= delay:
                buttons |= JUMP
                toll += style.effort
        tick(rules, state, buttons)
        pressed |= buttons << 5 * turn
        if style.caution and _in_danger(rules, state):
            toll += style.caution
    return pressed, toll, last_chance


@inline
def _buttons(node: Record, turn: int) -> int:
    return node["buttons"] >> 5 * turn & 31


@inline
def _is_hopeless(rules: t.Rules, state: Array) -> bool:
    world, to_go = world_of(state), t.TILE * rules.exit_column - body_at(state, 0)["x"]
    late = to_go > (world["milliseconds"] / t.TICK_MS + 2) * TOP_SPEED
    if world["status"] != RUNNING or (rules.milliseconds and late):
        return True
    return _is_doomed(rules, state)


@inline
def _count_visit(visits: Array, place: int) -> int:
    """Returns the number of visits before this one."""
    slot = place & (len(visits) - 1)
    earlier = min(visits[slot] & 0xFFFF, 0xFFFE) if visits[slot] >> 16 == place >> 16 else 0
    visits[slot] = (place >> 16 << 16) + earlier + 1
    return earlier


@inline
def _consider(
    rules: t.Rules, space: Space, style: Style, goal: float, salt: int,
    parent: int, buttons: int, toll: int,
) -> None:  # fmt: skip
    """Keep `space.state`, which `buttons` made of `parent`'s, unless it is hopeless or not new."""
    nodes, state, progress = space.nodes, space.state, space.progress[0]
    world, player = world_of(state), body_at(state, 0)
    progress["tried"] += 1
    if world["diverged"]:  # A route must play the same with and without `wall_slip`.
        return
    x, safe = player["x"], world["status"] == RUNNING and player["on_ground"]
    arrives = world["status"] == WON or (safe and x >= goal)
    progress["furthest"], progress["arrives"] = max(progress["furthest"], x), arrives
    if not arrives and _is_hopeless(rules, state):
        return
    place, key = _keys(rules, state, style, salt)
    slot = key & (len(space.visited) - 1)
    if not arrives and space.visited[slot] == key:
        return
    space.visited[slot] = key

    number = progress["kept"]
    node = nodes[number]
    node["parent"], node["buttons"] = parent, buttons
    node["ticks"], node["toll"] = nodes[parent]["ticks"] + style.hold, nodes[parent]["toll"] + toll
    if arrives or (safe and x > progress["best_x"]):
        progress["best"], progress["best_x"] = number, x
    cost = t.TILE * rules.exit_column - x - COAST * player["vx"] + style.climb * player["y"]
    cost += style.crowding * _count_visit(space.visits, place) + style.haste * node["ticks"]
    _push(space.heap, progress["waiting"], int(4 * (cost + node["toll"])) << 32 | number)
    progress["waiting"] += 1
    progress["kept"] += 1


@inline
def _take_cheapest(rules: t.Rules, space: Space, style: Style) -> int:
    """The next node to expand. Most never are, so its state is made again and stored only now."""
    nodes, progress = space.nodes, space.progress[0]
    progress["waiting"] -= 1
    number = _pop(space.heap, progress["waiting"]) & 0xFFFFFFFF
    if number:
        node = nodes[number]
        _restore(rules, space.state, space.stored, nodes[node["parent"]]["stored"])
        for turn in range(style.hold):
            tick(rules, space.state, _buttons(node, turn))
        node["stored"] = progress["free"]
        progress["free"] = _store(rules, space.state, space.stored, progress["free"])
    return number


@inline
def _expand(rules: t.Rules, space: Space, style: Style, goal: float, salt: int, node: int) -> None:
    """Try each move with no jump; with one, if it can; and with one as it leaves a ledge."""
    state, progress, at = space.state, space.progress[0], space.nodes[node]["stored"]
    for move in range(len(MOVES) - (world_of(space.stored[at:])["mode"] == SMALL)):
        can_jump, ledge = False, 0
        for jump in range(3):
            if (jump == AT_ONCE and not can_jump) or (jump == AT_LEDGE and not ledge):
                break
            if progress["arrives"] or progress["tried"] == len(space.nodes):
                return
            delay = style.hold if jump == NO_JUMP else 0 if jump == AT_ONCE else ledge
            _restore(rules, state, space.stored, at)
            buttons, toll, last_chance = _hold(rules, state, style, MOVES[move], delay)
            if jump == NO_JUMP:
                can_jump = last_chance >= 0
                ledge = 0 if body_at(state, 0)["on_ground"] else last_chance
            _consider(rules, space, style, goal, salt, node, buttons, toll)


@inline
def _write_route(space: Space, style: Style, last: int) -> None:
    while last:
        node = space.nodes[last]
        for turn in range(style.hold):
            space.route[node["ticks"] - style.hold + turn] = _buttons(node, turn)
        last = node["parent"]


@kernel
def explore(
    rules: t.Rules, start: Array, space: Space, style: Style, goal: float, salt: int
) -> tuple[int, bool, int, float]:
    """Returns the route's length, whether it arrives, the nodes used and the furthest x."""
    root, progress = space.nodes[0], space.progress[0]
    root["stored"] = root["ticks"] = root["toll"] = space.heap[0] = 0
    progress["tried"] = progress["kept"] = progress["waiting"] = 1
    progress["best"], progress["arrives"] = 0, False
    progress["best_x"] = progress["furthest"] = body_at(start, 0)["x"]
    progress["free"] = _store(rules, start, space.stored, 0)
    world_of(space.stored)["diverged"] = False

    while progress["waiting"] and not progress["arrives"]:
        full = progress["free"] + len(start) > len(space.stored)
        if full or progress["tried"] == len(space.nodes):
            break
        _expand(rules, space, style, goal, salt, _take_cheapest(rules, space, style))

    _write_route(space, style, progress["best"])
    length = space.nodes[progress["best"]]["ticks"]
    return length, progress["arrives"], progress["tried"], progress["furthest"]
