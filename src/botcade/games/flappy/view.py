"""Drawing a population of birds on their course."""

import functools

import numpy as np
import pygame

from botcade.core.jit import kernel
from botcade.core.types import Array, Record
from botcade.games.flappy import art
from botcade.games.flappy.game import Flappy
from botcade.games.flappy.geometry import Placed
from botcade.games.flappy.motion import SUBPIXELS, fall_curve
from botcade.games.flappy.overlay import Overlay
from botcade.games.flappy.rules import FLEW_AWAY, FLYING, Rules, choice_of, obstacle, spacing_after
from botcade.show.paint import write
from botcade.show.view import Controls, Scene, View

TILT_UP, TILT_STEP, TILT_DOWN = 24, 18, -90  # degrees
WING_ORDER = (0, 1, 2, 1)
WING_FRAMES = 8
DIVE = -80  # from this tilt on the wings are still
PARALLAX = 6  # times slower than the pipes that the backdrop moves
OUTLINE = 32  # more than the thickest
TAP_KEYS = {pygame.K_SPACE, pygame.K_UP, pygame.K_w}


@kernel
def _place_obstacles(rules: Rules, bird: Record, placed: Array) -> int:
    """Fill placed[obstacle] as `Placed` for those on screen, and return how many there are."""
    pipe, x, count = bird["pipe"], np.int64(bird["x"]), 0
    while pipe > 0 and x > 0:
        pipe -= 1
        x -= spacing_after(rules, pipe)
    while x < rules.numbers[0]["width"] and count < len(placed):
        shape, top = obstacle(rules, choice_of(rules, bird, pipe + count))
        placed[count, 0], placed[count, 1], placed[count, 2] = x, top, shape
        x += spacing_after(rules, pipe + count)
        count += 1
    return count


class FlappyView(View):
    keys = "Space, Up or a click taps"
    only_blits = True

    def __init__(self, game: Flappy) -> None:
        self.rules, self.settings = game.rules, game.settings
        settings = game.settings
        self.size = settings.width, settings.height
        self.fps = settings.fps
        self.linger = settings.fps
        least_top = int(game.rules.numbers[0]["least_top"])
        # Every row of an obstacle that can come on screen, and a few more to hide its outline.
        self._above_gap = least_top + settings.gap_max_y - settings.gap_min_y + OUTLINE
        rows = np.arange(-self._above_gap, settings.height - least_top + OUTLINE)
        self._obstacles = [art.obstacle(settings, shape, rows) for shape in settings.shapes]
        self._overlay = Overlay(settings, game.rules)
        self._backdrop = art.backdrop(settings)
        self._ground = art.ground(settings)
        self._painted = functools.cache(
            functools.partial(art.bird, art.bird_size(settings), ball=settings.bird == "round")
        )
        self._sprite = functools.cache(self._tilted)
        # As in the tutorial, a bird looks up until it has sunk a little below where it tapped.
        sunk = fall_curve(game.rules.moves, game.rules.numbers[0]["start_phase"], 600)[1:]
        self._upright_frames = int(np.argmax(sunk >= settings.bird_height))
        most = settings.width // game.rules.spacings.min() + 3
        self._placed = np.zeros((most, len(Placed._fields)), np.int64)

    def _tilted(self, plumage: int, wing: int, hurt: bool, tilt: int) -> pygame.Surface:
        upright = self._painted(art.FEATHERS[plumage], wing, hurt)
        return pygame.transform.rotozoom(upright, tilt, 1) if tilt else upright

    def control(self, controls: Controls) -> list[float]:
        return [float(bool(TAP_KEYS & controls.pressed or controls.clicks))]

    def draw(self, surface: pygame.Surface, scene: Scene) -> None:
        birds = scene.states[:, 0]
        leader = birds[birds["frame"].argmax()]
        travelled = int(leader["frame"]) * self.settings.pipe_speed
        self._scroll(surface, self._backdrop, travelled // PARALLAX, 0)
        count = _place_obstacles(self.rules, leader, self._placed)
        visible = [Placed(*row) for row in self._placed[:count].tolist()]
        if scene.overlay:
            self._overlay.draw_regions(surface, visible, travelled)
        for x, top, shape in visible:
            surface.blit(self._obstacles[shape], (x, top - self._above_gap))
        self._draw_birds(surface, birds, leader, scene)
        self._scroll(surface, self._ground, travelled, int(self.settings.ground))
        if scene.overlay:
            self._overlay.draw_guides(surface, leader if len(birds) == 1 else None)

        width = self.settings.width
        write(
            surface, str(max(birds["score"].tolist())), width // 7, midtop=(width // 2, width // 12)
        )
        alive = {"Alive": f"{np.count_nonzero(birds['fate'] == FLYING)}"} if len(birds) > 1 else {}
        self.draw_captions(surface, scene, alive, art.FEATHERS)

    def _scroll(self, surface: pygame.Surface, strip: pygame.Surface, by: int, y: int) -> None:
        x = -(by % strip.get_width())
        surface.fblits([(strip, (x, y)), (strip, (x + strip.get_width(), y))])

    def _draw_birds(
        self, surface: pygame.Surface, birds: Array, leader: Record, scene: Scene
    ) -> None:
        settings, frame, hurt = self.settings, birds["frame"], birds["fate"] != FLYING
        behind = (leader["frame"] - frame) * settings.pipe_speed
        x = settings.bird_x + settings.bird_width // 2 - behind
        # A hit bird drops beside the pipe that it hit, and lies there as the ground moves on.
        dead_for = np.where(hurt, scene.tick - frame, 0)
        y = birds["y"] / SUBPIXELS + dead_for * settings.max_fall * np.minimum(1, dead_for / 12)
        middle, lowest = settings.bird_height / 2, settings.ground - settings.bird_height / 3
        y = np.floor(np.minimum(y + middle, lowest) + 0.5).astype(int)
        sinking = np.maximum(frame - birds["last_tap"] - self._upright_frames, 0) + dead_for
        tilt = np.maximum(TILT_UP - TILT_STEP * sinking, TILT_DOWN)
        wing = np.where(hurt | (tilt <= DIVE), 1, np.take(WING_ORDER, frame // WING_FRAMES % 4))
        plumage = np.resize(scene.colours, len(birds)) % len(art.FEATHERS)
        # The adversary gives each bird its own course, and only the leader's is on screen.
        shown = hurt | (birds["picks"] == leader["picks"]).all(axis=1)
        shown &= (x > -settings.bird_width) & (birds["fate"] != FLEW_AWAY)
        # The living go in front of the dead, and the first bird in front of all.
        order = np.r_[np.flatnonzero(shown & ~hurt), np.flatnonzero(shown & hurt)][::-1]
        looks = (values[order].tolist() for values in (plumage, wing, hurt, tilt))
        sprites = zip(map(self._sprite, *looks), x[order].tolist(), y[order].tolist(), strict=True)
        surface.fblits([(it, (x - it.width // 2, y - it.height // 2)) for it, x, y in sprites])
