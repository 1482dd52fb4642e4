import numpy as np
import pytest

import botcade

CAVE = {
    "upper": [[[0, -800], [52, -800], [52, -60], [26, 0], [0, -60]]],
    "lower": [[[0, 800], [0, 45], [15, 0], [30, 25], [40, 5], [52, 45], [52, 800]]],
}


@pytest.fixture
def cave():
    return CAVE


@pytest.fixture
def small_game():
    """Make the random rules of a seed, small enough to search state by state."""

    def make(seed, **changes):
        random = np.random.default_rng(seed)

        def some(*values):
            return values[random.integers(len(values))]

        motion = some("tutorial", "classic", "gymnasium")
        rocks = {
            "upper": [[[0, -9], [5, -9], [2, 0]], [[0, 3], [2, 3], [1, 5]]][: some(1, 1, 2)],
            "lower": [[[0, 40], [3, 0], [5, 40]]],
        }
        settings = {
            "width": 64, "height": 64, "ground": some(26, 34), "ceiling": some(-3, 0, 3),
            "above_ceiling": some("dies", "no_tap"), "touching_collides": some(False, True),
            "bird": some("box", "round", "mask"), "bird_width": 4, "bird_height": 3,
            "bird_x": some(22, 36, 44, 52), "bird_y": 12, "score_x": 20,
            "motion": motion, "gravity": some(1, 1, 2, 0.5), "max_fall": some(2, 3, 4),
            "tap_speed": some(-1, -1.5) if motion == "tutorial" else some(-2, -3),
            "start_speed": some(0, -1), "max_tap_rate": some(0, 0, 30, 15),
            "lateness": some(0, 0, 1, 2), "gap": int(random.integers(6, 19)),
            "gap_min_y": 3, "gap_max_y": some(6, 10, 13), "gap_step": some(3, 4, 5),
            "pipe_width": 5, "pipe_lip": some(0, 1), "pipe_speed": some(3, 4),
            "first_pipe_x": some(60, 70, 80), "first_spacing": some((), (), (25,)),
            "spacing": some((24,), (20,), (16, 20), (27,)),
            "obstacles": some((), (), (), ({"slant": 3},), (rocks,)),
        }  # fmt: skip
        if seed % 5 == 0:
            settings |= {"obstacles": ({"slant": -2}, rocks), "gap_step": 6, "gap_max_y": 9}
        return botcade.make_game("flappy", **settings | changes)

    return make
