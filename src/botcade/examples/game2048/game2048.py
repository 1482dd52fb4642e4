"""2048: a board in an array, legal moves and chance. Search plays it far better than a network.

Try:

    botcade play game2048.py
    botcade watch game2048.py --bot search
    botcade eval game2048.py --bot search --bot corner --bot random --episodes 4
"""

import numpy as np

ACTIONS = ["left", "up", "right", "down"]
STATE = {
    "board": np.zeros(16, np.int8),  # row by row; 0, or n for a tile of 2**n
    "score": int,
    "top": int,  # the largest tile
}
METRICS = ["score", "top"]
MAX_STEPS = 20_000
SIZE, FPS = (440, 510), 12
IDLE = None  # The game waits for a key.

# For each move, the board's four lines, each from the side that the tiles slide to.
CELLS = np.arange(16).reshape(4, 4)
LINES = np.array([CELLS, CELLS.T, CELLS[:, ::-1], CELLS.T[:, ::-1]])


def reset(rules, state, rng):
    add_tile(state, rng)
    add_tile(state, rng)


def add_tile(state, rng):
    cell = rng.integers(16)
    while state.board[cell]:
        cell = rng.integers(16)
    state.board[cell] = 1 if rng.random() < 0.9 else 2
    state.top = max(state.top, 1 << state.board[cell])


def legal(rules, state, action):
    """A move must slide a tile into a gap, or onto its like."""
    for line in range(4):
        for place in range(3):
            ahead = state.board[LINES[action, line, place]]
            behind = state.board[LINES[action, line, place + 1]]
            if behind and (ahead == 0 or ahead == behind):
                return True
    return False


def slide(state, action, line):
    """Returns the points for the tiles that merged."""
    points = filled = last = 0  # `last` is the tile that the next may merge with
    for place in range(4):
        cell = LINES[action, line, place]
        tile, state.board[cell] = state.board[cell], 0
        if tile and tile == last:
            state.board[LINES[action, line, filled - 1]] = tile + 1
            state.top = max(state.top, 2 << tile)
            points, last = points + (2 << tile), 0
        elif tile:
            state.board[LINES[action, line, filled]] = tile
            filled, last = filled + 1, tile
    return points


def step(rules, state, action, rng):
    points = 0
    for line in range(4):
        points += slide(state, action, line)
    state.score += points
    add_tile(state, rng)
    return points, first_legal(rules, state) < 0


def observe(rules, state):
    return state.board / 11


def first_legal(rules, state):
    """-1 if the board is stuck."""
    for action in range(4):
        if legal(rules, state, action):
            return action
    return -1


def bot_corner(rules, state):
    """Keeps the tiles in the top left corner for as long as it can."""
    return first_legal(rules, state)


TILES = [
    *("#2b3045", "#dfe7f2", "#c3d6ee", "#7cc4e8", "#4aa3df", "#4a7fe0", "#6a5fe0"),
    *("#9a55d9", "#d052c0", "#ea5586", "#f57d4c", "#f7b731", "#35c48d"),
]


def draw(surface, rules, state):
    import pygame

    def write(text, size, colour, **place):
        words = pygame.font.Font(None, size).render(text, True, colour)
        surface.blit(words, words.get_rect(**place))

    surface.fill("#171a26")
    write(f"{state.score:,}", 56, "white", midright=(426, 44))
    for cell, tile in enumerate(state.board):
        square = pygame.Rect(12 + 107 * (cell % 4), 82 + 107 * (cell // 4), 95, 95)
        pygame.draw.rect(surface, TILES[min(tile, len(TILES) - 1)], square, border_radius=12)
        if tile:
            size = 62 if tile < 7 else 52 if tile < 10 else 42
            write(str(1 << tile), size, "#2b3045" if tile < 4 else "white", center=square.center)
