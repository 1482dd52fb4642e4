"""The sandbox on screen: through the player's eyes, or from above."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pygame

from botcade.core.types import Array, Record
from botcade.games.voxel import art
from botcade.games.voxel.game import Voxel
from botcade.games.voxel.raycast import Camera
from botcade.games.voxel.routes import Router
from botcade.games.voxel.rules import person
from botcade.games.voxel.rules.mobs import share_moved
from botcade.games.voxel.rules.state import (
    AIR,
    BRICK,
    FLEEING,
    FOLLOWING,
    FULL_HEALTH,
    GRASS,
    IDLE,
    MOVE_OF,
    SAND,
    TICKS_A_SECOND,
    has_room_for_edits,
    mobs_of,
    worlds,
)
from botcade.games.voxel.scenery import Scenery
from botcade.show.paint import PALETTE, SHADOW, WHITE, Colour, blend, write
from botcade.show.view import Controls, Scene, View

RADIANS_A_PIXEL, RADIANS_A_TICK = math.radians(0.15), math.radians(2.5)
OVERHEAD_PITCH, SIGHT = math.radians(-60), 110
ROUTE_STEPS, MOST_ROUTES, MOST_PINS = 150, 40, 8
FLASH_TICKS = 15
MODE_NAMES = ("idle", "follow", "flee")
MODE_KEYS = {pygame.K_i: IDLE + 1, pygame.K_f: FOLLOWING + 1, pygame.K_r: FLEEING + 1}
BLOCK_KEYS = {pygame.K_1: BRICK, pygame.K_2: GRASS, pygame.K_3: SAND}
HAND_BUTTONS = {pygame.BUTTON_LEFT: person.BREAK, pygame.BUTTON_RIGHT: person.PLACE}
PERSON_KEYS = """Click to look about with the mouse; Esc frees it
WASD walk, Space jumps, Tab flies
Left click breaks, right click places, 1 2 3 pick a block
L adds a mob; F follow, R flee, I idle"""
# The player from the feet, as boxes: least corner, greatest corner, texture.
BODY = np.array(
    [
        (-0.25, 0.0, -0.25, 0.25, 0.6, 0.25, art.LEGS),
        (-0.34, 0.6, -0.34, 0.34, 1.25, 0.34, art.TRUNK),
        (-0.28, 1.25, -0.28, 0.28, 1.8, 0.28, art.HEAD),
    ]
)
# The corners of a cell's face that looks along each axis.
_SQUARES = [np.insert([(0, 0), (0, 1), (1, 1), (1, 0)], axis, 0, axis=1) for axis in range(3)]


def _axis(held: set[int], less: set[int], more: set[int]) -> int:
    return bool(held & more) - bool(held & less)


def _chosen(inputs: set[int], meanings: dict[int, int]) -> int:
    return max((meanings.get(given, 0) for given in inputs), default=0)


class VoxelView(View):
    size = 480, 270
    ghosts = False

    def __init__(self, game: Voxel) -> None:
        self._game, self._rules = game, game.rules
        self._in_person = self.captures_mouse = self._first_person = bool(game.rules.first_mob)
        self.keys = PERSON_KEYS if self._in_person else "WASD or the arrows move the mob"
        self.fps = round(TICKS_A_SECOND / game.rules.ticks_per_step)
        self.linger = 2 * self.fps
        self._scenery = Scenery(game.rules, game.arena.colours, self.size)
        self._hearts = art.heart((70, 60, 76)), art.heart((236, 52, 64))
        textures = self._scenery.textures
        self._icons = {kind: art.icon(textures[kind, art.SIDE], 20) for kind in BLOCK_KEYS.values()}

    @cached_property
    def _router(self) -> Router:
        return Router(self._game)

    def react(self, controls: Controls) -> None:
        self._first_person ^= pygame.K_v in controls.pressed

    def control(self, controls: Controls) -> Sequence[float]:
        held, pressed = controls.held | controls.pressed, controls.pressed
        right = _axis(held, {pygame.K_a}, {pygame.K_d})
        back = _axis(held, {pygame.K_w}, {pygame.K_s})
        turn = _axis(held, {pygame.K_LEFT}, {pygame.K_RIGHT})
        nod = _axis(held, {pygame.K_UP}, {pygame.K_DOWN})
        if not self._in_person:
            return [float(MOVE_OF[(right or turn) + 1, (back or nod) + 1])]
        look = np.multiply(controls.motion, RADIANS_A_PIXEL) + np.multiply(
            (turn, nod), RADIANS_A_TICK
        )
        action = np.zeros(person.ACTIONS.width)
        action[person.MOVE] = MOVE_OF[right + 1, back + 1]
        action[person.JUMP] = pygame.K_SPACE in held
        action[[person.TURN, person.TILT]] = look.clip(-math.pi, math.pi) * (1, -1)
        action[person.HAND] = _chosen(controls.clicks, HAND_BUTTONS)
        action[person.HOLD] = _chosen(pressed, BLOCK_KEYS)
        action[person.FLY] = pygame.K_TAB in pressed
        action[person.SUMMON] = pygame.K_l in pressed
        action[person.ORDER] = _chosen(pressed, MODE_KEYS)
        return action.tolist()

    def draw(self, surface: pygame.Surface, scene: Scene) -> None:
        state = scene.states[np.argmax(worlds(scene.states)["tick"])]
        world = worlds(state)
        mobs, feet = self._mob_corners(state), world["feet"]
        camera = self._camera(world, mobs + 0.5)
        # Mobs may share a cell, and a crowd does.
        corners = np.unique(mobs, axis=0) if len(mobs) > 1 else mobs
        kinds = np.full(len(corners), art.MOB + world["mode"])
        boxes = np.column_stack([corners + np.array((0.04, 0, 0.04)), corners + 0.96, kinds])
        if not self._first_person:
            boxes = np.vstack([boxes, BODY + np.array([*feet, *feet, 0])])
        surface.blit(self._scenery.paint(state, camera, boxes), (0, 0))
        if scene.overlay:
            self._draw_routes(surface, state, camera)
        if not self._first_person:
            self._draw_pins(surface, camera, feet + np.array([(0, 2.2, 0)]), PALETTE[0])
            tops = mobs[:MOST_PINS] + np.array((0.5, 1.6, 0.5))
            self._draw_pins(surface, camera, tops, art.MOB_COLOURS[world["mode"]])
        if self._in_person:
            self._draw_hand(surface, state, camera)
        self._draw_status(surface, state, scene)

    def _mob_corners(self, state: Array) -> Array:
        """Where the mobs are drawn: on their way from the last cell to this one."""
        mobs = mobs_of(state)
        if not mobs["caught"].all():
            mobs = mobs[mobs["caught"] == 0]
        was, moved = mobs["last_cell"], mobs["cell"] - mobs["last_cell"]
        share = share_moved(int(worlds(state)["tick"]))
        shares = np.full(moved.shape, share)
        shares[:, 1] = np.where(moved[:, 1] > 0, min(4 * share, 1), share**4)
        return was + shares * moved

    def _camera(self, world: Record, mobs: Array) -> Camera:
        eyes = world["feet"] + np.array((0, person.EYES, 0))
        east, up, south = apart = mobs.mean(0) - eyes
        if self._first_person and self._in_person:
            return self._scenery.camera(eyes, float(world["yaw"]), float(world["pitch"]), SIGHT)
        if self._first_person:
            pitch = math.atan2(up, math.hypot(east, south) + 2)
            return self._scenery.camera(eyes, math.atan2(east, -south), pitch, SIGHT)
        # Looking north, so that the moves are the same on screen, and far enough to show them all.
        middle = eyes + apart / 2
        extent = np.abs(np.vstack([mobs, eyes]) - middle).max(0)
        distance = min(9 + max(1.1 * extent[0], 1.7 * extent[2]) + extent[1], 90)
        eye = middle - distance * np.array(person.gaze(0.0, OVERHEAD_PITCH))
        return self._scenery.camera(eye, 0.0, OVERHEAD_PITCH, SIGHT + 2 * distance)

    def _draw_pins(
        self, surface: pygame.Surface, camera: Camera, points: Array, colour: Colour
    ) -> None:
        """Marks over bodies, which walls and roofs may hide."""
        pixels, ahead = self._scenery.project(camera, points)
        for x, y in pixels[ahead].tolist():
            pin = (x, y), (x - 4, y - 7), (x + 4, y - 7)
            pygame.draw.polygon(surface, colour, pin)
            pygame.draw.polygon(surface, SHADOW, pin, 1)

    def _draw_routes(self, surface: pygame.Surface, state: Array, camera: Camera) -> None:
        mode = int(worlds(state)["mode"])
        routes = self._router.routes(state, mode, ROUTE_STEPS, MOST_ROUTES)
        pixels, ahead = self._scenery.project(camera, routes + np.array((0.5, 0.1, 0.5)))
        colour = blend(art.MOB_COLOURS[mode], WHITE, 0.7)
        lengths = 1 + np.count_nonzero(np.diff(routes, axis=1).any(2), axis=1)
        for line, shown, length in zip(pixels, ahead, lengths, strict=True):
            # Each point behind the eye becomes a part of its own, and so is not drawn.
            behind = np.flatnonzero(~shown[:length])
            for part in np.split(line[:length], np.union1d(behind, behind + 1)):
                if len(part) > 1:
                    pygame.draw.lines(surface, SHADOW, False, part.tolist(), 4)
                    pygame.draw.lines(surface, colour, False, part.tolist(), 2)

    def _draw_hand(self, surface: pygame.Surface, state: Array, camera: Camera) -> None:
        """The face in the sights, the sights, and the blocks to choose from."""
        world, (width, height) = worlds(state), self.size
        kind, cell, before = person.aimed_at(self._rules, state)
        face = _SQUARES[np.argmax(np.not_equal(cell, before))] + np.maximum(cell, before)
        corners, ahead = self._scenery.project(camera, face)
        if kind != AIR and ahead.all():
            pygame.draw.aalines(surface, WHITE, True, corners.tolist())
        if self._first_person:
            surface.fill(WHITE, (width // 2 - 5, height // 2, 11, 1))
            surface.fill(WHITE, (width // 2, height // 2 - 5, 1, 11))
        for place, (kind, icon) in enumerate(self._icons.items()):
            frame = surface.blit(icon, (width - 80 + 26 * place, height - 28)).inflate(4, 4)
            pygame.draw.rect(surface, WHITE if kind == world["held"] else SHADOW, frame, 2)
        if not has_room_for_edits(self._rules, world):
            notice = f"No more than {self._rules.edit_slots // 2:,} blocks can be changed"
            write(surface, notice, 20, midtop=(width // 2, 40))

    def _draw_status(self, surface: pygame.Surface, state: Array, scene: Scene) -> None:
        world, (width, height) = worlds(state), self.size
        since_hurt = scene.tick * self._rules.ticks_per_step - world["hurt_at"]
        if self._first_person and (
            world["hearts"] <= 0 or (world["hurt_at"] and since_hurt < FLASH_TICKS)
        ):
            surface.fill((255, 150, 150), special_flags=pygame.BLEND_RGB_MULT)
        empty, full = self._hearts
        for place in range(int(FULL_HEALTH)):
            corner, share = (6 + 16 * place, height - 22), min(max(world["hearts"] - place, 0), 1)
            surface.blit(empty, corner)
            surface.blit(full, corner, (0, 0, math.ceil(share * full.width), full.height))
        free = np.count_nonzero(mobs_of(state)["caught"] == 0)
        captions = {"Mobs": f"{free}, {MODE_NAMES[world['mode']]}"}
        self.draw_captions(surface, scene, captions | ({"Flying": ""} if world["flying"] else {}))
        if world["hearts"] <= 0 or free == 0:
            write(surface, "Game over" if free else "Caught", 48, center=(width // 2, height // 4))
