"""A racing car that feels its way with rays, on a track that is read from a picture.

Paint a track of your own: a dark road on a light ground, a red line right across it, and a blue
dot on the road just past the line, where the car starts.

Try:

    botcade train racing.py --watch
    botcade watch racing.py --bot runs/racing-1 --count 20
    botcade eval racing.py --bot runs/racing-1 --level my_track.png
    botcade play racing.py
"""

import math
from collections import deque
from types import SimpleNamespace

import numpy as np
from PIL import Image
from scipy.ndimage import distance_transform_edt

from botcade import Actions

SIZE, FPS = (800, 480), 40
RAYS = np.radians([-90, -45, -15, 0, 15, 45, 90])
REACH, RADIUS = 200, 6  # of a ray and of the car, in pixels
PATIENCE = 60  # steps without getting further

ACTIONS = Actions.continuous(steer=(-1, 1), throttle=(-1, 1))
KEYS = {"steer": ("left", "right"), "throttle": ("down", "up")}
SETTINGS = {"top_speed": 9.0, "power": 0.15, "brakes": 0.3, "grip": 0.4}
STATE = {
    **{"x": float, "y": float, "heading": float, "speed": float},
    **{"laps": float, "furthest": float, "stalled": int, "crashed": bool},
}
FEATURES = [*(f"ray {angle:+.0f}°" for angle in np.degrees(RAYS)), "speed"]
METRICS = ["laps", "crashed"]
DEFAULT_LEVEL = "track.png"
MAX_STEPS = 1200
GENERATIONS = 60
NEAT = {"pop_size": 150}  # A whole generation on the track is the thing to watch.
LAYOUT = "overlay"


def read_level(path):
    """For each pixel [x, y]: how far off the verge is, and how far round the lap it lies."""
    picture = Image.open(path).convert("RGBA").resize(SIZE, Image.Resampling.NEAREST)
    red, green, blue, alpha = np.asarray(picture, int).T
    line, dot = red > np.maximum(green, blue) + 80, blue > np.maximum(red, green) + 50
    road = ((red + green + blue < 3 * 128) & (alpha > 127)) | line | dot
    road[[0, -1], :] = road[:, [0, -1]] = False
    if not (line.any() and dot.any()):
        raise ValueError("a track needs a red line across the road, and a blue dot just past it")
    start = np.argwhere(dot).mean(axis=0)
    crossing = np.argwhere(line)
    away = start - crossing[np.hypot(*(crossing - start).T).argmin()]
    progress = steps_from(tuple(start.astype(int).tolist()), road & ~line)
    progress[line] = progress.max()
    return SimpleNamespace(
        clearance=distance_transform_edt(road).clip(0, 255).astype(np.uint8),
        progress=progress,
        lap=progress.max(),
        line=line,
        start=start,
        heading=math.atan2(away[1], away[0]),
    )


def steps_from(start, road):
    steps, unseen, queue = np.zeros(road.shape, np.int32), road.tolist(), deque([(*start, 0)])
    while queue:
        x, y, steps[x, y] = _, _, count = queue.popleft()
        for i, j in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if unseen[i][j]:
                unseen[i][j] = False
                queue.append((i, j, count + 1))
    return steps


def reset(rules, state, rng):
    state.x, state.y = rules.level.start[0], rules.level.start[1]
    state.heading = rules.level.heading + rng.uniform(-0.2, 0.2)


def ray(rules, state, angle):
    """The distance to the verge. It is safe to jump ahead by the clearance, so this is quick."""
    dx, dy, length = math.cos(state.heading + angle), math.sin(state.heading + angle), 0.0
    while length < REACH:
        clearance = rules.level.clearance[int(state.x + dx * length), int(state.y + dy * length)]
        if clearance <= 1:
            return length
        length += clearance - 0.5
    return float(REACH)


def observe(rules, state):
    senses = np.empty(len(RAYS) + 1)
    for index in range(len(RAYS)):
        senses[index] = 2 * ray(rules, state, RAYS[index]) / REACH
    senses[-1] = state.speed / rules.top_speed
    return senses


def step(rules, state, action, rng):
    steer, throttle, track = action[0], action[1], rules.level
    state.speed += throttle * (rules.power if throttle > 0 else rules.brakes)
    state.speed = min(max(state.speed, 0.0), rules.top_speed)
    # The wheels limit a slow car's turn and the tyres a fast one's, so it must brake for bends.
    state.heading += steer * min(state.speed / 22, rules.grip / max(state.speed, 1.0))
    before = track.progress[int(state.x), int(state.y)]
    state.x = min(max(state.x + state.speed * math.cos(state.heading), 0), SIZE[0] - 1)
    state.y = min(max(state.y + state.speed * math.sin(state.heading), 0), SIZE[1] - 1)
    if track.clearance[int(state.x), int(state.y)] < RADIUS:
        state.crashed = True
        return 0.0, True
    gain = (track.progress[int(state.x), int(state.y)] - before) / track.lap
    gain -= round(gain)  # over the line
    state.laps += gain
    state.stalled = 0 if state.laps > state.furthest else state.stalled + 1
    state.furthest = max(state.furthest, state.laps)
    return gain, state.stalled > PATIENCE


def bot_careful(rules, state):
    """Steers to the side with more room, and slows down when the verge ahead is near."""
    left, right = ray(rules, state, -0.7), ray(rules, state, 0.7)
    return 3 * (right - left) / (right + left + 1), 2 + ray(rules, state, 0.0) / 50 - state.speed


def draw(surface, rules, state):
    from racing_art import draw_race

    rays = [] if state.crashed else [(angle, ray(rules, state, angle)) for angle in RAYS]
    draw_race(surface, rules.level, state, rays)
