"""Drawing a population of birds on their course."""

import functools
import math
from itertools import cycle
from typing import Any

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
        settings, now, picks = self.settings, int(leader["frame"]), leader["picks"].tolist()
        middle, lowest = settings.bird_height / 2, settings.ground - settings.bird_height / 3
        fields = (birds[name].tolist() for name in ("fate", "frame", "last_tap", "y", "picks"))
        dead: list[Any] = []
        living: list[Any] = []
        for colour, fate, frame, last_tap, y, own_picks in zip(
            cycle(scene.colours.tolist()), *fields
        ):
            hurt = fate != FLYING
            x = settings.bird_x + settings.bird_width // 2 - (now - frame) * settings.pipe_speed
            # The adversary gives each bird its own course, and only the leader's is on screen.
            if x <= -settings.bird_width or fate == FLEW_AWAY or not (hurt or own_picks == picks):
                continue
            # A hit bird drops beside the pipe that it hit, and lies there as the ground moves on.
            dead_for = scene.tick - frame if hurt else 0
            y = y / SUBPIXELS + dead_for * settings.max_fall * min(1, dead_for / 12)
            y = math.floor(min(y + middle, lowest) + 0.5)
            sinking = max(frame - last_tap - self._upright_frames, 0) + dead_for
            tilt = max(TILT_UP - TILT_STEP * sinking, TILT_DOWN)
            wing = 1 if hurt or tilt <= DIVE else WING_ORDER[frame // WING_FRAMES % 4]
            sprite = self._sprite(colour % len(art.FEATHERS), wing, hurt, tilt)
            corner = x - sprite.width // 2, y - sprite.height // 2
            (dead if hurt else living).append((sprite, corner))
        # The living go in front of the dead, and the first bird in front of all.
        surface.fblits((living + dead)[::-1])
