"""Levels drawn whole, each with its route or how far the player gets, as a page or a picture."""

import math
from pathlib import Path
from typing import cast

import numpy as np
import pygame

from botcade.core.types import Array
from botcade.core.verdict import Verdict
from botcade.games.platformer import art, reach, search
from botcade.games.platformer.game import Platformer
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.view import Canvas
from botcade.show import level_chart as chart
from botcade.show import level_report
from botcade.show.paint import PALETTE, SHADOW, blend, gradient

STRIP = 1000  # columns; a longer level is cut into strips, one below another
PAGE_STRIP = 63  # the same on a page, whose width they fill
ROUTE, BLOCK, DOUBT, DUSK = (255, 255, 255), (226, 48, 60), (255, 170, 30), 0.45
SYMBOLS = {
    "route": chart.Symbol("line", ROUTE, "a route that wins"),
    "deaths": chart.Symbol("cross", BLOCK, "where a sloppy player fails"),
    "attempt": chart.Symbol("line", DOUBT, "the way to the furthest firm ground found"),
    "unknown": chart.Symbol("frame", DOUBT, "the furthest column found"),
    "unwinnable": chart.Symbol("frame", BLOCK, "what nothing gets past"),
    "beyond": chart.Symbol("area", blend(art.SKY_TOP, SHADOW, DUSK), "out of the player's reach"),
}


def _draw_strip(canvas: Canvas, game: Platformer, columns: slice) -> None:
    rules = game.rules
    canvas.surface.blit(gradient(canvas.surface.size, art.SKY_TOP, art.SKY_LOW))
    canvas.terrain(rules, t.tiles_of(rules)[columns], columns.start, show_hidden=True)
    markers = t.markers_of(rules)[columns]
    for column, row in np.argwhere(markers).tolist():
        winged, kind = divmod(int(markers[column, row]), t.WINGED)
        x, y = t.TILE * (columns.start + column) + 8, t.TILE * row + 15
        x, y = (x + 8, y - t.TILE) if kind == t.PLANT else (x, y)
        canvas.stand(art.body(kind, bool(winged), 0, -1, 1), x, y)
    start = t.TILE * rules.start_column + 8, t.TILE * max(0, rules.start_row) + 15
    canvas.stand(art.robot(PALETTE[0], rules.mode, rules.mode == 0, 0, 1, 1), *start)


def _trail(game: Platformer, verdict: Verdict) -> Array:
    """The player's x and y on each tick of the route, or of the best attempt."""
    actions = verdict.details["actions" if verdict.verdict == "winnable" else "furthest_actions"]
    buttons = np.packbits(np.array(actions, np.uint8).reshape(-1, 5), axis=1, bitorder="little")
    return search.follow(game.rules, search.first_state(game.rules), buttons[:, 0])[0]


def _dim(canvas: Canvas, beyond: Array) -> None:
    veil = pygame.Surface(beyond.shape, pygame.SRCALPHA)
    veil.fill(SHADOW)
    pygame.surfarray.pixels_alpha(veil)[:] = beyond * round(255 * DUSK)
    canvas.surface.blit(pygame.transform.scale(veil, canvas.surface.size))


def _mark(canvas: Canvas, verdict: Verdict, trail: Array) -> None:
    surface, won = canvas.surface, verdict.verdict == "winnable"
    points = [canvas.point(x, y - 6) for x, y in trail.tolist()]
    chart.draw_route(surface, ROUTE if won else DOUBT, points)
    for death in verdict.details.get("deaths", ()):
        place = canvas.point(t.TILE * death["column"] + 8, t.TILE * death["row"] + 8)
        chart.draw_cross(surface, BLOCK, *place)
    if not won:
        column = verdict.details.get("blocked_column", verdict.details["furthest_column"])
        band = pygame.Rect(canvas.point(t.TILE * column, 0), (t.TILE, surface.height))
        pygame.draw.rect(surface, SYMBOLS[verdict.verdict].colour, band.inflate(6, 0), 3)


def picture(verdict: Verdict, for_page: bool = False) -> pygame.Surface:
    """A checked level with its rulers, its marks and their legend."""
    game = cast(Platformer, verdict.complete().game)
    (width, height), trail = game.rules.cells.shape, _trail(game, verdict)
    bound = reach.blocked(game.rules) if verdict.verdict == "unwinnable" else None
    most = PAGE_STRIP if for_page else STRIP
    strip = math.ceil(width / math.ceil(width / most))  # so that the last is not a sliver
    strips = []
    for first in range(0, width, strip):
        columns = slice(first, first + strip)
        surface = chart.blank((t.TILE * min(strip, width - first), t.TILE * height))
        canvas = Canvas(surface, t.TILE * first, 0, 1)
        _draw_strip(canvas, game, columns)
        if bound:
            _dim(canvas, ~bound.reached[columns])
        near = np.flatnonzero(abs(trail[:, 0] / t.TILE - first - strip / 2) < strip / 2 + 2)
        _mark(canvas, verdict, trail[near[0] : near[-1] + 1] if len(near) else trail[:0])
        strips.append(chart.ruled(surface, t.TILE, first))
    shown = {verdict.verdict, "route" if verdict.verdict == "winnable" else "attempt"}
    shown |= {"deaths"} if verdict.details.get("deaths") else {"beyond"} if bound else set()
    symbols = [symbol for name, symbol in SYMBOLS.items() if name in shown]
    return chart.stacked([*strips, chart.legend(symbols, strips[0].width)])


def write_report(verdicts: list[Verdict], path: Path) -> None:
    level_report.write_report(verdicts, path, picture, "Columns and rows are counted from 0.")
