"""The plots of the `visualize.py` that neat-python programs copy, without Graphviz.

Each function writes `filename` (.svg, .png or .pdf) unless that is None, and returns its figure.
"""

import webbrowser
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from botcade.core.bot import Diagram
from botcade.core.files import PathLike, check_target, replacing
from botcade.neat import Config, DefaultGenome, StatisticsReporter
from botcade.show import plots


def _finish(figure: Figure, filename: PathLike | None, view: bool) -> Figure:
    if filename is not None:
        path = Path(filename) if Path(filename).suffix else Path(f"{filename}.svg")
        check_target(path)
        with replacing(path) as draft:
            figure.savefig(draft)
        if view:
            webbrowser.open(path.resolve().as_uri())
    return figure


def plot_stats(
    statistics: StatisticsReporter,
    ylog: bool = False,
    view: bool = False,
    filename: PathLike | None = "avg_fitness.svg",
) -> Figure:
    """The best and the mean fitness of each generation."""
    best = [genome.fitness for genome in statistics.most_fit_genomes]
    figure = plots.fitness_figure(
        best, statistics.get_fitness_mean(), statistics.get_fitness_stdev()
    )
    if ylog:
        figure.axes[0].set_yscale("symlog")
    return _finish(figure, filename, view)


def plot_species(
    statistics: StatisticsReporter, view: bool = False, filename: PathLike | None = "speciation.svg"
) -> Figure:
    """The size of each species in each generation."""
    sizes = [dict(enumerate(row, start=1)) for row in statistics.get_species_sizes()]
    return _finish(plots.species_figure(sizes), filename, view)


def draw_net(
    config: Config,
    genome: DefaultGenome,
    view: bool = False,
    filename: PathLike | None = "network.svg",
    node_names: Mapping[int, str] | None = None,
    prune_unused: bool = False,
    **graphviz_options: Any,
) -> Figure:
    """A genome's enabled connections."""
    section = config.genome_config
    shown = genome.get_pruned_copy(section) if prune_unused else genome
    links = [(*key, gene.weight) for key, gene in shown.connections.items() if gene.enabled]
    diagram = Diagram(section.input_keys, section.output_keys, links)
    names = {key: str(key) for key in diagram.inputs + diagram.outputs} | dict(node_names or {})
    return _finish(plots.network_figure(diagram, names), filename, view)
