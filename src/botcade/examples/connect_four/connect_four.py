"""Connect Four: two players by turns, with legal moves and a board to click on.

Try:

    botcade play connect_four.py
    botcade eval connect_four.py --bot search:100 --bot search:1000 --bot careful --bot random
    botcade train connect_four.py
"""

import numpy as np

ROWS, COLUMNS = 6, 7
CELL = 80  # pixels

PLAYERS = 2
ACTIONS = [f"column {number}" for number in range(1, COLUMNS + 1)]
STATE = {
    "board": np.zeros((ROWS, COLUMNS), np.int8),  # row 0 is the lowest; 0, or 1 + a disc's player
    "heights": np.zeros(COLUMNS, np.int8),
    "discs": int,
}
MAX_STEPS = ROWS * COLUMNS
SIZE = (COLUMNS * CELL, (ROWS + 1) * CELL)
FPS = 3
COLOURS = [(16, 20, 36), (230, 70, 60), (250, 205, 60)]


def reset(rules, state, rng):
    pass


def turn(rules, state):
    return state.discs % 2


def legal(rules, state, action):
    return state.heights[action] < ROWS


def run(board, row, column, up, right, disc):
    """How many of these discs follow a cell in one direction."""
    for count in range(3):
        row, column = row + up, column + right
        if not (0 <= row < ROWS and 0 <= column < COLUMNS and board[row, column] == disc):
            return count
    return 3


def is_line(board, row, column, up, right, disc):
    ahead = run(board, row, column, up, right, disc)
    return ahead + run(board, row, column, -up, -right, disc) >= 3


def wins(board, row, column, player):
    """Whether a player's disc in this cell would make four in a line."""
    disc = 1 + player
    return (
        run(board, row, column, -1, 0, disc) == 3
        or is_line(board, row, column, 0, 1, disc)
        or is_line(board, row, column, 1, 1, disc)
        or is_line(board, row, column, 1, -1, disc)
    )


def step(rules, state, action, rng):
    player, row = turn(rules, state), state.heights[action]
    state.board[row, action] = 1 + player
    state.heights[action] += 1
    state.discs += 1
    if wins(state.board, row, action, player):
        return ((1, -1) if player == 0 else (-1, 1)), True
    return (0, 0), state.discs == ROWS * COLUMNS


def observe(rules, state, player):
    """Each cell as this player sees it: 1 for its own disc, and -1 for the other's."""
    cells = np.zeros(ROWS * COLUMNS)
    for column in range(COLUMNS):
        for row in range(state.heights[column]):
            cells[row * COLUMNS + column] = 1 if state.board[row, column] == 1 + player else -1
    return cells


def bot_careful(rules, state, rng, player):
    """Wins if it can, blocks if it must, and otherwise plays at random."""
    for side in (player, 1 - player):
        for column in range(COLUMNS):
            if legal(rules, state, column) and wins(
                state.board, state.heights[column], column, side
            ):
                return column
    column = rng.integers(0, COLUMNS)
    while not legal(rules, state, column):
        column = rng.integers(0, COLUMNS)
    return column


def click(rules, state, x, y):
    return min(x // CELL, COLUMNS - 1)


def draw(surface, rules, state):
    import pygame

    surface.fill(COLOURS[0])
    pygame.draw.rect(surface, (40, 80, 190), (0, CELL, COLUMNS * CELL, ROWS * CELL), 0, 16)
    for (row, column), disc in np.ndenumerate(state.board):
        centre = (column + 0.5) * CELL, (ROWS - row + 0.5) * CELL
        pygame.draw.aacircle(surface, COLOURS[disc], centre, 0.4 * CELL)
