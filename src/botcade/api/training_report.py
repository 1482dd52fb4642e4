"""A run's report.html."""

import math
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from botcade.api.bots import built_in_bot
from botcade.api.catalogue import GAMES
from botcade.api.evaluation import Evaluation, measure
from botcade.api.runs import Recipe
from botcade.core import rng
from botcade.core.bot import Bot
from botcade.core.errors import InputError
from botcade.core.matches import RESULTS
from botcade.core.workers import ALONE, Workers
from botcade.games.entry import Entry
from botcade.learn.trainer import Generation
from botcade.show import plots
from botcade.show.network_layout import MOST_LINKS, output_names
from botcade.show.pages import Card, embedded, embedded_figure, page
from botcade.show.playback import Opponent, Playback
from botcade.show.recorder import gif

TRAINED = "trained bot"
CLIP_SECONDS, CLIP_FRAMES, CLIP_SIDE, CLIP_FPS = 7, 140, 420, 20
LARGEST_PAGE, SMALLEST_CLIP = 2_900_000, 300_000  # bytes
MOST_SPECIES = 30  # that can be told apart in a plot
UNCOMPILED_EPISODES = 20  # at most, for each bot in the comparison


def _figure(value: float) -> str:
    return f"{value:,.{0 if value == round(value, 0) or abs(value) >= 1000 else 2}f}"


def _baselines(game: Entry) -> dict[str, Bot]:
    """The built-in games' other bots are planners, or were trained themselves."""
    names = ["random"] if game.name in GAMES else game.bots
    return {name: built_in_bot(game, name) for name in names if name in game.bots}


def _compare(
    game: Entry,
    bot: Bot,
    played: Evaluation,
    others: Mapping[str, Bot],
    seed: int,
    workers: Workers,
) -> tuple[dict[str, Evaluation], str]:
    """The bot against each of the others or else beside them, and a note on any that failed."""
    episodes = game.evaluation_episodes()
    episodes = episodes if game.compiled else min(episodes, UNCOMPILED_EPISODES)
    found, failures = {}, ""
    for name, other in (others if game.competitive else {TRAINED: bot, **others}).items():
        player, rival = (bot, other) if game.competitive else (other, None)
        if name == TRAINED and played.episodes == episodes:
            found[name] = played
            continue
        try:
            found[name] = measure(game, name, player, seed, episodes, None, workers, rival)
        except InputError as error:
            failures += f" {name} is left out: {error}."
    return found, failures


def _comparison_card(game: Entry, found: Mapping[str, Evaluation], failures: str) -> Card:
    episodes = next(iter(found.values())).episodes
    if game.competitive:
        shares = {name: [it.metrics[result] for result in RESULTS] for name, it in found.items()}
        note = f"{episodes:,} games against each, with the seats taken in turn.{failures}"
        return Card("Against other bots", embedded_figure(plots.results_figure(shares)), note)
    means, table = {}, {}
    for name, result in found.items():
        mean = result.metrics["reward"]
        means[name] = (mean, *result.intervals.get("reward", (mean, mean)))
        table[name] = ", ".join(f"{key} {_figure(it)}" for key, it in result.metrics.items())
    note = f"Means over the same {episodes:,} episodes, with 95% intervals.{failures}"
    return Card(
        "Beside other bots", embedded_figure(plots.means_figure(means, "reward")), note, table
    )


def _clip_card(
    game: Entry, bot: Bot, seed: int, opponent: Opponent | None, room: int
) -> Iterator[Card]:
    """A clip that is shrunk until it takes at most `room` bytes of the page."""
    own = int(rng.seeds(seed, rng.Stream.EVALUATION, 1)[0])
    level = game.for_episode(0, own)
    if level.view() is None:
        return
    side = CLIP_SIDE
    while True:
        playback = Playback(
            level, level.view, {TRAINED: bot}, own, max_steps=level.max_steps, opponent=opponent
        )
        seconds = max(CLIP_SECONDS, CLIP_FRAMES / playback.view.fps)
        clip = embedded(gif(playback, seconds, side, CLIP_FPS), "gif")
        if len(clip) <= room:
            break
        side = int(0.9 * min(side, max(playback.size)) * math.sqrt(room / len(clip)))
    yield Card("The trained bot, on an unseen episode", clip)


def _network_card(bot: Bot) -> Iterator[Card]:
    if bot.diagram and bot.saved and len(bot.diagram.links) <= MOST_LINKS:
        inputs, outputs, _ = bot.diagram
        names = dict(zip(inputs, bot.saved.features, strict=False))
        names |= zip(outputs, output_names(bot.saved.actions.names, len(outputs)), strict=False)
        figure = embedded_figure(plots.network_figure(bot.diagram, names))
        note = "Blue links excite and orange ones inhibit; the thicker, the stronger."
        yield Card("Its network", figure, note)


def _learning_cards(
    history: list[Generation], method: str, levels: Mapping[str, float]
) -> Iterator[Card]:
    def column(name: str) -> list[Any]:
        return [getattr(row, name) for row in history]

    if len(history) == 1:
        return
    if history[-1].rating is not None:
        figure = plots.progress_figure([it or 0.0 for it in column("rating")], "Elo rating")
        note = "The first opponent is rated 0. A lead of 200 points wins about three games in four."
        yield Card("Rating", embedded_figure(figure), note)
    else:
        figure = plots.progress_figure(column("validation_reward"), "mean reward", levels)
        note = (
            "Each generation's best, on episodes that are not trained on. The best of all is kept."
        )
        yield Card("Validation", embedded_figure(figure), note)

    first, last = history[0].episode_steps, history[-1].episode_steps
    note = f"Episodes grew from {first:,} to {last:,} steps as the bots got better." * (
        last > first
    )
    title, label = "Fitness", "fitness"
    if method == "ppo":
        title, label = "Training episodes", "reward"
        note = f"The policy explores in these, so it may score less than in validation. {note}"
    figure = plots.fitness_figure(column("best"), column("mean"), column("stdev"), label)
    yield Card(title, embedded_figure(figure), note)
    # One band says nothing, and neither does a haze of them.
    telling = sum(1 < len(living) <= MOST_SPECIES for living in column("species"))
    if telling > len(history) / 4:
        yield Card("Species", embedded_figure(plots.species_figure(column("species"))))


def _settings_cards(recipe: Recipe) -> Iterator[Card]:
    choices = recipe.model_dump(include={"method", "observation", "seed"}) | recipe.options
    if recipe.demos:
        choices["taught by"] = recipe.taught_by()
    if choices.get("start"):
        choices["start"] = f"{len(choices['start']):,} given parameters"
    for title, values in (("Game settings", recipe.settings), ("Training settings", choices)):
        if values:
            yield Card(
                title, table={key: textwrap.shorten(str(it), 500) for key, it in values.items()}
            )


def training_report(
    game: Entry,
    bot: Bot,
    recipe: Recipe,
    history: list[Generation],
    played: Evaluation,
    summary: str,
    workers: Workers = ALONE,
) -> str:
    others = _baselines(game)
    found, failures = _compare(game, bot, played, others, recipe.seed, workers)
    opponent, levels = None, {}
    if game.competitive and found:
        hardest = min(found, key=lambda name: found[name].metrics["won"])
        opponent = Opponent(hardest, others[hardest])
    elif not game.competitive:
        levels = {name: it.metrics["reward"] for name, it in found.items() if name != TRAINED}
    cards = [
        *([_comparison_card(game, found, failures)] if found else []),
        *_learning_cards(history, recipe.method, levels),
        *_network_card(bot),
        *_settings_cards(recipe),
    ]
    figures = {"generations": f"{len(history):,}", "steps": f"{history[-1].steps:,}"}
    figures |= {name: _figure(value) for name, value in played.metrics.items()}
    title = f"{recipe.game}, trained by {recipe.method}"
    room = max(LARGEST_PAGE - len(page(title, summary, figures, cards).encode()), SMALLEST_CLIP)
    clip = _clip_card(game, bot, recipe.seed, opponent, room)
    return page(title, summary, figures, [*clip, *cards])
