"""Drawing a flock of birds on their course."""

import functools

import numpy as np
import pygame

from botcade.core.types import Array, Record
from botcade.games.flappy import art
from botcade.games.flappy.game import Flappy
from botcade.games.flappy.geometry import Placed
from botcade.games.flappy.motion import SUBPIXELS, fall_curve
from botcade.games.flappy.overlay import Overlay
from botcade.games.flappy.rules import FLEW_AWAY, FLYING, choice_of, obstacle, spacing_after
from botcade.show.paint import write
from botcade.show.view import Controls, Scene, View

TILT_UP, TILT_STEP, TILT_DOWN = 24, 18, -90  # degrees
WING_ORDER = np.array([0, 1, 2, 1])
WING_FRAMES = 8
DIVE = -80  # from this tilt on the wings are still
PARALLAX = 6  # times slower than the pipes that the backdrop moves
OUTLINE = 32  # more than the thickest
TAP_KEYS = {pygame.K_SPACE, pygame.K_UP, pygame.K_w}


class FlappyView(View):
    keys = "Space, Up or a click taps"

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

    def _tilted(self, plumage: int, wing: int, hurt: bool, tilt: int) -> pygame.Surface:
        upright = self._painted(art.FEATHERS[plumage], wing, hurt)
        return pygame.transform.rotozoom(upright, tilt, 1) if tilt else upright

    def control(self, controls: Controls) -> list[float]:
        return [float(bool(TAP_KEYS & controls.pressed or controls.clicks))]

    def draw(self, surface: pygame.Surface, scene: Scene) -> None:
        birds = scene.states[:, 0]
        leader = birds[np.argmax(birds["frame"])]
        travelled = int(leader["frame"]) * self.settings.pipe_speed
        self._scroll(surface, self._backdrop, travelled // PARALLAX, 0)
        visible = self._visible_obstacles(leader)
        if scene.overlay:
            self._overlay.draw_regions(surface, visible, travelled)
        for x, top, shape in visible:
            surface.blit(self._obstacles[shape], (x, top - self._above_gap))
        self._draw_birds(surface, birds, leader, scene)
        self._scroll(surface, self._ground, travelled, int(self.settings.ground))
        if scene.overlay:
            self._overlay.draw_guides(surface, leader if len(birds) == 1 else None)

        width = self.settings.width
        write(surface, str(birds["score"].max()), width // 7, midtop=(width // 2, width // 12))
        alive = {"Alive": f"{np.count_nonzero(birds['fate'] == FLYING)}"} if len(birds) > 1 else {}
        self.draw_captions(surface, scene, alive, art.FEATHERS)

    def _scroll(self, surface: pygame.Surface, strip: pygame.Surface, by: int, y: int) -> None:
        x = -(by % strip.get_width())
        surface.fblits([(strip, (x, y)), (strip, (x + strip.get_width(), y))])

    def _visible_obstacles(self, leader: Record) -> list[Placed]:
        pipe, x = int(leader["pipe"]), int(leader["x"])
        while pipe > 0 and x > 0:
            pipe -= 1
            x -= int(spacing_after(self.rules, pipe))
        visible = []
        with np.errstate(over="ignore"):
            while x < self.settings.width:
                shape, top = obstacle(self.rules, choice_of(self.rules, leader, pipe))
                visible.append(Placed(x, int(top), int(shape)))
                x += int(spacing_after(self.rules, pipe))
                pipe += 1
        return visible

    def _draw_birds(
        self, surface: pygame.Surface, birds: Array, leader: Record, scene: Scene
    ) -> None:
        settings, frame = self.settings, int(leader["frame"])
        hurt = birds["fate"] != FLYING
        dead_for = np.where(hurt, scene.tick - birds["frame"], 0)
        # A hit bird drops beside the pipe that it hit, and lies there as the ground carries it off.
        x = (
            settings.bird_x
            + settings.bird_width // 2
            - (frame - birds["frame"]) * settings.pipe_speed
        )
        y = birds["y"] / SUBPIXELS + dead_for * settings.max_fall * np.minimum(1, dead_for / 12)
        y = np.minimum(y + settings.bird_height / 2, settings.ground - settings.bird_height / 3)
        sinking = birds["frame"] - birds["last_tap"] - self._upright_frames
        sinking = np.maximum(sinking, 0) + dead_for
        tilt = np.maximum(TILT_UP - TILT_STEP * sinking, TILT_DOWN)
        wing = np.where(hurt | (tilt <= DIVE), 1, WING_ORDER[birds["frame"] // WING_FRAMES % 4])
        shown = (x > -settings.bird_width) & (birds["fate"] != FLEW_AWAY)
        # The adversary gives each bird its own course, and only the leader's is on screen.
        shown &= hurt | (birds["picks"] == leader["picks"]).all(axis=1)
        plumage = scene.colours % len(art.FEATHERS)
        rows = np.stack([plumage, wing, hurt, tilt, x, np.floor(y + 0.5)], axis=1).astype(int)
        # The living go in front of the dead, and the first bird in front of all.
        order = np.lexsort((-np.arange(len(birds)), ~hurt))
        blits = []
        for *look, centre_x, centre_y in rows[order[shown[order]]].tolist():
            sprite = self._sprite(*look)
            blits.append((sprite, (centre_x - sprite.width // 2, centre_y - sprite.height // 2)))
        surface.fblits(blits)
