"""Balance two poles on a cart (Wieland, 1991).

botcade train examples/poles.py
botcade train examples/poles.py --observation positions --config examples/recurrent.cfg
"""

import math

from botcade import Actions

FEATURES = ["x", "speed", "long", "long_spin", "short", "short_spin"]
STATE = dict.fromkeys([*FEATURES, "steps", "recent_wobble", "calm"], 0) | {"wobble": 100}
ACTIONS = Actions.continuous(force=(-10, 10))
SETTINGS = {"first_angle": 1.0, "jitter": 0.0, "damping": False}  # angles in degrees
MAX_STEPS = 100_000

GRAVITY = -9.8
CART_MASS, LONG_MASS, SHORT_MASS = 1.0, 0.1, 0.01  # kg
LONG_HALF, SHORT_HALF = 0.5, 0.05  # half lengths, m
HINGE_FRICTION = 0.000002
TRACK_HALF, FALLEN = 2.4, math.radians(36)
TICK = 0.01  # seconds; a step is two of them


def reset(rules, state, rng):
    state.long = math.radians(rules.first_angle + rng.uniform(-rules.jitter, rules.jitter))


def observe(rules, state):
    x, long, short = observe_positions(rules, state)
    return x, state.speed / 2, long, state.long_spin / 2, short, state.short_spin / 2


def observe_positions(rules, state):
    return state.x / TRACK_HALF, state.long / FALLEN, state.short / FALLEN


def step(rules, state, force, rng):
    now = (state.x, state.speed, state.long, state.long_spin, state.short, state.short_spin)
    now = runge_kutta(runge_kutta(now, force), force)
    state.x, state.speed, state.long, state.long_spin, state.short, state.short_spin = now
    fallen = abs(state.x) > TRACK_HALF or max(abs(state.long), abs(state.short)) > FALLEN
    return damping_reward(state) if rules.damping else 1.0, fallen


def damping_reward(state):
    """Adds up to Gruau's fitness, which favours having been still for the last 100 steps."""
    wobble = abs(state.x) + abs(state.speed) + abs(state.long) + abs(state.long_spin)
    oldest = int(state.steps) % 100
    state.recent_wobble += wobble - state.wobble[oldest]
    state.wobble[oldest] = wobble
    state.steps += 1
    before = state.calm
    state.calm = 0.75 / max(state.recent_wobble, 1e-9) if state.steps >= 100 else 0.0
    return 0.1 / 1000 + 0.9 * (state.calm - before)


def succeeded(metrics):
    return metrics["length"] >= MAX_STEPS


def pole(angle, spin, mass, half):
    """The force and the mass that a pole adds to the cart's, and what else turns the pole."""
    cos, sin = math.cos(angle), math.sin(angle)
    turning = HINGE_FRICTION * spin / (mass * half) + GRAVITY * sin
    force = mass * (half * spin * spin * sin + 0.75 * cos * turning)
    return force, mass * (1 - 0.75 * cos * cos), cos, turning


def rates(now, force):
    _, speed, long, long_spin, short, short_spin = now
    force_1, mass_1, cos_1, turning_1 = pole(long, long_spin, LONG_MASS, LONG_HALF)
    force_2, mass_2, cos_2, turning_2 = pole(short, short_spin, SHORT_MASS, SHORT_HALF)
    push = (force + force_1 + force_2) / (CART_MASS + mass_1 + mass_2)
    long_push = -0.75 * (push * cos_1 + turning_1) / LONG_HALF
    short_push = -0.75 * (push * cos_2 + turning_2) / SHORT_HALF
    return speed, push, long_spin, long_push, short_spin, short_push


def moved(now, rate, time):
    a, b, c, d, e, f = now
    u, v, w, x, y, z = rate
    return a + u * time, b + v * time, c + w * time, d + x * time, e + y * time, f + z * time


def runge_kutta(now, force):
    first = rates(now, force)
    second = rates(moved(now, first, TICK / 2), force)
    third = rates(moved(now, second, TICK / 2), force)
    fourth = rates(moved(now, third, TICK), force)
    now = moved(moved(now, first, TICK / 6), second, TICK / 3)
    return moved(moved(now, third, TICK / 3), fourth, TICK / 6)


def draw(surface, rules, state):
    import pygame

    scale, (width, height) = 120, surface.get_size()
    x, y = width / 2 + state.x * scale, 0.72 * height
    surface.fill((228, 238, 248))
    pygame.draw.line(surface, (90, 98, 116), (32, y + 24), (width - 32, y + 24), 4)
    pygame.draw.rect(surface, (42, 127, 212), (x - 36, y, 72, 22), border_radius=5)
    for foot, angle, length in ((x - 14, state.long, 1.0), (x + 18, state.short, 0.1)):
        tip = (
            foot + 1.6 * scale * length * math.sin(angle),
            y - 1.6 * scale * length * math.cos(angle),
        )
        pygame.draw.line(surface, (232, 116, 59), (foot, y), tip, 6)
