"""Snake in ordinary Python: a class, a list and `random`. With no STATE, nothing is compiled."""

import random

SIDE = 12  # cells
PATIENCE = 200  # steps without an apple
WAYS = [(1, 0), (0, 1), (-1, 0), (0, -1)]  # clockwise from east

ACTIONS = ["left", "straight", "right"]
FEATURES = [
    *("wall left", "wall ahead", "wall right"),
    *("room left", "room ahead", "room right"),
    *("apple ahead", "apple right"),
]
METRICS = ["apples"]
MAX_STEPS = 5000
SIZE, FPS = (480, 524), 10
IDLE = "straight"


class Snake:
    def __init__(self):
        self.cells = [(x, SIDE // 2) for x in (4, 3, 2)]  # from the head
        self.taken = set(self.cells)
        self.way = 0

    def room(self, turn):
        """How many free cells lie in a line from the head."""
        (x, y), (dx, dy), count = self.cells[0], WAYS[(self.way + turn) % 4], 0
        while True:
            x, y = x + dx, y + dy
            if not (0 <= x < SIDE and 0 <= y < SIDE) or (x, y) in self.taken:
                return count
            count += 1

    def towards(self, cell, turn):
        (x, y), (dx, dy) = self.cells[0], WAYS[(self.way + turn) % 4]
        along = dx * (cell[0] - x) + dy * (cell[1] - y)
        return (along > 0) - (along < 0)

    def move(self, apple):
        """Returns whether it has crashed."""
        (x, y), (dx, dy) = self.cells[0], WAYS[self.way]
        head = x + dx, y + dy
        if not (0 <= head[0] < SIDE and 0 <= head[1] < SIDE) or head in self.taken:
            return True
        self.cells.insert(0, head)
        self.taken.add(head)
        if head != apple:
            self.taken.remove(self.cells.pop())
        return False


def free_cell(snake):
    while (cell := (random.randrange(SIDE), random.randrange(SIDE))) in snake.taken:
        pass
    return cell


def reset(rules, state, rng):
    state.snake = Snake()
    state.apple, state.apples, state.hunger = free_cell(state.snake), 0, 0


def observe(rules, state):
    snake = state.snake
    left, ahead, right = snake.room(-1), snake.room(0), snake.room(1)
    return (
        *(left == 0, ahead == 0, right == 0),
        *(left / SIDE, ahead / SIDE, right / SIDE),
        *(snake.towards(state.apple, 0), snake.towards(state.apple, 1)),
    )


def step(rules, state, action, rng):
    snake = state.snake
    snake.way = (snake.way + action - 1) % 4
    state.hunger += 1
    if state.hunger > PATIENCE or snake.move(state.apple):
        return 0, True
    if snake.cells[0] != state.apple:
        return 0, False
    state.apples, state.hunger = state.apples + 1, 0
    full = len(snake.cells) == SIDE * SIDE
    if not full:
        state.apple = free_cell(snake)
    return 1, full


def bot_greedy(rules, state):
    """Heads for the apple, unless the next cell is taken."""
    snake = state.snake
    turns = [turn for turn in (-1, 0, 1) if snake.room(turn)]
    return 1 + max(turns, key=lambda turn: snake.towards(state.apple, turn), default=0)


def draw(surface, rules, state):
    from snake_art import draw_snake

    snake = state.snake
    draw_snake(surface, SIDE, snake.cells, WAYS[snake.way], state.apple, state.apples)
