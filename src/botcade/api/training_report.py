"""A run's report.html."""

from collections.abc import Mapping

from botcade.api.runs import Recipe
from botcade.core import rng
from botcade.core.bot import Bot
from botcade.games.entry import Entry
from botcade.learn.trainer import Generation
from botcade.show import plots
from botcade.show.network_layout import output_names
from botcade.show.pages import Card, embedded, embedded_figure, page
from botcade.show.playback import Playback
from botcade.show.recorder import gif

CLIP_SECONDS, CLIP_SIDE, CLIP_FPS = 7, 420, 20


def training_report(
    game: Entry,
    bot: Bot,
    recipe: Recipe,
    history: list[Generation],
    metrics: Mapping[str, float],
    summary: str,
) -> str:
    cards = []
    seed = int(rng.seeds(recipe.seed, rng.Stream.EVALUATION, 1)[0])
    level = game.for_episode(0, seed)
    if view := level.view():
        playback = Playback(level, lambda: view, {"best": bot}, seed, max_steps=level.max_steps)
        clip = embedded(gif(playback, CLIP_SECONDS, CLIP_SIDE, CLIP_FPS), "gif")
        cards.append(Card("The best bot, on an unseen episode", clip))
    if bot.diagram and bot.saved:
        inputs, outputs, _ = bot.diagram
        names = dict(zip(inputs, bot.saved.features, strict=False))
        names |= zip(outputs, output_names(bot.saved.actions.names, len(outputs)), strict=False)
        figure = embedded_figure(plots.network_figure(bot.diagram, names))
        note = "Blue links excite and orange ones inhibit; the thicker, the stronger."
        cards.append(Card("Its network", figure, note))

    curves = ([getattr(row, name) for row in history] for name in ("best", "mean", "stdev"))
    first, last = history[0].episode_steps, history[-1].episode_steps
    note = f"Episodes grew from {first:,} to {last:,} steps as the bots got better." * (
        last > first
    )
    cards.append(Card("Fitness", embedded_figure(plots.fitness_figure(*curves)), note))
    if history[0].species:
        sizes = [row.species for row in history]
        cards.append(Card("Species", embedded_figure(plots.species_figure(sizes))))
    cards.append(Card("Game settings", table=recipe.settings))
    choices = recipe.model_dump(include={"method", "observation", "seed"})
    choices |= recipe.options
    if recipe.demos:
        choices["taught by"] = recipe.taught_by()
    if choices.get("start"):
        choices["start"] = f"{len(choices['start']):,} given parameters"
    cards.append(Card("Training settings", table=choices))

    figures = {"generations": f"{len(history):,}", "steps": f"{history[-1].steps:,}"}
    figures |= {
        name: f"{value:,.{0 if value == round(value) else 2}f}" for name, value in metrics.items()
    }
    return page(f"{recipe.game}, trained by {recipe.method}", summary, figures, cards)
