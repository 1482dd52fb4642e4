"""The bound that proves a level unwinnable covers all that any play reaches, at any physics."""

import numpy as np

import botcade
from botcade.core.bot import PUPPET
from botcade.core.errors import InputError
from botcade.games.tilemap.bound import Bound
from botcade.games.tilemap.exploring import Explorer, Survey
from botcade.games.tilemap.rules import bodies

RANGES = {
    "fall_gravity": (300, 2500), "max_fall": (60, 600), "acceleration": (100, 2000),
    "deceleration": (0, 2000), "air_control": (0, 2), "jump_cut": (0, 1), "coyote_time": (0, 0.3),
    "air_jump_speed": (100, 400), "dash_speed": (50, 500), "dash_time": (0.02, 0.3),
    "wall_jump_push": (0, 300), "wall_jump_lock": (0, 0.3), "climb_speed": (20, 300),
    "spring_speed": (50, 500), "width": (3, 24), "height": (3, 30),
}  # fmt: skip


def random_game(random, legend):
    cells = random.choice(list(".#=^HskDo"), (14, 22), p=[0.86, 0.07, 0.02] + [0.05 / 6] * 6)
    cells[np.arange(14)[:, None] >= random.integers(5, 16, 11).repeat(2)] = "#"
    column = random.integers(22)
    cells[(cells[:, column] != "#").nonzero()[0][-1], column] = "P"
    settings = {
        name: random.uniform(*span) for name, span in RANGES.items() if random.random() < 0.4
    }
    settings |= {
        name: bool(random.random() < 0.2) for name in ("wall_jump", "drop_through", "keep_keys")
    }
    return botcade.make_game(
        "tilemap", level=list(map("".join, cells)), legend=legend, set=settings,
        fps=int(random.choice([12, 30, 60])), air_jumps=int(random.choice([0, 0, 0, 1, 2])),
        gravity=random.uniform(500, 2000), jump_height=random.uniform(5, 50),
        run_speed=random.uniform(30, 200),
    )  # fmt: skip


def places_outside_the_bound(seed, legend, nodes=10_000):
    """Of random play with any buttons, and of the explorer. Also the share of cells left out."""
    random = np.random.default_rng(seed)
    try:
        game = random_game(random, legend)
    except InputError:  # The body does not fit at the start.
        return [], 0
    batch, explorer = game.start(PUPPET, range(16)), Explorer(game, nodes, 0)
    bound, places = Bound(game.rules, bodies(explorer.start)), set()
    for _ in range(60):
        batch.episodes.actions[:, 0] = random.random((16, 6)) < (0.4, 0.4, 0.3, 0.1, 0.5, 0.1)
        batch.advance(int(random.integers(1, 12)))
        places |= set(bodies(batch.episodes.states)[["x", "y"]].tolist())
    places |= set(Survey(explorer, seed % 3).nodes[["x", "y"]].tolist())
    air = np.argwhere(~game.layout.cells_of("solid")) * 16
    left_out = np.mean([not bound.covers(x, y) for y, x in air.tolist()])
    return [it for it in places if it[1] <= game.rules.deadly_y and not bound.covers(*it)], left_out


def test_no_play_leaves_the_bound(legend):
    outside, left_out = zip(
        *(places_outside_the_bound(it, legend) for it in range(30)), strict=True
    )
    assert not any(outside)
    assert np.mean(left_out) > 0.2
