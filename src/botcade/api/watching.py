"""`botcade.watch` and `botcade.play`: games in a window, or recorded."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count as counting
from itertools import cycle
from pathlib import Path
from typing import Any

from botcade.api.bots import BUILT_IN, BotSpec, find_bots
from botcade.api.recipes import stages_of
from botcade.api.registry import GameSpec, find_game, make_game
from botcade.api.replays import open_replay
from botcade.api.runs import Checkpoint
from botcade.core import rng
from botcade.core.bot import PUPPET, Bot
from botcade.core.errors import InputError, whole_number
from botcade.core.files import CHECKPOINT, PathLike, check_target
from botcade.core.matches import check_has_opponents
from botcade.core.replay import Replay
from botcade.core.seats import combined, seated
from botcade.games.entry import SEARCH, Entry
from botcade.learn.trainer import Trainer
from botcade.show import recorder
from botcade.show.person import PersonPlaying
from botcade.show.playback import Opponent, Playback, view_of
from botcade.show.window import Window

MAX_COUNT = 100_000
RECORDING_SECONDS = 10
GENERATION_SECONDS = 20  # the longest that `train --watch` shows one generation


def _episodes(game: Entry, seed: int) -> Iterator[tuple[Entry, int]]:
    """The episodes of `evaluate` with the same seed, without end."""
    for index in counting():
        own = int(rng.seeds(seed, rng.Stream.EVALUATION, 1, index)[0])
        yield game.for_episode(index, own), own


def _opponent(game: Entry, against: BotSpec, nodes: int | None) -> Opponent:
    check_has_opponents(game)
    ((name, bot),) = find_bots(game, [against], False, nodes).items()
    return Opponent(name.removeprefix(BUILT_IN), bot)


def _with_last_generation(game: Entry, name: str, champion: Bot) -> Bot:
    """For a run's folder, the champion followed by the run's candidates, if it has several."""
    source = os.path.join(name, CHECKPOINT)  # noqa: PTH118
    if not os.path.isfile(source):  # noqa: PTH113
        return champion
    checkpoint, arrays = Checkpoint.load_with_arrays(source)
    recipe = checkpoint.recipe
    if recipe.fingerprints != game.fingerprints:
        return champion
    learner = Trainer(*stages_of(game, recipe, source), recipe.seed, checkpoint.progress).learner
    learner.restore(checkpoint.learner, arrays, source)
    if (candidates := learner.ask()).brains == 1:
        return champion
    together = combined(game, champion, candidates)
    return replace(together, saved=champion.saved, diagram=champion.diagram)


def watch(
    game: GameSpec,
    bot: BotSpec | Sequence[BotSpec] | None = None,
    *,
    against: BotSpec | None = None,
    nodes: int | None = None,
    count: int | None = None,
    replay: PathLike | Replay | None = None,
    overlay: bool = False,
    shield: bool = False,
    network: bool = False,
    record: PathLike | None = None,
    seconds: float | None = None,
    seed: int = 0,
    **game_options: Any,
) -> None:
    """Show bots or a replay in a window, or `record` up to `seconds` of one episode to a file.

    `count` is how many of each bot play; a run's folder gives its champion and then its last
    generation. With `against`, a bot has one seat, the next in each episode, and that bot has the
    rest. `nodes` is the strength of `search`. `game_options` are those of `make_game`.
    """
    kind, seed = find_game(game), rng.check_seed(seed)
    looks: dict[str, Any] = {"overlay": overlay, "network": network}
    whole = 0  # steps, if the episode's length is known
    if replay is not None:
        others = bot, against, nodes, count, shield or None, *game_options.values()
        if any(value is not None for value in others):
            raise InputError("a replay brings its own moves, rules and level; give it no others")
        made, tape = open_replay(kind, replay)
        looks["max_steps"] = whole = len(tape.actions)
        bots, episodes = {"replay": tape.bot(made)}, iter([(made, tape.seed)])
    else:
        if count is not None:
            count = whole_number("count", count, 1, MAX_COUNT)
            (game_options if kind.count_setting else looks)[kind.count_setting or "count"] = count
        made = make_game(kind, **game_options)
        bots = find_bots(made, bot or BUILT_IN + made.featured_bot, shield, nodes)
        bots = bots if bot else {made.featured_bot: bots.popitem()[1]}
        if bot and looks.get("count", 1) > 1 and not shield and made.players == 1:
            bots = {name: _with_last_generation(made, name, each) for name, each in bots.items()}
        if against is not None:
            looks |= {"opponent": _opponent(made, against, nodes), "max_steps": made.max_steps}
        episodes = _episodes(made, seed)
    seats = cycle(range(1 if against is None else made.players))
    playbacks = (
        Playback(level, level.view, bots, own, seat=next(seats), **looks) for level, own in episodes
    )

    if record is not None:
        check_target(record, inputs=[replay, against, *bots, *game_options.values(), *kind.inputs])
        longest = recorder.LONGEST[
            recorder.check_recording(record, 1 if seconds is None else seconds)
        ]
        playback = next(playbacks)
        whole = whole or made.max_steps * (made.turn is not None)
        usual = (whole + playback.linger + 1) / playback.view.fps if whole else RECORDING_SECONDS
        recorder.record(playback, record, seconds or min(usual, longest))
        return
    with Window(f"botcade: {made.name}") as window:
        for playback in playbacks:
            window.show(playback)
            if window.closed:
                return


def play(
    game: GameSpec,
    *,
    against: BotSpec | None = None,
    nodes: int | None = None,
    overlay: bool = False,
    save: PathLike | None = None,
    seed: int = 0,
    on_episode: Callable[[dict[str, float], Path | None], None] | None = None,
    **game_options: Any,
) -> None:
    """Play in a window, one episode after another until it is closed.

    `against` is the bot for the other seats, and `nodes` the strength of `search`. In a game that
    players win or lose, you take the next seat in each episode.
    Each episode's replay goes to `save` or, once that exists, to the same name with a number.
    `on_episode` is given each episode's metrics and its replay's path.
    """
    made, seed = make_game(game, **game_options), rng.check_seed(seed)
    if against is None and (made.competitive or nodes is not None):
        against = BUILT_IN + (SEARCH if SEARCH in made.all_bots else made.featured_bot)
    if against is not None:
        _opponent(made, against, nodes)  # so that a mistake is reported before a window opens
    seats = cycle(range(made.players))
    with Window(f"botcade: {made.name}") as window:
        for level, own in _episodes(made, seed):
            level, others = level.for_play()
            opponent = None if against is None else _opponent(level, against, nodes)
            if made.competitive:
                person = PersonPlaying(
                    level, level.view, {"you": PUPPET}, own, max_steps=level.max_steps,
                    overlay=overlay, opponent=opponent, seat=next(seats),
                )  # fmt: skip
            else:
                others = opponent.bot if opponent else others or PUPPET
                players = seated(level, [PUPPET] + [others] * (level.players - 1))
                person = PersonPlaying(level, level.view, {"you": players}, own, overlay=overlay)
            person.moves = None if save is None else []
            try:
                window.show(person)
            except KeyboardInterrupt:
                window.closed = True  # so that the episode so far is still saved
            if person.has_moved:
                path = None if save is None else _free_name(Path(save))
                if path:
                    Replay.of(level, own, person.moves).save(path)
                if on_episode:
                    on_episode(person.metrics(), path)
            if window.closed:
                return


def _free_name(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in counting(2))
    return next(name for name in numbered if not name.exists()) if path.exists() else path


@contextmanager
def training_window(title: str) -> Iterator[Callable[[Entry, Trainer], None]]:
    """Yield a function that shows a generation. Once the window is closed, training goes on."""
    with Window(f"botcade: training {title} (Enter skips a generation)") as window:
        last: Playback | None = None

        def show(game: Entry, trainer: Trainer) -> None:
            nonlocal last
            now = trainer.round
            generation = now.generation
            # A crowd needs hundreds of generations, so it is shown at 1, 2, 4, 8 and so on.
            if window.closed or (game.players > 1 and (generation + 1).bit_count() > 1):
                return
            seed, candidates = int(now.seeds()[0]), trainer.learner.ask()
            game = game.for_episode(generation * now.episodes, seed)
            # The same view goes on, so that what it plots spans the generations.
            view = last.view if last and last.game is game else view_of(game, game.view)
            bot, count, opponent = candidates, 1, None
            if league := trainer.setup.league:
                bot, opponent = (
                    trainer.champion or candidates,
                    Opponent("its opponent", league.opponents(now)[0]),
                )
            elif game.players == 1 and candidates.brains > 1:
                count = candidates.brains
            elif game.players == 1 and view.copies > 1:
                bot, count = trainer.learner.candidate(0), view.copies
            last = playback = Playback(
                game, lambda: view, {"the best so far": bot}, seed, count, opponent=opponent,
                captions={"Generation": str(generation + 1)},
            )  # fmt: skip
            playback.max_steps = min(
                trainer.progress.episode_steps, GENERATION_SECONDS * playback.view.fps
            )
            window.show(playback)
            if window.closed:
                window.close()

        yield show
