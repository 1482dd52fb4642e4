"""Starting an episode, and stepping it."""

import math
from typing import Any

import numpy as np

from botcade.core import rng
from botcade.core.jit import inline, template
from botcade.core.types import Array, Kernel, Record
from botcade.games.voxel.rules.angles import DEGREE, bearing
from botcade.games.voxel.rules.mobs import add_mob, distance_to_player, move_mob
from botcade.games.voxel.rules.state import (
    BRICK,
    FLEEING,
    FOLLOWING,
    FULL_HEALTH,
    MOVE_TICKS,
    TICKS_A_SECOND,
    Rules,
    draw,
    mob_at,
    put,
    world_of,
)

CONTACT = 1.5
DAMAGE, HIT_TICKS = 2.0, 3 * TICKS_A_SECOND // 2
REWARD_A_BLOCK, REWARD_A_HIT = 0.1, 1.0  # following: for getting nearer, and for a hit
REWARD_A_TICK, REWARD_IF_CAUGHT = 1.0 / TICKS_A_SECOND, -1.0  # fleeing
_START_TRIES = 400


@inline
def _mob_start(rules: Rules, world: Record) -> int:
    """A random start at the wanted distance or, failing that, the nearest to it that was tried."""
    best, least = 0, math.inf
    for _ in range(_START_TRIES):
        pick = draw(world, len(rules.mob_starts))
        x, _, z = rules.mob_starts[pick]
        east, south = x - world["feet"][0], z - world["feet"][2]
        miss = abs(math.sqrt(east * east + south * south) / rules.distance - 0.75)
        if miss < least:
            best, least = pick, miss
        if miss <= 0.25:
            break
    return best


@inline
def reset(rules: Rules, state: Array, seed: np.uint64) -> None:
    world = world_of(state)
    world["seed"] = rng.derive(seed, 0) >> np.uint64(11)  # saved replays need just these bits
    world["mode"], world["hearts"], world["held"] = rules.mode, FULL_HEALTH, BRICK
    x, y, z = rules.player_starts[draw(world, len(rules.player_starts))]
    put(world["left"], (x, y, z))
    put(world["bound"], (x, y, z))
    put(world["feet"], (x + 0.5, float(y), z + 0.5))
    for _ in range(rules.mobs):
        add_mob(state, rules.mob_starts[_mob_start(rules, world)])
    mob = mob_at(state, 0)["cell"]
    world["yaw"] = bearing(mob[0] - x, z - mob[2]) if rules.first_mob else draw(world, 360) * DEGREE


@inline
def _meet(rules: Rules, world: Record, mob: Record, may_hit: bool) -> float:
    """Let a mob and the player act on each other. Returns the mob's reward."""
    distance = distance_to_player(world, mob)
    nearer, touching = mob["distance"] - distance, distance <= CONTACT
    mob["distance"] = distance
    if touching and world["contact_at"] == 0:
        world["contact_at"] = world["tick"]
    if world["mode"] == FLEEING:
        mob["caught"] = touching and not rules.first_mob  # a person's mobs stay in the game
        return REWARD_IF_CAUGHT if touching else REWARD_A_TICK
    hits = touching and may_hit and world["mode"] == FOLLOWING
    if hits and world["tick"] >= world["safe_until"]:
        world["hearts"] -= DAMAGE
        world["hurt_at"], world["safe_until"] = world["tick"], world["tick"] + HIT_TICKS
    return REWARD_A_BLOCK * nearer + REWARD_A_HIT * hits


@template(inline)
def stepper(move_player: Kernel) -> Kernel:
    """The game's step, for a player who is moved by this."""

    def step(
        rules: Rules, state: Array, scratch: Any, actions: Array, rewards: Array, alive: Array
    ) -> bool:
        world = world_of(state)
        for player in range(len(rewards)):
            rewards[player], alive[player] = 0.0, player < rules.first_mob
        for _ in range(rules.ticks_per_step):
            mobs_move = world["tick"] % MOVE_TICKS == 0
            world["tick"] += 1
            move_player(rules, state, scratch, actions[0])
            may_hit, free = world["tick"] >= world["safe_until"], 0
            for index in range(world["mobs"]):
                mob, player = mob_at(state, index), index + rules.first_mob
                if not mob["caught"]:
                    if mobs_move:
                        move_mob(rules, state, mob, int(actions[player, 0]))
                    rewards[player] += _meet(rules, world, mob, may_hit)
                    alive[player] = not mob["caught"]
                    free += alive[player]
            if world["hearts"] <= 0 or free == 0:
                world["hearts"] = max(world["hearts"], 0.0)
                return True
        return False

    return step
