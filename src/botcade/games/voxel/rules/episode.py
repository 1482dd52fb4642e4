"""Starting an episode, and stepping it."""

import math
from typing import Any

import numpy as np

from botcade.core import rng
from botcade.core.jit import inline, template
from botcade.core.types import Array, Kernel
from botcade.games.voxel.rules import layout as at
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
)

CONTACT = 1.5
DAMAGE, HIT_TICKS = 2.0, 3 * TICKS_A_SECOND // 2
REWARD_A_BLOCK, REWARD_A_HIT = 0.1, 1.0  # following: for getting nearer, and for a hit
REWARD_A_TICK, REWARD_IF_CAUGHT = 1.0 / TICKS_A_SECOND, -1.0  # fleeing
_START_TRIES = 400


@inline
def _mob_start(rules: Rules, state: Array) -> int:
    """A random start at the wanted distance or, failing that, the nearest to it that was tried."""
    best, least = 0, math.inf
    for _ in range(_START_TRIES):
        pick = draw(state, len(rules.mob_starts))
        east, south = (
            rules.mob_starts[pick, 0] - state[at.X],
            rules.mob_starts[pick, 2] - state[at.Z],
        )
        miss = abs(math.sqrt(east * east + south * south) / rules.distance - 0.75)
        if miss < least:
            best, least = pick, miss
        if miss <= 0.25:
            break
    return best


@inline
def reset(rules: Rules, state: Array, seed: np.uint64) -> None:
    state[at.SEED] = rng.derive(seed, 0) >> np.uint64(11)  # as many bits as a float holds
    state[at.MODE], state[at.HEARTS], state[at.HELD] = rules.mode, FULL_HEALTH, BRICK
    start = rules.player_starts[draw(state, len(rules.player_starts))]
    for axis in range(3):
        state[at.FROM_X + axis] = state[at.TO_X + axis] = start[axis]
    state[at.X], state[at.Y], state[at.Z] = start[0] + 0.5, start[1], start[2] + 0.5
    for _ in range(rules.mobs):
        cell = rules.mob_starts[_mob_start(rules, state)]
        add_mob(state, cell[0], cell[1], cell[2])
    first = mob_at(0)
    state[at.YAW] = math.atan2(
        state[first + at.MOB_X] - start[0], start[2] - state[first + at.MOB_Z]
    )
    if not rules.first_mob:
        state[at.YAW] = math.radians(draw(state, 360))


@inline
def _meet(rules: Rules, state: Array, mob: int, may_hit: bool) -> float:
    """Let a mob and the player act on each other. Returns the mob's reward."""
    nearer = state[mob + at.DISTANCE]
    state[mob + at.DISTANCE] = distance_to_player(state, mob)
    nearer -= state[mob + at.DISTANCE]
    touching = state[mob + at.DISTANCE] <= CONTACT
    if touching and state[at.CONTACT_AT] == 0:
        state[at.CONTACT_AT] = state[at.TICK]
    if state[at.MODE] == FLEEING:
        state[mob + at.CAUGHT] = (
            touching and not rules.first_mob
        )  # a person's mobs stay in the game
        return REWARD_IF_CAUGHT if touching else REWARD_A_TICK
    hits = touching and may_hit and state[at.MODE] == FOLLOWING
    if hits and state[at.TICK] >= state[at.SAFE_UNTIL]:
        state[at.HEARTS] -= DAMAGE
        state[at.HURT_AT], state[at.SAFE_UNTIL] = state[at.TICK], state[at.TICK] + HIT_TICKS
    return REWARD_A_BLOCK * nearer + REWARD_A_HIT * hits


@template(inline)
def stepper(move_player: Kernel) -> Kernel:
    """The game's step, for a player who is moved by this."""

    def step(
        rules: Rules, state: Array, scratch: Any, actions: Array, rewards: Array, alive: Array
    ) -> bool:
        for player in range(len(rewards)):
            rewards[player], alive[player] = 0.0, player < rules.first_mob
        for _ in range(rules.ticks_per_step):
            mobs_move = int(state[at.TICK]) % MOVE_TICKS == 0
            state[at.TICK] += 1
            move_player(rules, state, scratch, actions[0])
            may_hit, free = state[at.TICK] >= state[at.SAFE_UNTIL], 0
            for index in range(int(state[at.MOBS])):
                mob, player = mob_at(index), index + rules.first_mob
                if not state[mob + at.CAUGHT]:
                    if mobs_move:
                        move_mob(rules, state, mob, int(actions[player, 0]))
                    rewards[player] += _meet(rules, state, mob, may_hit)
                    alive[player] = not state[mob + at.CAUGHT]
                    free += alive[player]
            if state[at.HEARTS] <= 0 or free == 0:
                state[at.HEARTS] = max(state[at.HEARTS], 0.0)
                return True
        return False

    return step
