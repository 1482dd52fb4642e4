"""Plots of how a population learned, and of a network. None needs a display or Graphviz."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import MaxNLocator

from botcade.core.bot import Diagram
from botcade.show.network_layout import layout

BLUE, ORANGE, GREEN, GREY = "#2a7fd4", "#e8743b", "#2fa36b", "#6b7280"
MOST_LABELS = 24
MOST_SPECIES = 60
SMOOTHED_FROM = 60  # generations


def new_axes(
    x_label: str, y_label: str, size: tuple[float, float] = (6.4, 3.4)
) -> tuple[Figure, Axes]:
    figure = Figure(size, layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
    return figure, axes


def fitness_figure(
    best: Sequence[float], mean: Sequence[float], stdev: Sequence[float], label: str = "fitness"
) -> Figure:
    figure, axes = new_axes("generation", label)
    generations, middle = np.arange(1, len(best) + 1), np.array(mean)
    marker = "o" if len(best) < 30 else None
    axes.plot(generations, best, color=ORANGE, marker=marker, label="best")
    axes.plot(generations, mean, color=BLUE, marker=marker, label="mean")
    upper = np.minimum(middle + stdev, best)
    axes.fill_between(generations, middle, upper, color=BLUE, alpha=0.15, lw=0, label="to +1 s.d.")
    if middle.min() > 0 and max(best) > 200 * middle.min():
        axes.set_yscale("log")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend(frameon=False)
    return figure


def progress_figure(
    values: Sequence[float], label: str, levels: Mapping[str, float] | None = None
) -> Figure:
    """A value for each generation, with a dashed line at each of `levels`."""
    figure, axes = new_axes("generation", label)
    generations, window = np.arange(1, len(values) + 1), len(values) // SMOOTHED_FROM * 5
    marker = "o" if len(values) < 30 else None
    axes.plot(generations, values, color=BLUE, marker=marker, alpha=0.3 if window else 1)
    if window:
        trend = np.convolve(values, np.ones(window) / window, "valid")
        name = f"mean of {window} generations"
        axes.plot(generations[window // 2 :][: len(trend)], trend, color=BLUE, label=name)
    for (name, level), colour in zip((levels or {}).items(), cycle((GREY, GREEN, ORANGE))):
        axes.axhline(level, color=colour, linestyle="--", lw=1, label=name)
    if window or levels:
        axes.legend(frameon=False)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure


def _bar_axes(names: Sequence[str], label: str) -> tuple[Figure, Axes]:
    figure, axes = new_axes(label, "", (6.4, 1.3 + 0.45 * len(names)))
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(axis="y", visible=False)
    return figure, axes


def means_figure(means: Mapping[str, tuple[float, float, float]], label: str) -> Figure:
    """A bar for each name's (mean, low, high). The first stands out."""
    figure, axes = _bar_axes(list(means), label)
    mean, low, high = np.array(list(means.values())).T
    colours = [ORANGE] + [BLUE] * (len(mean) - 1)
    errors = np.abs([mean - low, high - mean])
    bars = axes.barh(range(len(mean)), mean, 0.6, xerr=errors, color=colours, capsize=3)
    axes.bar_label(
        bars, [f"{it:,.0f}" if abs(it) >= 100 else f"{it:.3g}" for it in mean], padding=4
    )
    axes.use_sticky_edges = bool((low >= 0).all())
    axes.margins(x=0.15)
    return figure


def results_figure(shares: Mapping[str, Sequence[float]]) -> Figure:
    """For each opponent, the shares of games won, drawn and lost."""
    figure, axes = _bar_axes([f"against {name}" for name in shares], "% of games")
    start = np.zeros(len(shares))
    parts = zip(("won", "drawn", "lost"), (GREEN, GREY, ORANGE), strict=True)
    for (name, colour), part in zip(parts, 100 * np.array(list(shares.values())).T, strict=True):
        bars = axes.barh(range(len(part)), part, 0.6, left=start, color=colour, label=name)
        texts = [f"{it:.0f}" * (it >= 4) for it in part.tolist()]
        axes.bar_label(bars, texts, label_type="center", color="white")
        start += part
    axes.set_xlim(0, 100)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure


def species_figure(sizes: Sequence[Mapping[int, int]]) -> Figure:
    """`sizes[generation]` maps each living species to its number of members."""
    figure, axes = new_axes("generation", "genomes in each species")
    # In a long run, species far apart in time share a band.
    bands = np.zeros((MOST_SPECIES, len(sizes)))
    for generation, living in enumerate(sizes):
        for species, size in living.items():
            bands[(species - 1) % MOST_SPECIES, generation] += size
    bands = bands[bands.any(axis=1)]
    edges = np.arange(len(sizes) + 1) + 0.5
    axes.stackplot(edges, np.hstack([bands, bands[:, -1:]]), step="post", alpha=0.85, lw=0)
    axes.margins(0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure


def network_figure(diagram: Diagram, names: Mapping[int, str]) -> Figure:
    """Blue links excite and orange ones inhibit; the thicker, the stronger."""
    places, links = layout(diagram)
    figure = Figure((6.4, 3.4))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.42, 1.25), ylim=(1.03, -0.03))
    axes.set_axis_off()
    radius = min(
        18.0, 180 / max(1, *np.unique([x for x, _ in places.values()], return_counts=True)[1])
    )
    strongest = max((abs(weight) for *_, weight in links), default=1) or 1
    for source, target, weight in links:
        style = {"color": BLUE if weight > 0 else ORANGE, "alpha": 0.75}
        width = 0.4 + min(3.0, 60 / len(links)) * abs(weight) / strongest
        start, end = places[source], places[target]
        if source == target:
            loop = {"marker": "o", "fillstyle": "none", "markersize": radius, "mew": width}
            axes.plot(start[0], start[1] - 0.05, **loop, **style)  # type: ignore[arg-type]
            continue
        arrow = FancyArrowPatch(
            start, end, arrowstyle="-|>", mutation_scale=radius / 2, lw=width,
            connectionstyle=f"arc3,rad={0 if end[0] > start[0] else 0.3}",
            shrinkA=radius / 2, shrinkB=radius / 2, **style,  # type: ignore[arg-type]
        )  # fmt: skip
        axes.add_artist(arrow)
    inputs, outputs = set(diagram.inputs), set(diagram.outputs)
    colours = [GREEN if node in inputs else ORANGE if node in outputs else GREY for node in places]
    xs, ys = zip(*places.values(), strict=True)
    axes.scatter(xs, ys, s=radius**2, c=colours, edgecolors="white", zorder=3)
    for group, side, offset in ((inputs, "right", -0.05), (outputs, "left", 0.05)):
        shown = group & places.keys() & names.keys()
        for node in shown if len(shown) <= MOST_LABELS else ():
            x, y = places[node]
            axes.text(x + offset, y, names[node], ha=side, va="center", parse_math=False)
    return figure
