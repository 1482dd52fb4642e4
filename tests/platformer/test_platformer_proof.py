"""The bound on where the player can be: it must hold, and be tight enough to prove things."""

import numpy as np
import pytest

import botcade
from botcade.games.platformer import reach, search
from botcade.games.platformer.generator import generate
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.state import DOWN, JUMP, RIGHT, SPEED

from support import outside_data

pytestmark = pytest.mark.filterwarnings("ignore:.*the start has no floor")


def chasm(width, **extras):
    """A pit from column 20; `extras` put characters at (columns, row)."""
    grid = np.full((16, width + 30), "-")
    grid[14:, :20] = grid[14:, 20 + width :] = "X"
    grid[13, 1] = "M"
    for character, (columns, row) in extras.items():
        grid[row, columns] = {"power": "?", "roof": "#"}.get(character, character)
    return ["".join(row) for row in grid]


def verdict_of(rows, **settings):
    return botcade.check("platformer", rows, trials=0, nodes=300_000, **settings).verdict


def test_enemies_that_fall_out_before_the_player_comes_are_no_stepping_stones():
    assert verdict_of(chasm(16, g=(slice(21, 35), 13))) == "unwinnable"
    assert verdict_of(chasm(16, g=(slice(21, 35), 9))) == "winnable"


def test_a_cannon_gives_one_bounce_beyond_its_sight():
    assert verdict_of(chasm(60, B=(3, 13))) == "unwinnable"
    assert verdict_of(chasm(14, B=(15, 13))) == "winnable"


def test_a_low_roof_shortens_a_jump():
    assert verdict_of(chasm(9, roof=(slice(0, 39), 11))) == "unwinnable"
    assert verdict_of(chasm(9, roof=(slice(0, 39), 7))) == "winnable"


def test_a_power_up_counts_only_within_reach():
    room = ["-" * 10] * 3 + ["SSSS------", "S--S--?---", "S--S------", "SM-S----F-", "X" * 10]
    assert verdict_of(room) == "unwinnable"
    assert verdict_of(room, mode=1) == "winnable"


def test_the_player_cannot_drop_through_a_platform():
    rows = ["-" * 9] * 3 + ["##-------", "-#-------", "M#-----F-", "%--------", "-" * 9, "X" * 9]
    assert verdict_of(rows) == "unwinnable"


def test_a_tall_player_that_stands_up_under_a_ceiling_stays_within_the_bound():
    rows = ["-" * 60] * 6 + ["#" * 20 + "-" * 40, "-M" + "-" * 58, "X" * 20 + "-" * 40]
    rules = t.make_rules(rows, 1, 0)
    buttons = np.array([0, 0] + [JUMP] * 20, np.uint8)
    trail, _ = search.follow(rules, search.first_state(rules), buttons)
    assert trail[:, 1].min() < 6 * t.TILE and is_within(reach.blocked(rules), trail)


def is_within(bound, trail):
    columns, rows = (trail // t.TILE).astype(int).T
    inside = (rows >= 0) & (rows < bound.reached.shape[1])
    return bound.reached[columns[inside], rows[inside]].all()


def test_most_levels_that_no_search_wins_are_proved():
    paths = sorted(outside_data("platformer-undecided").glob("*.txt"))
    games = [botcade.make_game("platformer", level=path) for path in paths]
    assert len(games) == 57 and sum(reach.blocked(game.rules) is None for game in games) <= 9


def random_level(chance):
    """A small level, crowded with everything that could help the player past an obstacle."""
    height, width = chance.integers(5, 15), chance.integers(10, 30)
    palette = chance.choice(list("XXX##SS%%?Q12oggkrGKyBT"), chance.integers(1, 7))
    grid = np.full((height, width), "-")
    scattered = chance.random(grid.shape) < chance.choice([0.03, 0.1, 0.3])
    grid[scattered] = chance.choice(palette, scattered.sum())
    grid[-1], at = "X", chance.integers(3, width - 2)
    if chance.random() < 0.6:
        grid[-chance.integers(5, 11) :, at] = "#"
    else:
        grid[chance.integers(0, height) :, at : at + chance.integers(9, 18)] = "-"
    grid[-2, 0] = "M"
    return ["".join(row) for row in grid]


def test_no_win_is_found_and_no_step_is_taken_beyond_a_bound():
    chance, refuted = np.random.default_rng(0), 0
    for _ in range(1200):
        rules = t.make_rules(random_level(chance), int(chance.choice([0, 0, 1, 2])), 0)
        if bound := reach.blocked(rules):
            refuted += 1
            route = search.search(rules, search.first_state(rules), 30_000)
            assert not route.arrives and route.furthest // t.TILE <= bound.column
            presses = chance.integers(0, 32, 200, np.uint8).repeat(5)
            for buttons in (route.buttons, presses, presses & (JUMP | DOWN) | RIGHT | SPEED):
                trail, _ = search.follow(rules, search.first_state(rules), buttons)
                assert is_within(bound, trail)
    assert refuted > 60


def test_no_generated_level_is_refuted():
    assert not any(reach.blocked(t.make_rules(generate(n, "hard"), 0, 0)) for n in range(40))
