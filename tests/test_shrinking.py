import gymnasium
import numpy as np
import pygame
import pytest
from PIL import Image

from botcade.show import shrinking
from botcade.show.paint import pixels_of, surface_of


def area_means(pixels, size):
    """Slow and exact: enlarge until each small pixel is a whole block, and take the means."""
    for axis, small in ((1, size[0]), (0, size[1])):
        large = pixels.shape[axis]
        shares = np.eye(large).repeat(small, 0).reshape(small, large, large).mean(1)
        pixels = np.moveaxis(np.tensordot(shares, pixels, (1, axis)), 0, axis)
    return pixels


@pytest.mark.parametrize("size", [(84, 84), (1, 1), (130, 7), (129, 96), (2, 97)])
def test_a_shrunk_pixel_is_the_mean_of_its_area(size):
    surface = surface_of(np.random.default_rng(0).integers(256, size=(130, 97, 3)))
    wanted = area_means(pixels_of(surface), size)
    assert np.abs(pixels_of(shrinking.shrunk(surface, size)) - wanted).max() < 5


@pytest.mark.parametrize(("name", "options"), [("Flappy", {}), ("Platformer", {"level": "2"})])
def test_small_observations_show_what_the_large_picture_does(name, options, monkeypatch):
    monkeypatch.setattr(shrinking, "MOST_SPRITES", 25)  # so that the cache also starts again
    env = gymnasium.make(
        f"botcade.envs:botcade/{name}-v0", observation="pixels", pixel_size=(84, 60),
        render_mode="rgb_array", **options,
    )  # fmt: skip
    env.reset(seed=0)
    for step in range(100):
        action = int(step % 19 == 0) if name == "Flappy" else [0, 1, 0, 1, step % 12 < 8]
        small, _, over, _, _ = env.step(action)
        if step % 10 == 0 or over:
            large = Image.fromarray(env.render()).resize((84 * 4, 60 * 4), Image.Resampling.BOX)
            errors = np.abs(small - np.array(large.reduce(4), float))
            assert errors.mean() < 1.5 and errors.max() < 48
        if over:
            env.reset()


def test_tiles_leave_no_seam():
    sky, tile = pygame.Surface((100, 100)), pygame.Surface((10, 100))
    sky.fill("blue")
    tile.fill("red")
    miniature = shrinking.Miniature((100, 100), (33, 33))
    miniature.fblits([(sky, (0, 0)), *((tile, (x, 0)) for x in range(-3, 100, 10))])
    assert miniature.picture()[..., 2].max() < 40
