"""`botcade.train`: train a bot, and keep the run in a folder."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from botcade.api import runs
from botcade.api.bots import KINDS, BotSpec, fitted, load_bot
from botcade.api.demos import DemosSpec
from botcade.api.evaluation import measure
from botcade.api.executors import WorkersSpec, open_workers
from botcade.api.recipes import (
    ConfigSpec,
    choose_method,
    config_source,
    game_of,
    rival_of,
    stages_of,
    suited,
    with_demos,
    with_rival,
    write_recipe,
)
from botcade.api.registry import GameSpec, find_game, make_game, merge_changes
from botcade.api.runs import Checkpoint, Recipe
from botcade.api.training_summary import Ending, training_summary
from botcade.core import rng
from botcade.core.bot import random_bot
from botcade.core.errors import InputError, whole_number
from botcade.core.files import BEST_BOT, CHECKPOINT, REPORT, PathLike, clear_drafts, write_text
from botcade.core.notebook import framed
from botcade.core.stopwatch import stopwatch
from botcade.games.entry import Entry
from botcade.learn.methods import check_method, revive
from botcade.learn.trainer import Generation, Trainer

CHECKPOINT_SECONDS = 2.0
# However large a run grows, saving takes at most this share of its time.
CHECKPOINT_SHARE = 0.05


@dataclass(frozen=True)
class TrainingResult:
    bot: Path
    generations: int
    steps: int  # player-steps, validation included
    seconds: float  # of this call, without compiling and the report
    metrics: dict[str, float]  # means over episodes that training never saw
    solved: bool  # whether a champion passed validation
    ending: Ending  # why it stopped: "solved", "plateau", or the "limit" of generations
    summary: str
    report: Path | None
    history: list[Generation] = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        plain = ("generations", "steps", "seconds", "metrics", "solved", "ending", "summary")
        paths = {"bot": str(self.bot), "report": self.report and str(self.report)}
        return paths | {name: getattr(self, name) for name in plain}

    def _repr_html_(self) -> str | None:
        return framed(self.report.read_text(encoding="utf-8")) if self.report else None


@dataclass
class _Run:
    folder: Path
    game: Entry
    recipe: Recipe
    trainer: Trainer
    generations: int
    stops_early: bool

    @property
    def ending(self) -> Ending | None:
        progress = self.trainer.progress
        if progress.solved:
            return "solved"
        if progress.plateau and self.stops_early:
            return "plateau"
        return "limit" if len(progress.history) >= self.generations else None

    def save(self) -> None:
        values, arrays = self.trainer.learner.snapshot()
        checkpoint = Checkpoint.model_construct(
            recipe=self.recipe,
            generations=self.generations,
            stops_early=self.stops_early,
            progress=self.trainer.progress,
            learner=values,
        )
        runs.save(self.folder, checkpoint, arrays)

    def finish(
        self, hooks: list[Callable[[], None]], on_generation: Callable[..., None] | None
    ) -> None:
        save_at = time.monotonic() + CHECKPOINT_SECONDS
        while not self.ending:
            for hook in hooks:
                hook()
            record = self.trainer.step()
            if (now := time.monotonic()) >= save_at:
                self.save()
                save_at = now + max(CHECKPOINT_SECONDS, (time.monotonic() - now) / CHECKPOINT_SHARE)
            if on_generation is not None:
                on_generation(record)
        self.save()


def train(
    game: GameSpec,
    *,
    method: str | None = None,
    config: ConfigSpec = None,
    demos: DemosSpec = None,
    against: BotSpec | None = None,
    nodes: int | None = None,
    observation: str | None = None,
    generations: int | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    watch: bool = False,
    report: bool = True,
    seed: int | None = None,
    workers: WorkersSpec = None,
    cluster: str | None = None,
    on_generation: Callable[[Generation], None] | None = None,
    **game_options: Any,
) -> TrainingResult:
    """Train until a champion passes validation or stops improving, or for `generations` in all.

    `config` holds the method's options: a mapping, a TOML file or, for NEAT, a neat-python config.
    For `ppo`, `ga`, `cma` and `live` its `start` is a parameter vector, or a bot to go on from.
    `demos` are the replays, files, folders or bot that `mimic` and `hybrid` learn from; without
    any, they learn from `search`, or from a built-in game's own teacher.
    In a competitive game the opponent is `against`, with `nodes` if that is `search`; without it,
    the bot plays its own past champions.
    `resume` goes on with the run in `out`, or the game's latest, and ends exactly as an unbroken
    run would; its options need not be given again. `game_options` are those of `make_game`.
    """
    kind = find_game(game)
    if generations is not None:
        generations = whole_number("generations", generations, 1, 10**9)
    choices: dict[str, Any] = {"method": method, "config": config, "demos": demos}
    choices |= {"observation": observation, "seed": seed, "against": against, "nodes": nodes}
    with ExitStack() as stack:
        pool = stack.enter_context(open_workers(workers, cluster))
        folder = runs.folder_to_resume(kind.name, out) if resume else None
        if folder:
            stack.enter_context(runs.locked(folder))
        audience = None
        if watch:
            from botcade.api.watching import training_window

            audience = stack.enter_context(training_window(kind.name))
        with stopwatch() as lap:
            if folder and (folder / CHECKPOINT).exists():
                run = _resumed(kind, folder, choices, game_options)
            else:
                run = _begun(kind, folder or out, choices, game_options, watch)
                if not folder:
                    stack.enter_context(runs.locked(run.folder))
                runs.check_unused(run.folder)
            if generations:
                run.generations, run.stops_early = generations, False
            run.trainer.workers = pool
            run.save()
            hooks = [lambda: audience(run.game, run.trainer)] if audience else []
            try:
                run.finish(hooks, on_generation)
            except InputError:
                if not (resume or run.trainer.progress.history):
                    stack.close()  # to free the lock
                    runs.discard(run.folder, whole=out is None)
                raise
        ending = run.ending or "limit"
        made, progress, best = run.game, run.trainer.progress, run.folder / BEST_BOT
        bot, league = load_bot(best), run.trainer.setup.league
        rival = (league.rival or random_bot(made.actions)) if league else None
        episodes = made.evaluation_episodes(made.players if league else 1)
        played = measure(made, str(best), bot, run.recipe.seed, episodes, None, pool, rival)
        summary = training_summary(made, run.recipe, progress, ending, episodes)
        page = run.folder / REPORT if report else None
        if page:
            from botcade.api.training_report import training_report

            html = training_report(made, bot, run.recipe, progress.history, played, summary, pool)
            write_text(page, html)
    return TrainingResult(
        best, len(progress.history), progress.steps, lap.seconds, played.metrics, progress.solved,
        ending, summary, page, progress.history,
    )  # fmt: skip


def _begun(
    kind: type[Entry],
    out: PathLike | None,
    choices: dict[str, Any],
    game_options: dict[str, Any],
    watched: bool,
) -> _Run:
    game = make_game(kind, **game_options)
    seed = rng.check_seed(0 if choices["seed"] is None else choices["seed"])
    method = choose_method(game, choices["method"], choices["config"], watched)
    game = suited(game, method)
    recipe = write_recipe(game, method, choices["config"], choices["observation"], seed)
    recipe = with_demos(game, recipe, choices["demos"])
    recipe, rival = with_rival(game, recipe, choices["against"], choices["nodes"])
    trainer = Trainer(*stages_of(game, recipe, config_source(choices["config"]), rival), seed)
    folder = runs.new_folder(game.name, out)
    return _Run(folder, game, recipe, trainer, trainer.generations, game.training.stops_early)


def _resumed(
    kind: type[Entry], folder: Path, choices: dict[str, Any], game_options: dict[str, Any]
) -> _Run:
    source = str(folder / CHECKPOINT)
    checkpoint, arrays = Checkpoint.load_with_arrays(source)
    clear_drafts(folder)
    recipe = checkpoint.recipe
    game = game_of(kind, recipe, source)
    recipe.settings = game.settings.model_dump(mode="json")
    unmarked, recipe.fingerprints = not recipe.fingerprints, dict(game.fingerprints)

    # Options may be repeated, but a run that changed half way would be neither one nor the other.
    given = {name: value for name, value in game_options.items() if value is not None}
    if given.get("rules") is None:
        changes = merge_changes(given.pop("set", None), {})
        given["set"] = recipe.settings | changes
    asked = write_recipe(
        make_game(kind, **given),
        check_method(choices["method"] or recipe.method),
        choices["config"],
        choices["observation"] or recipe.observation,
        recipe.seed if choices["seed"] is None else rng.check_seed(choices["seed"]),
        recipe.options,
    )
    if choices["demos"] is None:
        asked.demos, asked.demonstrator = recipe.demos, recipe.demonstrator
    else:
        asked = with_demos(game, asked, choices["demos"])
    if choices["against"] is None:
        asked.against, asked.against_bot = recipe.against, recipe.against_bot
        rival = rival_of(game, recipe, source)
    else:
        asked, rival = with_rival(game, asked, choices["against"], choices["nodes"])
    for name in Recipe.model_fields:
        if getattr(asked, name) != getattr(recipe, name) and (name != "levels" or "level" in given):
            raise InputError(
                f"{folder}: this run began with other {name.removesuffix('s')} values; to resume "
                "it give the same or none, or start a new run in another --out"
            )
    progress, champion = checkpoint.progress, None
    if progress.champion:
        saved = progress.champion.model_copy(update={"game": recipe.game})
        champion = fitted(game, revive(saved, source, KINDS), source)
    trainer = Trainer(*stages_of(game, recipe, source, rival), recipe.seed, progress, champion)
    trainer.learner.restore(checkpoint.learner, arrays, source)
    if champion and progress.solved and unmarked and game.fingerprints:
        trainer.validate(champion)  # An older file cannot say whether the game was edited.
    return _Run(folder, game, recipe, trainer, checkpoint.generations, checkpoint.stops_early)
