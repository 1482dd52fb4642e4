"""Drawing the side-scroller: the leader's world, with any other players in it as ghosts."""

import functools
from collections import namedtuple
from collections.abc import Iterable
from itertools import filterfalse
from typing import Any, cast

import numpy as np
import pygame

from botcade.core.types import Array
from botcade.games.platformer import art
from botcade.games.platformer.game import Platformer
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.state import (
    BODY,
    FLYING,
    LOST,
    RUNNING,
    TIMED_OUT,
    WON,
    WORLD,
    others,
    players,
    tiles_now,
    worlds,
)
from botcade.games.platformer.rules.tick import VIEW
from botcade.show.paint import PALETTE, WHITE, write
from botcade.show.view import Controls, Scene, View

SCALE = 2
PARALLAX = 4  # times slower than the ground that the hills move
COIN_POINTS, KILL_POINTS, LIFE_POINTS = 100, 200, 1000
ENDINGS = {WON: "You made it!", LOST: "Game over", TIMED_OUT: "Out of time"}
BUTTON_KEYS = (
    {pygame.K_LEFT, pygame.K_a},
    {pygame.K_RIGHT, pygame.K_d},
    {pygame.K_DOWN, pygame.K_s},
    {pygame.K_LSHIFT, pygame.K_RSHIFT, pygame.K_x},
    {pygame.K_SPACE, pygame.K_UP, pygame.K_w, pygame.K_z},
)
STACK = 16  # rows of a column that are drawn as one sprite
_OPEN_SKY = bytes([t.EMPTY])
# Python reads these many times as fast as NumPy's records.
_World, _Body = (cast(Any, namedtuple)("Record", dtype.names) for dtype in (WORLD, BODY))


@functools.lru_cache(maxsize=512)
def _stack(tiles: bytes, show_hidden: bool, scale: int) -> tuple[pygame.Surface, int] | None:
    """The sprite for all of a column's tiles but the first, and how far down it begins."""
    side = t.TILE * scale
    shown = [
        row
        for row, tile in enumerate(tiles[1:])
        if tile != t.EMPTY and (show_hidden or tile < t.HIDDEN_COIN)
    ]
    if not shown:
        return None
    sprite = pygame.Surface((side, side * (1 + shown[-1] - shown[0])), pygame.SRCALPHA)
    for row in shown:
        topmost = tiles[row] != tiles[row + 1]
        sprite.blit(art.tile(tiles[row + 1], topmost, scale), (0, side * (row - shown[0])))
    return sprite, side * shown[0]


@functools.lru_cache(maxsize=64)
def _stacks(
    tiles: bytes, rows: int, blocks: range, show_hidden: bool, scale: int
) -> list[tuple[pygame.Surface, int, int]]:
    """The sprites for some `blocks` of STACK rows of tiles[column, row], with their x and y."""
    side, placed = t.TILE * scale, []
    for column in range(len(tiles) // rows):
        own = _OPEN_SKY + tiles[column * rows : (column + 1) * rows]
        for block in blocks:
            row = block * STACK
            if row < rows and (found := _stack(own[row : row + STACK + 1], show_hidden, scale)):
                placed.append((found[0], side * column, side * row + found[1]))
    return placed


def _is_behind_tiles(body: Any) -> bool:
    return body.kind == t.PLANT or body.kind >= t.MUSHROOM


class Canvas:
    """Part of a level on a surface, whose top left corner is at (`left`, `top`) in the level."""

    def __init__(self, surface: pygame.Surface, left: float, top: float, scale: int) -> None:
        self.surface, self.scale = surface, scale
        self._left, self._top = round(left * scale), round(top * scale)

    def point(self, x: float, y: float) -> tuple[int, int]:
        return round(x * self.scale) - self._left, round(y * self.scale) - self._top

    def stand(self, sprite: pygame.Surface, x: float, y: float) -> None:
        self.surface.blit(sprite, sprite.get_rect(midbottom=self.point(x, y + 1)))

    def terrain(self, rules: t.Rules, tiles: Array, first: int, show_hidden: bool) -> None:
        """Draw the flag, and `tiles`, which begin at column `first`."""
        foot = rules.exit_row % tiles.shape[1]  # An exit with no floor has row -1.
        top = min(t.flagpole_top(foot), foot)
        flag = art.flag(foot - top + 1, self.scale)
        self.surface.blit(flag, self.point(t.TILE * rules.exit_column, t.TILE * top))
        (left, top), block = self.point(t.TILE * first, 0), STACK * t.TILE * self.scale
        blocks = range(max(0, -top // block), (self.surface.height - top - 1) // block + 1)
        stacks = _stacks(
            tiles.astype(np.uint8).tobytes(), tiles.shape[1], blocks, show_hidden, self.scale
        )
        self.surface.fblits([(sprite, (left + x, top + y)) for sprite, x, y in stacks])


class PlatformerView(View):
    keys = "Arrows move and duck, Space jumps\nShift runs and shoots"
    size = VIEW * SCALE, VIEW * SCALE
    fps = linger = 30
    only_blits = True

    def __init__(self, game: Platformer) -> None:
        self.rules = game.rules
        self._tiles_for: tuple[int, bytes] | None = None

    def control(self, controls: Controls) -> list[float]:
        return [float(bool(keys & (controls.held | controls.pressed))) for keys in BUTTON_KEYS]

    def draw(self, surface: pygame.Surface, scene: Scene) -> None:
        every_world = list(map(_World._make, worlds(scene.states).tolist()))
        every_player = list(map(_Body._make, players(scene.states).tolist()))
        in_play = [world.status in (RUNNING, WON) for world in every_world]
        leader = max(range(len(in_play)), key=lambda at: (in_play[at], every_player[at].x))
        state, world = scene.states[leader], every_world[leader]
        # A level lower than the view sits on its bottom edge.
        top = min(world.camera_y, t.TILE * self.rules.cells.shape[1] - VIEW)
        canvas = Canvas(surface, world.camera_x, top, SCALE)

        hills = art.hills(VIEW * SCALE)
        shift = -(int(world.camera_x * SCALE) // PARALLAX % hills.width)
        surface.fblits([(hills, (shift, 0)), (hills, (shift + hills.width, 0))])
        bodies, stride = list(map(_Body._make, others(state).tolist())), world.tick // 4 % 2
        self._draw_bodies(canvas, filter(_is_behind_tiles, bodies), stride)
        first = int(world.camera_x) // t.TILE
        tiles = self._tiles(state, first)
        canvas.terrain(self.rules, tiles, first, scene.overlay)
        self._draw_bodies(canvas, filterfalse(_is_behind_tiles, bodies), stride)

        colours, front = scene.colours.tolist(), every_player[leader].x
        ghosts = [
            at for at, it in enumerate(every_player) if at != leader and abs(it.x - front) < VIEW
        ]
        for episode in [*ghosts, leader]:
            looks = colours[episode % len(colours)], episode != leader, scene.tick
            self._draw_player(canvas, every_world[episode], every_player[episode], *looks)
        if scene.overlay:
            for body in [every_player[leader], *bodies]:
                box = canvas.point(body.x - 4, body.y - body.height)
                pygame.draw.rect(surface, WHITE, (box, (8 * SCALE, int(body.height) * SCALE)), 1)
        self._draw_status(surface, world)
        playing = {"Playing": str(sum(in_play))} if len(in_play) > 1 else {}
        self.draw_captions(surface, scene, playing)

    def _tiles(self, state: Array, first: int) -> Array:
        """Those in view, which seldom change from one step to the next."""
        key = first, state[len(state) - self.rules.edit_words :].tobytes()
        if key != self._tiles_for:
            columns = slice(first, first + VIEW // t.TILE + 1)
            self._tiles_for, self._last_tiles = key, tiles_now(self.rules, state, columns)
        return self._last_tiles

    def _draw_bodies(self, canvas: Canvas, bodies: Iterable[Any], stride: int) -> None:
        for body in bodies:
            looks = body.wings == FLYING, stride if body.facing else 0, body.facing
            canvas.stand(art.body(body.kind, *looks, SCALE), body.x, body.y)

    def _draw_player(
        self, canvas: Canvas, world: Any, player: Any, colour: int, ghost: bool, tick: int
    ) -> None:
        x, y, mode = player.x, player.y, world.mode
        stride = (int(x) // 10 % 2 * bool(player.vx)) if player.on_ground else 1
        blinking = world.status == RUNNING and world.invulnerable > 1 and tick % 4 < 2
        low = mode == 0 or world.ducking
        sprite = art.robot(
            PALETTE[colour % len(PALETTE)], mode, low, stride, player.facing, SCALE,
            bool(ghost or blinking),
        )  # fmt: skip
        if world.status == LOST:
            sprite = pygame.transform.rotate(sprite, 180)
            y += art.SPRITE - (17 if low else 29)
        canvas.stand(sprite, x, y)

    def _draw_status(self, surface: pygame.Surface, world: Any) -> None:
        points = COIN_POINTS * world.coins + KILL_POINTS * world.kills
        points += LIFE_POINTS * world.lives
        clock = world.milliseconds if self.rules.milliseconds else world.tick * t.TICK_MS
        corner = self.size[0] - 10, 10
        for line in (
            f"Score {points}",
            f"Coins {world.coins}",
            f"Time {max(clock, 0) / 1000:.1f}",
        ):
            corner = write(surface, line, 30, topright=corner).bottomright
        if ending := ENDINGS.get(world.status):
            write(surface, ending, 64, center=(self.size[0] // 2, self.size[1] // 3))
