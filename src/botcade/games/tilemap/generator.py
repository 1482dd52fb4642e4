"""Short levels for when none is given: steps, gaps, spikes and coins, for the usual physics."""

from typing import Any

import numpy as np

from botcade.games.tilemap.levels import level_from
from botcade.games.tilemap.settings import TilemapSettings
from botcade.nav.maps.reading import read_map

ROWS, STRETCHES = 14, 8
_LEGEND = {"start": ["P"], "exit": ["E"], "solid": ["#"], "coin": ["o"], "hazard": ["^"]}


def generate(seed: int, tile_size: float) -> dict[str, Any]:
    random, height = np.random.default_rng(seed), 3
    columns = ["###", "###P", "###"]  # each from the bottom up
    for _ in range(STRETCHES):
        columns += [["", ""], ["", "", ""], ["#" * height + "^"], []][random.integers(4)]
        height = int(np.clip(height + random.integers(-2, 2), 2, 7))
        ground = ["#" * height] * int(random.integers(4, 8))
        ground[2] += " " * int(random.integers(3)) + "o"
        columns += ground
    columns += ["#" * height + "E", "#" * height]
    rows = ["".join(row) for row in zip(*(it.ljust(ROWS, ".") for it in columns), strict=True)]
    tile_map = read_map([row.replace(" ", ".") for row in reversed(rows)], tile_size)
    return level_from(tile_map, TilemapSettings(legend=_LEGEND))
