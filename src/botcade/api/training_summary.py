"""In words: why a run ended, and what to try if its bot is weak."""

from typing import Literal

from botcade.api.runs import Recipe
from botcade.games.entry import Entry
from botcade.learn.trainer import Progress

Ending = Literal["solved", "plateau", "limit"]

LARGER = {
    "ppo": "a larger network (hidden = [128, 128] in a --config file), --method neat",
    "neat": "--method ppo, a larger pop_size in a --config file",
}


def _ending(game: Entry, progress: Progress, ending: Ending) -> str:
    if ending == "solved" and progress.rating is not None:
        won = len(progress.champion_results.episodes)
        return f"Solved: the champion won all its {won:,} validation games."
    target, generations = game.training.validation.target, len(progress.history)
    if ending == "solved":
        feat = "passed" if target is None else f"averaged {target:g} or more in"
        episodes = max(game.training.validation.episodes, len(progress.champion_results.episodes))
        return f"Solved: the champion {feat} its {episodes:,} validation episode(s)."
    short = "" if target is None else f" It is not clearly above the threshold of {target:g}."
    if ending == "plateau":
        return f"Stopped, as the champion had stopped improving.{short}"
    return f"Stopped at the limit of {generations:,} generation(s).{short}"


def _advice(recipe: Recipe, progress: Progress, ending: Ending) -> str:
    history = progress.history
    if ending == "solved" or recipe.method == "mimic":
        return ""
    if len(history) > 1 and all(not row.stdev and row.best == history[0].best for row in history):
        return (
            f"Every episode earned {history[0].best:g}, so there was nothing to learn from: reward "
            "progress towards the goal, or start with an easier level."
        )
    more = f"--resume --generations {2 * len(history)}"
    if ending == "limit":
        return f"To go on, add {more}."
    return (
        f"For a better bot, try {LARGER.get(recipe.method, '--method ppo')}, another --seed or "
        f"{more}; and see that the observation shows all that a player needs."
    )


def training_summary(
    game: Entry, recipe: Recipe, progress: Progress, ending: Ending, episodes: int
) -> str:
    unseen = "with new seeds, on the levels it trained on"
    unseen = "that training never saw" if game.level is None else unseen
    self_play = progress.rating is not None and not recipe.against
    if progress.rating is not None:
        unseen += f", against {recipe.against or 'random'}"
    sentences = (
        f"It learned from {recipe.taught_by()}." if recipe.demos else "",
        f"Among its past champions it is rated {progress.rating:+,.0f} Elo, with random play at 0."
        if self_play
        else "",
        _ending(game, progress, ending),
        _advice(recipe, progress, ending),
        f"Means over {episodes:,} episodes {unseen}.",
    )
    return " ".join(filter(None, sentences))
