"""What goes round a picture of a level: rulers, a heading and a legend."""

import io
from collections.abc import Sequence
from typing import Literal, NamedTuple

import pygame

from botcade.core.errors import InputError
from botcade.show.paint import SHADOW, WHITE, Colour, font

MOST_PIXELS = 100_000_000
GAP = 8  # pixels between the parts of a picture
RULER = 28, 20  # the width of the one for rows, and the height of the one for columns
LEAST_WIDTH = 560  # of a heading or a legend
INK, SWATCH = (31, 41, 55), (150, 190, 230)
VERDICT_INKS = {
    "winnable with flaws": (190, 110, 0),
    "winnable": (22, 128, 72),
    "unwinnable": (196, 32, 44),
    "unknown": (190, 110, 0),
}


class Symbol(NamedTuple):
    """One line of a legend."""

    shape: Literal["line", "area", "frame", "cross"]
    colour: Colour
    meaning: str


def blank(size: tuple[int, int]) -> pygame.Surface:
    if size[0] * size[1] > MOST_PIXELS:
        raise InputError("that is too much to draw in one picture; check fewer or smaller levels")
    surface = pygame.Surface(size, depth=24)
    surface.fill(WHITE)
    return surface


def stacked(parts: Sequence[pygame.Surface]) -> pygame.Surface:
    """One below another."""
    height = sum(part.height + GAP for part in parts)
    sheet, top = blank((max(part.width for part in parts), height)), GAP // 2
    for part in parts:
        top += sheet.blit(part, (0, top)).height + GAP
    return sheet


def ruled(
    picture: pygame.Surface, tile: int, column: int = 0, row: int = 0, row_height: float = 0
) -> pygame.Surface:
    """With column numbers above and row numbers beside it, from those of its top left tile."""
    left, top = RULER
    sheet = blank((left + picture.width, top + picture.height))
    sheet.blit(picture, RULER)
    every = next(step for step in (5, 10, 20, 50, 100) if step * tile >= 50 or step == 100)
    for number in range(column + -column % every, column + picture.width // tile, every):
        x = left + (number - column) * tile + tile // 2
        pygame.draw.line(sheet, INK, (x, top - 4), (x, top - 1))
        label = font(18).render(str(number), True, INK)
        sheet.blit(label, label.get_rect(midbottom=(x, top - 4)).clamp(sheet.get_rect()))
    row_height = row_height or tile
    for number in range(row + -row % every, row + round(picture.height / row_height), every):
        y = top + int((number - row + 0.5) * row_height)
        pygame.draw.line(sheet, INK, (left - 4, y), (left - 1, y))
        label = font(18).render(str(number), True, INK)
        sheet.blit(label, label.get_rect(midright=(left - 5, y)))
    return sheet


def heading(name: str, verdict: str, note: str, width: int) -> pygame.Surface:
    width = max(width, LEAST_WIDTH) - RULER[0]
    texts = (f"{name}: {verdict}", 28, VERDICT_INKS.get(verdict, INK)), (note, 21, INK)
    lines = [
        font(size).render(text.encode(errors="replace").decode(), True, ink, WHITE, width)
        for text, size, ink in texts
    ]
    sheet = blank((RULER[0] + width, sum(line.height for line in lines) + GAP))
    sheet.fblits([(lines[0], (RULER[0], GAP)), (lines[1], (RULER[0], GAP + lines[0].height))])
    return sheet


def draw_route(surface: pygame.Surface, colour: Colour, points: Sequence[tuple[int, int]]) -> None:
    if len(points) > 1:
        pygame.draw.lines(surface, SHADOW, False, points, 4)
        pygame.draw.lines(surface, colour, False, points, 2)


def draw_cross(surface: pygame.Surface, colour: Colour, x: int, y: int) -> None:
    for ink, width in ((WHITE, 6), (colour, 3)):
        for lean in (-6, 6):
            pygame.draw.line(surface, ink, (x - lean, y - 6), (x + lean, y + 6), width)


def legend(symbols: Sequence[Symbol], width: int) -> pygame.Surface:
    width, line = max(width, LEAST_WIDTH), 26
    sheet, (x, y) = blank((width, line * len(symbols))), (RULER[0], 0)
    for shape, colour, meaning in symbols:
        label = font(20).render(meaning, True, INK)
        if x > RULER[0] and x + 36 + label.width > width:
            x, y = RULER[0], y + line
        swatch = sheet.fill(colour if shape == "area" else SWATCH, (x, y + 2, 30, 20))
        if shape == "line":
            draw_route(sheet, colour, [swatch.midleft, (swatch.right - 1, swatch.centery)])
        elif shape == "frame":
            pygame.draw.rect(sheet, colour, swatch.inflate(-12, 0), 3)
        elif shape == "cross":
            draw_cross(sheet, colour, *swatch.center)
        x = sheet.blit(label, label.get_rect(midleft=(x + 36, swatch.centery))).right + 20
    return sheet.subsurface((0, 0, width, y + line))


def png(surface: pygame.Surface) -> bytes:
    file = io.BytesIO()
    pygame.image.save(surface, file, "png")
    return file.getvalue()
