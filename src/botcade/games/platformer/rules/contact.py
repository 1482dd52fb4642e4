"""What happens when bodies meet: stomps, wounds, power-ups, and hits by shells and fireballs."""

from botcade.core.jit import helper, inline
from botcade.core.types import Array, Record
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.motion import create, defeat, gain_coin, slide_down
from botcade.games.platformer.rules.moves import BOUNCE_TICKS, LIFT, move_body
from botcade.games.platformer.rules.state import (
    CLIPPED,
    FIRE,
    FLYING,
    LARGE,
    LOST,
    SMALL,
    F,
    body_at,
    world_of,
)

FREEZE_TICKS, RECOVERY_TICKS = 9, 32
SHELL_POP = F(-5)


@inline
def overlap(one: Record, other: Record, reach: int) -> bool:
    near = abs(one["x"] - other["x"]) < reach
    return near and -other["height"] < one["y"] - other["y"] < one["height"]


@inline
def _hurt(world: Record, player: Record) -> None:
    if world["invulnerable"] > 0 or not player["alive"]:
        return
    if world["mode"] == SMALL:
        player["alive"], world["status"] = False, LOST
    else:
        world["mode"] -= 1
        world["freeze"], world["invulnerable"] = FREEZE_TICKS, RECOVERY_TICKS


@inline
def _collect(state: Array, item: Record) -> None:
    world = world_of(state)
    item["alive"] = False
    if not body_at(state, 0)["alive"]:
        return
    mode = FIRE if item["kind"] == t.FLOWER else LARGE
    if item["kind"] == t.LIFE_MUSHROOM:
        world["lives"] += 1
    elif world["mode"] < mode:
        world["mode"], world["freeze"] = mode, FREEZE_TICKS
    else:
        gain_coin(state)


@inline
def touch_player(cells: Array, state: Array, body: Record) -> None:
    world, player, kind = world_of(state), body_at(state, 0), body["kind"]
    reach = 12 if kind <= t.SPIKY else 8 if kind == t.PLANT else 16
    if kind == t.FIREBALL or not overlap(player, body, reach):
        return
    if kind >= t.MUSHROOM:
        _collect(state, body)
        return
    airborne = not (player["on_ground"] and world["was_on_ground"])
    from_above = player["vy"] > 0 and player["y"] - body["y"] <= 0 and airborne
    if not from_above or kind == t.SPIKY or kind == t.PLANT:
        if kind == t.SHELL and body["facing"] == 0:
            body["facing"], world["invulnerable"] = player["facing"], 1
        else:
            _hurt(world, player)
        return

    if player["alive"]:
        slide_down(cells, state, player, body["y"] - body["height"] / F(2) - player["y"])
        world["jump"], world["invulnerable"] = BOUNCE_TICKS, 1
        player["vy"], player["on_ground"] = F(BOUNCE_TICKS) * LIFT, False
    if kind == t.SHELL:
        body["vx"], body["facing"] = 0, player["facing"] if body["facing"] == 0 else 0
    elif body["wings"] == FLYING:
        body["wings"], body["vy"] = CLIPPED, 0
    else:
        defeat(state, body)
        if kind == t.GREEN_KOOPA or kind == t.RED_KOOPA:
            shell = create(state, t.SHELL, body["x"], body["y"], 0)
            shell["vy"], shell["origin"] = SHELL_POP, body["origin"]
            move_body(cells, state, shell)


@helper
def attack(state: Array, index: int) -> None:
    """Let the shell or fireball at `index` hit every enemy in its way, while it lasts."""
    attacker = body_at(state, index)
    for other in range(world_of(state)["bodies"] - 1, 0, -1):
        target = body_at(state, other)
        kind = target["kind"]
        exposed = other != index and target["alive"] and kind < t.MUSHROOM
        if not (attacker["alive"] and exposed and overlap(attacker, target, 16)):
            continue
        spinning = kind == t.SHELL and target["facing"] != 0
        fireproof = kind == t.SPIKY or kind == t.BULLET or spinning
        if attacker["kind"] == t.SHELL or not fireproof:
            defeat(state, target)
        if attacker["kind"] == t.FIREBALL or kind == t.SHELL:
            attacker["alive"] = False
