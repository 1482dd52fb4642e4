"""Levels drawn whole, each with its route or its blocking place, as a page or a picture."""

import io
import math
from collections import Counter
from pathlib import Path
from typing import cast

import numpy as np
import pygame

from botcade.core.errors import InputError
from botcade.core.files import replacing, write_text
from botcade.core.verdict import Verdict
from botcade.games.platformer import art, search
from botcade.games.platformer.game import Platformer
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.view import Canvas
from botcade.show import pages
from botcade.show.paint import PALETTE, SHADOW, WHITE, gradient

STRIP = 1000  # columns; a longer level is cut into strips, one below another
PAGE_STRIP = 65  # the same on a page, whose width they fill
GAP = 8  # pixels between strips, and between levels
MOST_PIXELS = 100_000_000
ROUTE, BLOCK, DOUBT = (255, 255, 255), (226, 48, 60), (255, 170, 30)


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


def _mark(canvas: Canvas, verdict: Verdict, trail: list[list[float]]) -> None:
    surface = canvas.surface
    points = [canvas.point(x, y - 6) for x, y in trail]
    if len(points) > 1:
        pygame.draw.lines(surface, SHADOW, False, points, 4)
        pygame.draw.lines(surface, ROUTE, False, points, 2)
    for death in verdict.details.get("deaths", ()):
        x, y = canvas.point(t.TILE * death["column"] + 8, t.TILE * death["row"] + 8)
        for colour, width in ((WHITE, 6), (BLOCK, 3)):
            for lean in (-6, 6):
                pygame.draw.line(surface, colour, (x - lean, y - 6), (x + lean, y + 6), width)
    if verdict.verdict != "winnable":
        column = verdict.details.get("blocked_column", verdict.details["furthest_column"])
        colour = BLOCK if verdict.verdict == "unwinnable" else DOUBT
        band = pygame.Rect(canvas.point(t.TILE * column, 0), (t.TILE, surface.height))
        pygame.draw.rect(surface, colour, band.inflate(6, 0), 3)


def picture(verdict: Verdict, strip: int = STRIP) -> pygame.Surface:
    """A checked level, with the route and the sloppy player's deaths, or the place that blocks."""
    game = cast(Platformer, verdict.game)
    width, height = game.rules.cells.shape
    trail = np.zeros((0, 2))
    if verdict.verdict == "winnable":
        buttons = np.packbits(verdict.complete().actions, axis=1, bitorder="little")[:, 0]
        trail, _ = search.follow(game.rules, search.first_state(game.rules), buttons)
    strip = math.ceil(width / math.ceil(width / strip))  # so that the last is not a sliver
    firsts, pitch = range(0, width, strip), t.TILE * height + GAP
    size = t.TILE * min(width, strip), pitch * len(firsts) - GAP
    surface = _blank(size)
    for number, first in enumerate(firsts):
        shape = t.TILE * min(strip, width - first), t.TILE * height
        canvas = Canvas(surface.subsurface((0, number * pitch), shape), t.TILE * first, 0, 1)
        _draw_strip(canvas, game, slice(first, first + strip))
        near = np.flatnonzero(abs(trail[:, 0] / t.TILE - first - strip / 2) < strip / 2 + 2)
        _mark(canvas, verdict, trail[near[0] : near[-1] + 1].tolist() if len(near) else [])
    return surface


def _blank(size: tuple[int, int]) -> pygame.Surface:
    if size[0] * size[1] > MOST_PIXELS:
        raise InputError("that is too much to draw in one picture; check fewer or smaller levels")
    surface = pygame.Surface(size, depth=24)
    surface.fill(WHITE)
    return surface


def _png(surface: pygame.Surface) -> bytes:
    file = io.BytesIO()
    pygame.image.save(surface, file, "png")
    return file.getvalue()


def _card(number: int, verdict: Verdict) -> pages.Card:
    swept = (f"{key}={value}" for key, value in verdict.swept.items())
    title = f"{' '.join([verdict.level or f'Level {number}', *swept])}: {verdict.verdict}"
    if verdict.game is None:
        return pages.Card(title, note=verdict.reason, wide=True)
    image = pages.embedded(_png(picture(verdict, PAGE_STRIP)), "png")
    note = " ".join([verdict.summary, *verdict.details["warnings"]])
    return pages.Card(title, image, note, wide=True, scrolls=True)


def write_report(verdicts: list[Verdict], path: Path) -> None:
    if path.suffix.lower() == ".png":
        pictures = [picture(verdict) for verdict in verdicts if verdict.game is not None]
        if not pictures:
            raise InputError(f"{path}: no level could be read, so there is nothing to draw")
        tops = np.cumsum([0, *(each.height + GAP for each in pictures)]).tolist()
        sheet = _blank((max(each.width for each in pictures), tops[-1] - GAP))
        sheet.fblits([(each, (0, top)) for each, top in zip(pictures, tops, strict=False)])
        with replacing(path) as draft:
            draft.write_bytes(_png(sheet))
        return
    tally = Counter(verdict.verdict for verdict in verdicts)
    figures = {str(name): f"{count:,}" for name, count in tally.most_common()}
    key = (
        "A white line is a route that wins, and red crosses are where a sloppy player's runs end. "
        "A red frame is the place that nothing gets past; an orange one is as far as the search "
        "got. Columns are counted from 0."
    )
    cards = [_card(number, verdict) for number, verdict in enumerate(verdicts, 1)]
    write_text(path, pages.page("Can these levels be won?", key, figures, cards))
