"""Sokoban: a puzzle whose levels `check` solves in the fewest moves, or proves impossible.

Try:

    botcade check sokoban.py
    botcade check sokoban.py levels/2-corner.txt --replays solved
    botcade watch sokoban.py --replay solved/2-corner.route.json
    botcade play sokoban.py --level levels/3-cellar.txt

A level has # for a wall, $ for a box, . for a goal, @ for the player, and * or + for a box or the
player on a goal.
"""

import numpy as np

SIDE = 12  # the most rows and columns of a level
CELL = 48  # pixels
WALL, GOAL, BOX, PLAYER = 1, 2, 4, 8
LETTERS = {
    " ": 0, "-": 0, "_": 0, "#": WALL, ".": GOAL, "$": BOX, "*": BOX | GOAL, "@": PLAYER,
    "+": PLAYER | GOAL,
}  # fmt: skip
DOWN, RIGHT = (-1, 1, 0, 0), (0, 0, -1, 1)

ACTIONS = ["up", "down", "left", "right"]
STATE = {
    "boxes": np.zeros((SIDE, SIDE), np.int8),
    "row": int,
    "column": int,
    "loose": int,  # boxes that are not on a goal
    "moves": int,
}
METRICS = ["loose", "moves"]
DEFAULT_LEVEL = "levels"
SIZE = (SIDE * CELL, SIDE * CELL)
FPS = 8
IDLE = None


def read_level(path):
    lines = path.read_text(encoding="utf-8-sig").expandtabs().splitlines()
    rows = [line.rstrip() for line in lines if line.strip() and not line.startswith(";")]
    if not 0 < max(len(rows), *map(len, rows), 0) <= SIDE:
        raise ValueError(f"a level has from 1 to {SIDE} rows and columns; see SIDE")
    level = np.full((SIDE + 2, SIDE + 2), WALL, np.int8)  # what is at -1 or at SIDE is a wall
    for number, row in enumerate(rows):
        if unknown := set(row) - set(LETTERS):
            raise ValueError(f"row {number + 1} has {min(unknown)!r}, which is not in LETTERS")
        level[number, : len(row)] = [LETTERS[letter] for letter in row]
    if np.count_nonzero(level & PLAYER) != 1:
        raise ValueError("a level has one player")
    return level


def reset(rules, state, rng):
    for row in range(SIDE):
        for column in range(SIDE):
            cell = rules.level[row, column]
            state.boxes[row, column] = cell & BOX != 0
            state.loose += cell & (BOX | GOAL) == BOX
            if cell & PLAYER:
                state.row, state.column = row, column


def observe(rules, state):
    return state.boxes.ravel() + 2.0 * (np.arange(SIDE * SIDE) == SIDE * state.row + state.column)


def step(rules, state, action, rng):
    state.moves += 1
    row, column = state.row + DOWN[action], state.column + RIGHT[action]
    if rules.level[row, column] & WALL:
        return 0.0, False
    placed = 0
    if state.boxes[row, column]:
        next_row, next_column = row + DOWN[action], column + RIGHT[action]
        if rules.level[next_row, next_column] & WALL or state.boxes[next_row, next_column]:
            return 0.0, False
        state.boxes[row, column], state.boxes[next_row, next_column] = False, True
        placed += rules.level[next_row, next_column] & GOAL != 0
        placed -= rules.level[row, column] & GOAL != 0
        state.loose -= placed
    state.row, state.column = row, column
    return float(placed), state.loose == 0


def succeeded(metrics):
    return metrics["loose"] == 0


def draw(surface, rules, state):
    import pygame

    surface.fill((40, 44, 60))
    for row, column in np.argwhere(rules.level & WALL == 0):
        cell = pygame.Rect(column * CELL, row * CELL, CELL, CELL)
        is_goal = rules.level[row, column] & GOAL
        pygame.draw.rect(surface, (226, 216, 190), cell)
        if is_goal:
            pygame.draw.circle(surface, (80, 170, 110), cell.center, CELL // 6)
        if state.boxes[row, column]:
            colour = (80, 170, 110) if is_goal else (190, 125, 60)
            pygame.draw.rect(surface, colour, cell.inflate(-6, -6), border_radius=6)
        if (row, column) == (state.row, state.column):
            pygame.draw.circle(surface, (70, 110, 220), cell.center, CELL // 3)
