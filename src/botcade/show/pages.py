"""Self-contained HTML pages: a title, headline figures and cards. All text in them is escaped."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import jinja2

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LARGEST_SVG = 150_000  # bytes


@dataclass(frozen=True)
class Card:
    title: str
    image: str = ""  # from `embedded` or `embedded_figure`
    note: str = ""
    table: Mapping[str, Any] = field(default_factory=dict)
    wide: bool = False  # takes a whole row
    scrolls: bool = False  # its image keeps its size, and is not shrunk to fit


def embedded(data: bytes, kind: str) -> str:
    """An image of a kind such as "png" as an address that holds it."""
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def embedded_figure(figure: "Figure") -> str:
    """As an SVG, or as a PNG if it has so many points that an SVG would be large."""
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    if file.tell() <= LARGEST_SVG:
        return embedded(file.getvalue(), "svg+xml")
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=120, metadata={"Software": None})
    return embedded(file.getvalue(), "png")


def page(title: str, summary: str, figures: Mapping[str, str], cards: Sequence[Card]) -> str:
    templates = jinja2.Environment(loader=jinja2.PackageLoader("botcade.show"), autoescape=True)
    return templates.get_template("page.html").render(
        title=title, summary=summary, figures=figures, cards=cards
    )
