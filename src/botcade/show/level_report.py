"""Checked levels as a page or as one picture. Their game draws each level."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import pygame

from botcade.core.errors import InputError
from botcade.core.files import replacing, write_text
from botcade.core.verdict import Verdict
from botcade.show import level_chart as chart
from botcade.show import pages

# A report draws about this many, and then only lists its levels: 70 side-scrollers of usual size.
PIXELS_DRAWN = 80_000_000
# (verdict, whether it is for a page) -> its level with rulers, marks and a legend
Painter = Callable[[Verdict, bool], pygame.Surface]


def _named(verdicts: list[Verdict]) -> Iterator[tuple[int, str, Verdict]]:
    for at, verdict in enumerate(verdicts):
        swept = (f"{key}={value}" for key, value in verdict.swept.items())
        yield at, " ".join([verdict.level or f"Level {at + 1}", *swept]), verdict


def _pictures(verdicts: list[Verdict], paint: Painter, for_page: bool) -> dict[int, pygame.Surface]:
    """By their places in `verdicts`: as many as fit, those with something wrong first."""
    pictures, widest, height = {}, 0, 0
    for at in sorted(range(len(verdicts)), key=lambda at: verdicts[at].passed):
        if verdicts[at].game is not None and widest * height < PIXELS_DRAWN:
            pictures[at] = picture = paint(verdicts[at], for_page)
            widest, height = max(widest, picture.width), height + picture.height
    return pictures


def _note(verdict: Verdict) -> str:
    return " ".join([verdict.summary, *verdict.details.get("warnings", ())])


def _write_picture(verdicts: list[Verdict], path: Path, paint: Painter) -> None:
    pictures, parts = _pictures(verdicts, paint, for_page=False), []
    if not pictures:
        raise InputError(f"{path}: no level could be read, so there is nothing to draw")
    for at, name, verdict in _named(verdicts):
        if level := pictures.get(at):
            parts += [chart.heading(name, verdict.outcome, _note(verdict), level.width), level]
    if others := len(verdicts) - len(pictures):
        parts.append(
            chart.heading(f"{others:,} more", "not drawn", "An .html report lists all.", 0)
        )
    with replacing(path) as draft:
        draft.write_bytes(chart.png(chart.stacked(parts)))


def write_report(verdicts: list[Verdict], path: Path, paint: Painter, summary: str) -> None:
    if path.suffix.lower() == ".png":
        _write_picture(verdicts, path, paint)
        return
    pictures, cards = _pictures(verdicts, paint, for_page=True), []
    listed: dict[str, dict[str, str]] = {}
    for at, name, verdict in _named(verdicts):
        if at in pictures:
            image = pages.embedded(chart.png(pictures[at]), "png")
            title = f"{name}: {verdict.outcome}"
            cards.append(pages.Card(title, image, _note(verdict), wide=True, scrolls=True))
        else:
            listed.setdefault(verdict.outcome, {})[f"{at + 1}. {name}"] = _note(verdict)
    cards += [pages.Card(f"Not drawn: {it}", table=listed[it], wide=True) for it in sorted(listed)]
    tally = Counter(verdict.outcome for verdict in verdicts)
    figures = {name: f"{count:,}" for name, count in tally.most_common()}
    write_text(path, pages.page("Can these levels be won?", summary, figures, cards))
