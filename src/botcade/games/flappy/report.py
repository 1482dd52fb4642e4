"""The report on a check: for a sweep, where the game is impossible and how hard it is elsewhere."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, SymLogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from botcade.core.files import replacing, write_text
from botcade.core.types import Array
from botcade.core.verdict import Verdict
from botcade.games.flappy.checking import HUMAN_EPISODES, HUMAN_PIPES
from botcade.show import plots
from botcade.show.pages import Card, embedded_figure, page

COLOURS = {"winnable": "#bfe6cf", "unwinnable": "#e2574c", "unknown": "#b6bcc6", "error": "#4b5563"}
MEASURES = {
    "timing_slack_ms": "Timing slack (ms)",
    "human_median_pipes": f"Modelled human's median score (up to {HUMAN_PIPES})",
}
HUMAN_TICKS = (0, 1, 3, 10, 30, HUMAN_PIPES)
NOTE = (
    "Verdicts and slack are proved, against the worst course, for a player who sees the whole "
    "screen. Slack is how late every tap may land. The score is that of a modelled human, over "
    f"{HUMAN_EPISODES} random courses."
)


def write_report(verdicts: list[Verdict], path: Path) -> None:
    for verdict in verdicts:
        verdict.complete()
    if path.suffix.lower() == ".html":
        write_text(path, _sweep_page(verdicts) if verdicts[0].swept else _single_page(verdicts[0]))
    else:
        with replacing(path) as draft:
            _figure(verdicts).savefig(draft, format="png", dpi=110)


def _single_page(verdict: Verdict) -> str:
    shown = {"smallest_gap": "Smallest winnable gap", **MEASURES}
    figures: dict[str, str] = {"Verdict": verdict.verdict}
    figures |= {title: _text(verdict.details.get(key)) for key, title in shown.items()}
    settings = verdict.game.settings.model_dump(mode="json") if verdict.game else {}
    return page("Flappy", verdict.summary, figures, [Card("Rules", note=NOTE, table=settings)])


def _sweep_page(verdicts: list[Verdict]) -> str:
    names: list[str] = [verdict.verdict for verdict in verdicts]
    tally = {name: f"{names.count(name):,}" for name in COLOURS if name in names}
    rows = {
        ", ".join(f"{key} = {value}" for key, value in verdict.swept.items()): (
            verdict.reason
            if verdict.verdict in ("unknown", "error")
            else f"{verdict.verdict}; slack {_text(verdict.timing_slack_ms, ' ms')}; "
            f"modelled human {verdict.human_median_pipes}"
        )
        for verdict in verdicts
    }
    cards = [
        Card("Where it is impossible, and how hard", embedded_figure(_figure(verdicts)), wide=True),
        Card("Every point", table=rows, wide=True),
    ]
    return page(f"Flappy by {' and '.join(verdicts[0].swept)}", NOTE, tally, cards)


def _text(value: Any, unit: str = "") -> str:
    return "none" if value is None else f"{value:g}{unit}"


def _figure(verdicts: list[Verdict]) -> Figure:
    """Without a sweep, the rules are one point on the axis of gaps."""
    points = [v.swept or {"gap": v.game.settings.gap if v.game else 0} for v in verdicts]
    axes = {key: np.unique([point[key] for point in points]) for key in points[0]}
    shape = tuple(len(values) for values in axes.values())
    kinds = np.reshape([list(COLOURS).index(v.verdict) for v in verdicts], shape)
    grids = [
        np.array([v.details.get(key) for v in verdicts], float).reshape(shape) for key in MEASURES
    ]
    figure = Figure((10.5, 3.9), layout="constrained")
    (_draw_lines if len(axes) == 1 else _draw_maps)(figure, axes, kinds, grids)
    found = [name for index, name in enumerate(COLOURS) if index in kinds]
    keys: list[Artist] = [Patch(color=COLOURS[name], label=name) for name in found]
    loose = [
        (*point.values(), verdict.timing_slack_ms)[:2]
        for point, verdict in zip(points, verdicts, strict=True)
        if verdict.verdict == "winnable" and not verdict.timing_slack_exact
    ]
    if loose:
        slack_panel, label = figure.axes[len(axes) - 1], "slack is at least this"
        keys += slack_panel.plot(*zip(*loose, strict=True), "+", color=plots.ORANGE, label=label)
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    return figure


def _edges(values: Array) -> Array:
    """The boundaries of cells around these values."""
    if len(values) == 1:
        return values[0] + np.array([-0.5, 0.5])
    wider = np.pad(values.astype(float), 1, "reflect", reflect_type="odd")
    return (wider[1:] + wider[:-1]) / 2


def _draw_verdicts(panel: Axes, across: Array, up: Array, kinds: Array, **style: Any) -> None:
    colours = ListedColormap(list(COLOURS.values()))
    panel.pcolormesh(across, up, kinds, cmap=colours, vmin=0, vmax=3, rasterized=True, **style)


def _draw_lines(figure: Figure, axes: dict[str, Array], kinds: Array, grids: list[Array]) -> None:
    ((name, values),) = axes.items()
    for panel, title, grid in zip(figure.subplots(1, 2), MEASURES.values(), grids, strict=True):
        top = 1.08 * np.nanmax(grid, initial=1)
        limits = np.array([-0.04 * top, top])
        _draw_verdicts(panel, _edges(values), limits, kinds[None], alpha=0.7)
        panel.plot(values, grid, color=plots.BLUE, marker="o", markersize=4)
        panel.set(title=title, xlabel=name, ylim=limits)
        panel.yaxis.set_major_locator(MaxNLocator(integer=True))
        panel.spines[["top", "right"]].set_visible(False)


def _draw_maps(figure: Figure, axes: dict[str, Array], kinds: Array, grids: list[Array]) -> None:
    across, up = map(_edges, axes.values())
    panels = figure.subplots(1, 3, sharey=True)
    for panel, title in zip(panels, ("Verdict", *MEASURES.values()), strict=True):
        _draw_verdicts(panel, across, up, kinds.T)
        panel.set_xlabel(next(iter(axes)))
        panel.set_title(title.replace(" median", "\nmedian"), fontsize=11)
    panels[0].set_ylabel(list(axes)[1])
    scales: list[dict[str, Any]] = [{"vmin": 0}, {"norm": SymLogNorm(1, vmin=0, vmax=HUMAN_PIPES)}]
    for panel, grid, scale in zip(panels[1:], grids, scales, strict=True):
        winnable = np.where(kinds == 0, grid, np.nan).T
        mesh = panel.pcolormesh(across, up, winnable, cmap="YlGnBu", rasterized=True, **scale)
        figure.colorbar(mesh, ticks=HUMAN_TICKS if "norm" in scale else None, format="%g")
