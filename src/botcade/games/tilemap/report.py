"""A checked level drawn whole: the area reached, the route, the missed coins and the traps."""

import math
from pathlib import Path
from typing import cast

import numpy as np
import pygame

from botcade.core.batch import Batch
from botcade.core.replay import Replay
from botcade.core.types import Array
from botcade.core.verdict import Verdict
from botcade.games.tilemap import art
from botcade.games.tilemap.checker import LevelVerdict
from botcade.games.tilemap.game import Tilemap
from botcade.games.tilemap.rules import bodies
from botcade.search.explorer.space import tape_bot
from botcade.show import level_chart as chart
from botcade.show import level_report
from botcade.show.paint import WHITE, blend, write

PAGE_WIDTH, PICTURE_WIDTH = 1008, 2048  # pixels; a longer level is cut into strips
SMALLEST_TILE, USUAL_TILE, LARGEST_TILE, MOST_PIXELS = 2, 14, 32, 24_000_000
REACHED, TRAP, MISSED, SHADE = (70, 200, 120), (255, 140, 20), (226, 48, 60), 0.38
START = (60, 130, 250)


def _name(role: str, kind: str) -> str:
    return "one-way platform" if role == "one_way" else f"{kind} {role}".strip()


def _tile_and_strip(game: Tilemap, width: int) -> tuple[int, int]:
    """The pixels to a cell, and the columns to a strip."""
    columns, rows = game.layout.columns, game.layout.rows
    tile = min(max(width // columns, USUAL_TILE), LARGEST_TILE)
    tile = max(SMALLEST_TILE, min(tile, math.isqrt(MOST_PIXELS // (columns * rows))))
    return tile, math.ceil(columns / math.ceil(columns / (width // tile)))


def _trail(game: Tilemap, replay: Replay) -> Array:
    """The middle of the body at each step."""
    batch, places = Batch(game, tape_bot(np.array(replay.actions)), [replay.seed]), []
    for _ in range(len(replay.actions) + 1):
        places.append(bodies(batch.episodes.states)[["x", "y"]].item())
        batch.advance()
    return np.add(places, (game.rules.width / 2, game.rules.height / 2))


def _shade(surface: pygame.Surface, cells: Array, colour: tuple[int, int, int]) -> None:
    veil = pygame.Surface(cells.T.shape, pygame.SRCALPHA)
    veil.fill(colour)
    pygame.surfarray.pixels_alpha(veil)[:] = cells.T * round(255 * SHADE)
    surface.blit(pygame.transform.scale(veil, surface.size))


class _Sheet:
    def __init__(self, verdict: LevelVerdict, tile: int) -> None:
        self._verdict, self._game = verdict, cast(Tilemap, verdict.game)
        self._painter = painter = art.Painter(self._game, tile)
        self._cell = np.array(self._game.layout.tile_size) * painter.scale
        self._route = _trail(self._game, verdict.replay) if verdict.replay else np.zeros((0, 2))
        self._trapped = np.zeros_like(verdict.reached)
        for cells in verdict.trap_cells:
            self._trapped[tuple(cells.T)] = True

    def strip(self, first: int, count: int) -> pygame.Surface:
        verdict, rules, painter = self._verdict, self._game.rules, self._painter
        columns, corner = np.s_[:, first : first + count], (first * painter.tile, 0)
        surface = chart.blank((count * painter.tile, max(1, round(rules.rows * self._cell[1]))))
        painter.scenery(surface, corner)
        _shade(surface, (verdict.reached & ~self._trapped)[columns], REACHED)
        _shade(surface, self._trapped[columns], TRAP)
        painter.fittings(surface, corner)
        painter.items(surface, corner, {})
        for name, room in self._game.layout.rooms.items():
            area = pygame.draw.rect(surface, WHITE, painter.rect(room, corner), 1)
            if area.width:
                write(surface, name, 22, topleft=(area.left + 6, area.top + 4))
        points = self._route * painter.scale - corner
        near = np.flatnonzero(abs(points[:, 0] - surface.width / 2) < surface.width)
        for stretch in np.split(near, np.flatnonzero(np.diff(near) > 1) + 1):
            chart.draw_route(surface, WHITE, points[stretch].round().tolist())
        start = rules.start_x, rules.start_y, rules.width, rules.height
        art.draw_player(surface, painter.rect(start, corner), START, 1)
        for place in verdict.details["unreached"]:
            frame = self._area(place, corner).inflate(10, 10)
            pygame.draw.rect(surface, MISSED, frame, 3)
        for number, place in enumerate(verdict.details["traps"], 1):
            x, y = self._area(place, corner).center
            chart.draw_cross(surface, MISSED, x, y)
            write(surface, str(number), 22, midbottom=(x, y - 8))
        column, row = self._game.layout.first_cell
        return chart.ruled(surface, painter.tile, column + first, row, self._cell[1])

    def _area(self, place: dict[str, int], corner: tuple[int, int]) -> pygame.Rect:
        cell = np.subtract((place["column"], place["row"]), self._game.layout.first_cell)
        return pygame.Rect((cell * self._cell - corner).tolist(), self._cell.tolist())

    def symbols(self) -> list[chart.Symbol]:
        details, trapped = self._verdict.details, blend(art.SKY, TRAP, SHADE)
        symbols = [
            (True, chart.Symbol("area", blend(art.SKY, REACHED, SHADE), "reached")),
            (len(self._route), chart.Symbol("line", WHITE, "a route that wins")),
            (details["unreached"], chart.Symbol("frame", MISSED, "a coin not reached")),
            (
                details["traps"],
                chart.Symbol("cross", MISSED, "a trap, or a door that wastes a key"),
            ),
            (self._trapped.any(), chart.Symbol("area", trapped, "trapped: no win and no death")),
            (True, chart.Symbol("area", START, "start")),
        ]
        shapes = [
            chart.Symbol("area", art.colour_of(role, kind), _name(role, kind))
            for role in self._painter.shapes
            for kind in dict.fromkeys(self._painter.kinds.get(role, [""]))
        ]
        return [symbol for is_shown, symbol in symbols if is_shown] + shapes


def picture(verdict: Verdict, for_page: bool = False) -> pygame.Surface:
    game = cast(Tilemap, verdict.game)
    tile, strip = _tile_and_strip(game, PAGE_WIDTH if for_page else PICTURE_WIDTH)
    sheet, columns = _Sheet(cast(LevelVerdict, verdict), tile), game.layout.columns
    strips = [sheet.strip(it, min(strip, columns - it)) for it in range(0, columns, strip)]
    return chart.stacked([*strips, chart.legend(sheet.symbols(), strips[0].width)])


def write_report(verdicts: list[Verdict], path: Path) -> None:
    summary = "Columns and rows are counted from 0. Enemies and all else under ignore play no part."
    level_report.write_report(verdicts, path, picture, summary)
