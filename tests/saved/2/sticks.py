"""The game of the two-player samples. Their fingerprints are of these rules."""

PLAYERS = 2
ACTIONS = ["one", "two", "three"]


def reset(rules, state, rng):
    state.sticks, state.mover = rng.integers(5, 13), 0


def turn(rules, state):
    return state.mover


def legal(rules, state, action):
    return action < state.sticks


def observe(rules, state, player):
    return [state.sticks % 4 == rest for rest in range(4)]


def step(rules, state, action, rng):
    state.sticks -= action + 1
    won, state.mover = state.sticks == 0, 1 - state.mover
    return (won * state.mover, won * (1 - state.mover)), won
