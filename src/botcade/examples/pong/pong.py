"""Pong: two players at once, with a reward only for the point.

Try:

    botcade train pong.py --out champion
    botcade eval pong.py --bot champion --against follower
    botcade play pong.py --against champion
"""

PLAYERS = 2
ACTIONS = ["up", "stay", "down"]
# The court runs from -1 to 1 both ways. Player 0 is on the left, and y grows downwards.
STATE = {"x": float, "y": float, "vx": float, "vy": float, "paddles": (2,), "hits": int}
SETTINGS = {"paddle_speed": 0.04, "reach": 0.2, "serve_speed": 0.04, "speed_up": 1.03}
FEATURES = ["ball x", "ball above", "ball vx", "ball vy", "own paddle", "other paddle"]
METRICS = ["hits"]
MAX_STEPS = 2000
SIZE = (640, 480)
FPS = 30


def reset(rules, state, rng):
    state.vx = rules.serve_speed * rng.choice((-1, 1))
    state.vy = rules.serve_speed * rng.uniform(-1, 1)


def observe(rules, state, player):
    """Mirrored, so that each player sees itself on the left and one network plays both sides."""
    side, own, other = 1 - 2 * player, state.paddles[player], state.paddles[1 - player]
    return side * state.x, own - state.y, 15 * side * state.vx, 15 * state.vy, own, other


def step(rules, state, action, rng):
    for player in range(2):
        moved = state.paddles[player] + (action[player] - 1) * rules.paddle_speed
        state.paddles[player] = min(max(moved, -1.0), 1.0)
    state.x += state.vx
    state.y += state.vy
    if abs(state.y) > 1 and state.y * state.vy > 0:
        state.vy = -state.vy
    if abs(state.x) > 1 and state.x * state.vx > 0:
        player = 0 if state.x < 0 else 1
        offset = state.y - state.paddles[player]
        if abs(offset) > rules.reach:
            return ((-1, 1) if player == 0 else (1, -1)), True
        state.vx *= -rules.speed_up
        state.vy += 0.2 * offset + rng.uniform(-0.01, 0.01)  # The paddle's ends angle the ball.
        state.hits += 1
    return (0, 0), False


def bot_follower(rules, state, player):
    """Moves towards the height of the ball."""
    gap = state.y - state.paddles[player]
    if abs(gap) < rules.paddle_speed / 2:
        return 1
    return 2 if gap > 0 else 0


def draw(surface, rules, state):
    import pygame

    def pixel(x, y):
        return SIZE[0] * (0.5 + 0.46 * x), SIZE[1] * (0.5 + 0.45 * y)

    surface.fill((16, 20, 36))
    for y in range(0, SIZE[1], 24):
        pygame.draw.rect(surface, (60, 66, 92), (SIZE[0] // 2 - 2, y + 6, 4, 12))
    for player, colour in enumerate([(230, 70, 60), (250, 205, 60)]):
        x, y = 1.04 * (2 * player - 1), state.paddles[player]
        pygame.draw.line(surface, colour, pixel(x, y - rules.reach), pixel(x, y + rules.reach), 10)
    pygame.draw.aacircle(surface, "white", pixel(state.x, state.y), 7)
