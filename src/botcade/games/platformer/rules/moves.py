"""How the player, each enemy and each item moves in a tick."""

from botcade.core.jit import helper, inline
from botcade.core.types import Array, Record
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.motion import create, hits_ceiling, slide_across, slide_down
from botcade.games.platformer.rules.state import (
    DOWN,
    FIRE,
    FLYING,
    JUMP,
    LEFT,
    RIGHT,
    SMALL,
    SPEED,
    WON,
    F,
    body_at,
    world_of,
)

# Speeds are in pixels a tick. Each tick a speed is multiplied by its drag, then gravity is added.
WALK_PUSH, RUN_PUSH, DRAG = F(0.6), F(1.2), F(0.89)
TOP_SPEED = float(RUN_PUSH / (1 - DRAG))
LIFT, JUMP_TICKS, BOUNCE_TICKS = F(-1.9), 7, 8
FALL_DRAG, GRAVITY, ENEMY_GRAVITY = F(0.85), F(3), F(2)
GLIDE_DRAG, WING_GRAVITY, FIREBALL_GRAVITY, HOP = F(0.95), F(0.6), F(1.5), F(-10)
WALKER_SPEED, SHELL_SPEED, BULLET_SPEED, FIREBALL_SPEED = F(1.75), F(11), F(4), F(8)
PLANT_WAIT, PLANT_RISE, PLANT_SHYNESS = 40, 20, 24
MUSHROOM_RISE, FLOWER_RISE = 9, 8
MOST_FIREBALLS = 2


@inline
def _face_the_way_it_goes(body: Record) -> None:
    if body["vx"] > 2:
        body["facing"] = 1
    elif body["vx"] < -2:
        body["facing"] = -1


@inline
def _move_plant(cells: Array, state: Array, plant: Record) -> None:
    home = t.TILE * ((plant["origin"] - 1) % cells.shape[1]) + 18
    hidden = plant["vy"] > 0 and plant["y"] >= home
    if hidden or (plant["vy"] < 0 and home - plant["y"] > PLANT_RISE):
        plant["y"] = home if hidden else home - PLANT_RISE
        plant["timer"] = min(plant["timer"] + 1, PLANT_WAIT + 1)
        shy = hidden and int(abs(body_at(state, 0)["x"] - plant["x"])) <= PLANT_SHYNESS
        if plant["timer"] > PLANT_WAIT and not shy:
            plant["timer"], plant["vy"] = 0, -plant["vy"]
    plant["y"] += plant["vy"]


@helper
def move_body(cells: Array, state: Array, body: Record) -> None:
    kind = body["kind"]
    if kind == t.PLANT:
        _move_plant(cells, state, body)
        return
    if kind == t.BULLET:
        body["x"] += BULLET_SPEED * F(body["facing"])
        return
    if t.MUSHROOM <= kind <= t.FLOWER:
        if body["timer"] < (FLOWER_RISE if kind == t.FLOWER else MUSHROOM_RISE):
            body["timer"] += 1
            body["y"] -= F(1)
            return
        if kind == t.FLOWER:
            return

    speed = WALKER_SPEED
    if kind == t.SHELL:
        _face_the_way_it_goes(body)
        speed, body["armed"] = SHELL_SPEED, body["facing"] != 0
    elif kind == t.FIREBALL:
        speed, body["armed"] = FIREBALL_SPEED, True
    body["vx"] = speed * F(body["facing"])
    if slide_across(cells, state, body, body["vx"]):
        body["facing"] = -body["facing"]
        if kind == t.FIREBALL:
            body["alive"] = False
            return
    body["on_ground"] = False
    slide_down(cells, state, body, body["vy"])

    landed = body["on_ground"]
    if kind == t.FIREBALL:
        body["vy"] = HOP * GLIDE_DRAG if landed else body["vy"] * GLIDE_DRAG + FIREBALL_GRAVITY
    elif body["wings"] == FLYING:
        body["vy"] = HOP if landed else body["vy"] * GLIDE_DRAG + WING_GRAVITY
    else:
        body["vy"] = body["vy"] * FALL_DRAG + (F(0) if landed else ENEMY_GRAVITY)
        body["vx"] *= DRAG


@inline
def move_player(cells: Array, state: Array, buttons: int, exit_x: int) -> None:
    world, player = world_of(state), body_at(state, 0)
    world["invulnerable"] = max(0, world["invulnerable"] - 1)
    world["was_on_ground"] = player["on_ground"]
    if player["on_ground"]:
        world["ducking"] = buttons & DOWN != 0 and world["mode"] != SMALL
    player["height"] = 24 if world["mode"] != SMALL and not world["ducking"] else 12
    _face_the_way_it_goes(player)

    if not buttons & JUMP:
        world["jump"] = 0
    elif player["on_ground"] and world["may_jump"]:
        world["jump"], player["vy"] = JUMP_TICKS, F(JUMP_TICKS) * LIFT
        player["on_ground"] = False
        hits_ceiling(cells, state, player, player["y"] - F(4) - player["height"])
    elif world["jump"] > 0:
        player["vy"] = F(world["jump"]) * LIFT
        world["jump"] -= 1

    push = RUN_PUSH if buttons & SPEED else WALK_PUSH
    if buttons & LEFT and not world["ducking"]:
        player["vx"], player["facing"] = player["vx"] - push, -1
    if buttons & RIGHT and not world["ducking"]:
        player["vx"], player["facing"] = player["vx"] + push, 1

    armed = world["mode"] == FIRE and world["fireballs"] < MOST_FIREBALLS
    if armed and buttons & SPEED and world["may_shoot"]:
        facing = player["facing"]
        x, y = player["x"] + F(6 * facing), player["y"] - F(20)
        fireball = create(state, t.FIREBALL, x, y, facing)
        fireball["vy"] = 4
        move_body(cells, state, fireball)
    world["may_shoot"] = not buttons & SPEED
    world["may_jump"] = player["on_ground"] and not buttons & JUMP

    if abs(player["vx"]) < 0.5:
        player["vx"] = 0
    player["on_ground"] = False
    slide_across(cells, state, player, player["vx"])
    slide_down(cells, state, player, player["vy"])
    if player["x"] < 0:
        player["x"], player["vx"] = 0, 0
    if player["x"] > exit_x:
        player["x"], player["vx"], world["status"] = exit_x, 0, WON
    player["vx"] *= DRAG
    player["vy"] *= FALL_DRAG
    if not player["on_ground"]:
        player["vy"] += GRAVITY
