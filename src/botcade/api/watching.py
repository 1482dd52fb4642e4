"""`botcade.watch` and `botcade.play`: games in a window, or recorded."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count as counting
from pathlib import Path
from typing import Any

from botcade.api.bots import BUILT_IN, BotSpec, find_bots
from botcade.api.registry import GameSpec, find_game, make_game
from botcade.api.replays import open_replay
from botcade.core import rng
from botcade.core.bot import PUPPET
from botcade.core.errors import InputError, whole_number
from botcade.core.files import PathLike, check_target
from botcade.core.replay import Replay
from botcade.core.seats import seated
from botcade.core.types import Array
from botcade.games.entry import Entry
from botcade.learn.trainer import Trainer
from botcade.show import recorder
from botcade.show.playback import Playback
from botcade.show.view import Controls
from botcade.show.window import Window

MAX_COUNT = 100_000
RECORDING_SECONDS = 10
GENERATION_SECONDS = 20  # the longest that `train --watch` shows one generation


def _episodes(game: Entry, seed: int) -> Iterator[tuple[Entry, int]]:
    """The episodes of `evaluate` with the same seed, without end."""
    for index in counting():
        own = int(rng.seeds(seed, rng.Stream.EVALUATION, 1, index)[0])
        yield game.for_episode(index, own), own


def watch(
    game: GameSpec,
    bot: BotSpec | Sequence[BotSpec] | None = None,
    *,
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

    `count` is how many of each bot play. `game_options` are those of `make_game`.
    """
    kind, seed = find_game(game), rng.check_seed(seed)
    looks: dict[str, Any] = {"overlay": overlay, "network": network}
    if replay is not None:
        if bot or count or shield or any(value is not None for value in game_options.values()):
            raise InputError("a replay brings its own moves, rules and level; give it no others")
        made, tape = open_replay(kind, replay)
        looks["max_steps"] = len(tape.actions)
        bots, episodes = {"replay": tape.bot(made)}, iter([(made, tape.seed)])
        whole = len(tape.actions)
    else:
        if count is not None:
            count = whole_number("count", count, 1, MAX_COUNT)
            (game_options if kind.count_setting else looks)[kind.count_setting or "count"] = count
        made = make_game(kind, **game_options)
        bots, episodes = (
            find_bots(made, bot or BUILT_IN + made.featured_bot, shield),
            _episodes(made, seed),
        )
        whole = 0
    playbacks = (Playback(level, level.view, bots, own, **looks) for level, own in episodes)

    if record is not None:
        check_target(record, inputs=[replay, *bots, *game_options.values(), *kind.inputs])
        longest = recorder.LONGEST[
            recorder.check_recording(record, 1 if seconds is None else seconds)
        ]
        playback = next(playbacks)
        usual = (
            min(longest, (whole + playback.view.linger + 1) / playback.view.fps)
            if whole
            else RECORDING_SECONDS
        )
        recorder.record(playback, record, seconds or usual)
        return
    with Window(f"botcade: {made.name}") as window:
        for playback in playbacks:
            window.show(playback)
            if window.closed:
                return


def play(
    game: GameSpec,
    *,
    overlay: bool = False,
    save: PathLike | None = None,
    seed: int = 0,
    on_episode: Callable[[dict[str, float], Path | None], None] | None = None,
    **game_options: Any,
) -> None:
    """Play in a window, one episode after another until it is closed.

    Each episode's replay goes to `save` or, once that exists, to the same name with a number.
    `on_episode` is given each episode's metrics and its replay's path.
    """
    made, seed = make_game(game, **game_options), rng.check_seed(seed)
    with Window(f"botcade: {made.name}") as window:
        for level, own in _episodes(made, seed):
            playback, moves = _play_episode(window, level, own, overlay, keep=save is not None)
            if playback.tick:
                path = None if save is None else _free_name(Path(save))
                if path:
                    Replay.of(playback.game, own, moves).save(path)
                if on_episode:
                    metrics = playback.batches[0].metrics()
                    on_episode({name: float(values[0]) for name, values in metrics.items()}, path)
            if window.closed:
                return


def _play_episode(
    window: Window, game: Entry, seed: int, overlay: bool, keep: bool
) -> tuple[Playback, list[Array]]:
    game, others = game.for_play()
    players = seated(game, [PUPPET] + [others or PUPPET] * (game.players - 1))
    playback = Playback(game, game.view, {"you": players}, seed, overlay=overlay)
    actions = playback.batches[0].episodes.actions[0]
    moves: list[Array] = []

    def step(controls: Controls) -> None:
        playing = not playback.ended
        if playing:
            actions[0] = playback.view.control(controls)
        playback.advance()
        if playing and keep:
            moves.append(actions.copy())

    try:
        window.show(playback, step)
    except KeyboardInterrupt:
        window.closed = True  # so that the episode so far is still saved
    return playback, moves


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
            view = last.view if last and last.game is game else game.view()
            count = candidates.brains if game.players == 1 else 1
            last = playback = Playback(game, lambda: view, {"generation": candidates}, seed, count)
            playback.captions["Generation"] = str(generation + 1)
            playback.max_steps = min(
                trainer.progress.episode_steps, GENERATION_SECONDS * playback.view.fps
            )
            window.show(playback)
            if window.closed:
                window.close()

        yield show
