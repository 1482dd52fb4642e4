"""The cart and pole of Barto, Sutton and Anderson (1983), with CartPole-v1's numbers."""

import math

STATE = FEATURES = ["x", "speed", "angle", "spin"]
ACTIONS = ["left", "right"]
MAX_STEPS = 500

GRAVITY, FORCE, TICK = 9.8, 10.0, 0.02
POLE_MASS, MASS, HALF_LENGTH = 0.1, 1.1, 0.5
TRACK_HALF, FALLEN = 2.4, math.radians(12)


def reset(rules, state, rng):
    state.x = rng.uniform(-0.05, 0.05)
    state.speed = rng.uniform(-0.05, 0.05)
    state.angle = rng.uniform(-0.05, 0.05)
    state.spin = rng.uniform(-0.05, 0.05)


def observe(rules, state):
    return state.x, state.speed, state.angle, state.spin


def step(rules, state, action, rng):
    cos, sin = math.cos(state.angle), math.sin(state.angle)
    push = ((2 * action - 1) * FORCE + POLE_MASS * HALF_LENGTH * state.spin**2 * sin) / MASS
    turning = (GRAVITY * sin - cos * push) / (HALF_LENGTH * (4 / 3 - POLE_MASS * cos**2 / MASS))
    state.x += TICK * state.speed
    state.speed += TICK * (push - POLE_MASS * HALF_LENGTH * turning * cos / MASS)
    state.angle += TICK * state.spin
    state.spin += TICK * turning
    return 1.0, abs(state.x) > TRACK_HALF or abs(state.angle) > FALLEN


def succeeded(metrics):
    return metrics["length"] >= MAX_STEPS
