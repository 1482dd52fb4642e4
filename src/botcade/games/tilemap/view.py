"""The window on a level, which follows the player."""

import numpy as np
import pygame

from botcade.games.tilemap import art
from botcade.games.tilemap.game import Tilemap
from botcade.games.tilemap.rules import DEAD, RUNNING, WON, bodies, coins_taken
from botcade.show.paint import PALETTE, SHADOW, blend, write
from botcade.show.view import Controls, Scene, View

SIZE, COLUMNS = (768, 480), 32  # about so many cells are in view
BUTTON_KEYS = (
    {pygame.K_LEFT, pygame.K_a}, {pygame.K_RIGHT, pygame.K_d}, {pygame.K_UP, pygame.K_w},
    {pygame.K_DOWN, pygame.K_s}, {pygame.K_SPACE, pygame.K_z},
    {pygame.K_LSHIFT, pygame.K_RSHIFT, pygame.K_x},
)  # fmt: skip


class TilemapView(View):
    keys = "Arrows move and climb, Space jumps, Shift dashes"
    size = SIZE

    def __init__(self, game: Tilemap) -> None:
        self._rules, self._layout = game.rules, game.layout
        self.fps = self.linger = game.settings.fps
        self._painter = art.Painter(game, SIZE[0] // COLUMNS)
        cells = np.array([game.layout.columns, game.layout.rows])
        self._extent = cells * game.layout.tile_size * self._painter.scale

    def control(self, controls: Controls) -> list[float]:
        return [float(bool(keys & (controls.held | controls.pressed))) for keys in BUTTON_KEYS]

    def _camera(self, x: float, y: float) -> tuple[int, int]:
        """A level smaller than the window is in its middle."""
        spare = self._extent - SIZE
        corner = np.array([x, y]) * self._painter.scale - np.divide(SIZE, 2)
        left, top = np.where(spare < 0, spare / 2, corner.clip(0, spare.clip(0))).round().tolist()
        return int(left), int(top)

    def draw(self, surface: pygame.Surface, scene: Scene) -> None:
        rules, painter, players = self._rules, self._painter, bodies(scene.states)
        leader = players[scene.leader]
        corner = self._camera(leader["x"] + rules.width / 2, leader["y"] + rules.height / 2)
        gone = {
            "coin": coins_taken(scene.states[scene.leader], rules.coins),
            "key": [int(leader["keys_taken"]) >> number & 1 for number in range(64)],
            "door": [int(leader["doors_open"]) >> number & 1 for number in range(64)],
        }
        surface.fill(SHADOW)
        surface.set_clip(pygame.Rect((-corner[0], -corner[1]), self._extent.tolist()))
        painter.scenery(surface, corner)
        painter.items(surface, corner, gone)
        surface.set_clip(None)
        for at in sorted(range(len(players)), key=lambda at: at == scene.leader):
            player, colour = (
                players[at],
                PALETTE[scene.colours[at % len(scene.colours)] % len(PALETTE)],
            )
            area = painter.rect((player["x"], player["y"], rules.width, rules.height), corner)
            faded = 0.7 if player["status"] == DEAD else 0.4 * (at != scene.leader)
            art.draw_player(surface, area, blend(colour, art.SKY, faded), int(player["facing"]))
        captions = {"coins": f"{leader['coins']} of {rules.coins}"} if rules.coins else {}
        if "key" in self._layout.boxes:
            captions["keys"] = str(leader["keys"])
        if scene.overlay:
            place = self._layout.place(
                leader["x"] + rules.width / 2, leader["y"] + rules.height / 2
            )
            captions |= {name: str(value) for name, value in place.items()}
        self.draw_captions(surface, scene, captions)
        if leader["status"] != RUNNING:
            word = "Won" if leader["status"] == WON else "Lost"
            write(surface, word, 64, center=surface.get_rect().center)
