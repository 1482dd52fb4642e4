"""Drawing the side-scroller: the leader's world, with any other players in it as ghosts."""

import numpy as np
import pygame

from botcade.core.types import Array, Record
from botcade.games.platformer import art
from botcade.games.platformer.game import Platformer
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.state import (
    FLYING,
    LOST,
    RUNNING,
    TIMED_OUT,
    WON,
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
        shown = (tiles != t.EMPTY) & (show_hidden | (tiles < t.HIDDEN_COIN))
        topmost = np.diff(tiles, prepend=t.EMPTY) != 0
        places = zip(
            *np.nonzero(shown), tiles[shown].tolist(), topmost[shown].tolist(), strict=True
        )
        self.surface.fblits([
            (art.tile(tile, bare, self.scale), self.point(t.TILE * (first + column), t.TILE * row))
            for column, row, tile, bare in places
        ])  # fmt: skip


class PlatformerView(View):
    keys = "Arrows move and duck, Space jumps\nShift runs and shoots"
    size = VIEW * SCALE, VIEW * SCALE
    fps = linger = 30

    def __init__(self, game: Platformer) -> None:
        self.rules = game.rules

    def control(self, controls: Controls) -> list[float]:
        return [float(bool(keys & (controls.held | controls.pressed))) for keys in BUTTON_KEYS]

    def draw(self, surface: pygame.Surface, scene: Scene) -> None:
        every_world, every_player = worlds(scene.states), players(scene.states)
        in_play = np.isin(every_world["status"], (RUNNING, WON))
        leader = int(np.lexsort((-every_player["x"], ~in_play))[0])
        state, world = scene.states[leader], every_world[leader]
        # A level lower than the view sits on its bottom edge.
        top = min(float(world["camera_y"]), t.TILE * self.rules.cells.shape[1] - VIEW)
        canvas = Canvas(surface, float(world["camera_x"]), top, SCALE)

        hills = art.hills(VIEW * SCALE)
        shift = -(int(world["camera_x"] * SCALE) // PARALLAX % hills.width)
        surface.fblits([(hills, (shift, 0)), (hills, (shift + hills.width, 0))])
        bodies, stride = others(state), int(world["tick"]) // 4 % 2
        # Plants and items come out from behind the tiles.
        behind = (bodies["kind"] == t.PLANT) | (bodies["kind"] >= t.MUSHROOM)
        self._draw_bodies(canvas, bodies[behind], stride)
        first = int(world["camera_x"]) // t.TILE
        tiles = tiles_now(self.rules, state, slice(first, first + VIEW // t.TILE + 1))
        canvas.terrain(self.rules, tiles, first, scene.overlay)
        self._draw_bodies(canvas, bodies[~behind], stride)

        colours = np.broadcast_to(scene.colours, len(scene.states))
        in_view = np.flatnonzero(abs(every_player["x"] - every_player["x"][leader]) < VIEW)
        for episode in [*in_view[in_view != leader], leader]:
            looks = int(colours[episode]), episode != leader, scene.tick
            self._draw_player(canvas, every_world[episode], every_player[episode], *looks)
        if scene.overlay:
            for body in [every_player[leader], *bodies]:
                box = canvas.point(body["x"] - 4, body["y"] - body["height"])
                pygame.draw.rect(surface, WHITE, (box, (8 * SCALE, int(body["height"]) * SCALE)), 1)
        self._draw_status(surface, world)
        playing = {"Playing": str(np.count_nonzero(in_play))} if len(in_play) > 1 else {}
        self.draw_captions(surface, scene, playing)

    def _draw_bodies(self, canvas: Canvas, bodies: Array, stride: int) -> None:
        for kind, wings, facing, x, y in bodies[["kind", "wings", "facing", "x", "y"]].tolist():
            sprite = art.body(kind, wings == FLYING, stride if facing else 0, facing, SCALE)
            canvas.stand(sprite, x, y)

    def _draw_player(
        self, canvas: Canvas, world: Record, player: Record, colour: int, ghost: bool, tick: int
    ) -> None:
        x, y, mode = float(player["x"]), float(player["y"]), int(world["mode"])
        stride = (int(x) // 10 % 2 * bool(player["vx"])) if player["on_ground"] else 1
        blinking = world["status"] == RUNNING and world["invulnerable"] > 1 and tick % 4 < 2
        low = mode == 0 or bool(world["ducking"])
        sprite = art.robot(
            PALETTE[colour % len(PALETTE)], mode, low, stride, int(player["facing"]), SCALE,
            bool(ghost or blinking),
        )  # fmt: skip
        if world["status"] == LOST:
            sprite = pygame.transform.rotate(sprite, 180)
            y += art.SPRITE - (17 if low else 29)
        canvas.stand(sprite, x, y)

    def _draw_status(self, surface: pygame.Surface, world: Record) -> None:
        points = COIN_POINTS * world["coins"] + KILL_POINTS * world["kills"]
        points += LIFE_POINTS * world["lives"]
        clock = world["milliseconds"] if self.rules.milliseconds else world["tick"] * t.TICK_MS
        corner = self.size[0] - 10, 10
        for line in (
            f"Score {points}",
            f"Coins {world['coins']}",
            f"Time {max(clock, 0) / 1000:.1f}",
        ):
            corner = write(surface, line, 30, topright=corner).bottomright
        if ending := ENDINGS.get(int(world["status"])):
            write(surface, ending, 64, center=(self.size[0] // 2, self.size[1] // 3))
