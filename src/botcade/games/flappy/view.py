"""Drawing a flock of birds on their course."""

import functools
from typing import TYPE_CHECKING

import numpy as np
import pygame

from botcade.core.types import Array, Record
from botcade.games.flappy import art
from botcade.games.flappy.motion import SUBPIXELS
from botcade.games.flappy.rules import FLEW_AWAY, FLYING, gap_top, spacing_after
from botcade.show.paint import write
from botcade.show.view import Controls, Scene, View

if TYPE_CHECKING:
    from botcade.games.flappy.game import Flappy

TILT_UP, TILT_STEP, TILT_DOWN = 24, 18, -90  # degrees
WING_ORDER = np.array([0, 1, 2, 1])
WING_FRAMES = 8
DIVE = -80  # from this tilt on the wings are still
PARALLAX = 6  # times slower than the pipes that the backdrop moves
TAP_KEYS = {pygame.K_SPACE, pygame.K_UP, pygame.K_w}


class FlappyView(View):
    keys = "Space, Up or a click taps"

    def __init__(self, game: "Flappy") -> None:
        self.rules, self.settings = game.rules, game.settings
        settings = game.settings
        self.size = settings.width, settings.height
        self.fps = settings.fps
        self.linger = settings.fps
        self._pipe_length = settings.height + max(abs(settings.gap_min_y), abs(settings.gap_max_y))
        self._pipes = art.pipes(settings, self._pipe_length)
        self._backdrop = art.backdrop(settings)
        self._ground = art.ground(settings)
        self._painted = functools.cache(functools.partial(art.bird, art.bird_size(settings)))
        self._sprite = functools.cache(self._tilted)
        # As in the tutorial, a bird looks up until it has sunk a little below where it tapped.
        after_tap = game.rules.moves[: game.rules.numbers[0]["start_phase"]]
        sunk = np.cumsum(np.pad(after_tap, (0, 600), "edge")) / SUBPIXELS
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
        for x, top in self._visible_pipes(leader):
            surface.blit(self._pipes, (x, top - self._pipe_length))
        self._draw_birds(surface, birds, int(leader["frame"]), scene)
        self._scroll(surface, self._ground, travelled, int(self.settings.ground))

        width = self.settings.width
        write(surface, str(birds["score"].max()), width // 7, midtop=(width // 2, width // 12))
        alive = {"Alive": f"{np.count_nonzero(birds['fate'] == FLYING)}"} if len(birds) > 1 else {}
        self.draw_captions(surface, scene, alive, art.FEATHERS)

    def _scroll(self, surface: pygame.Surface, strip: pygame.Surface, by: int, y: int) -> None:
        x = -(by % strip.get_width())
        surface.fblits([(strip, (x, y)), (strip, (x + strip.get_width(), y))])

    def _visible_pipes(self, leader: Record) -> list[tuple[int, int]]:
        pipe, x = int(leader["pipe"]), int(leader["x"])
        while pipe > 0 and x > 0:
            pipe -= 1
            x -= int(spacing_after(self.rules, pipe))
        visible = []
        with np.errstate(over="ignore"):
            while x < self.settings.width:
                visible.append((x, int(gap_top(self.rules, leader["seed"], pipe))))
                x += int(spacing_after(self.rules, pipe))
                pipe += 1
        return visible

    def _draw_birds(self, surface: pygame.Surface, birds: Array, frame: int, scene: Scene) -> None:
        settings = self.settings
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
        plumage = scene.colours % len(art.FEATHERS)
        rows = np.stack([plumage, wing, hurt, tilt, x, np.floor(y + 0.5)], axis=1).astype(int)
        # The living go in front of the dead, and the first bird in front of all.
        order = np.lexsort((-np.arange(len(birds)), ~hurt))
        blits = []
        for *look, centre_x, centre_y in rows[order[shown[order]]].tolist():
            sprite = self._sprite(*look)
            blits.append((sprite, (centre_x - sprite.width // 2, centre_y - sprite.height // 2)))
        surface.fblits(blits)
