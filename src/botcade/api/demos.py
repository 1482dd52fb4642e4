"""The recordings that `mimic` and `hybrid` learn from: a user's, or else a built-in bot's."""

import os
from collections.abc import Sequence
from pathlib import Path

from botcade.api.bots import built_in_bot
from botcade.core import rng
from botcade.core.errors import InputError
from botcade.core.files import PathLike
from botcade.core.replay import Replay, record
from botcade.games.entry import Entry
from botcade.learn.demonstrations import check_teachable, demonstration

DemosSpec = PathLike | Replay | Sequence[PathLike | Replay] | None
DEMONSTRATIONS = 10  # by a built-in bot
LONGEST = 3000  # steps of each, in a game that goes on for as long as it is played well
FIRST_SEED = 2**40  # among the training seeds, far past any that a generation plays


def given_demos(game: Entry, demos: DemosSpec) -> list[Replay]:
    """Replays, files and folders of files, each checked while its name is still known."""
    check_teachable(game)
    named: list[tuple[str, Replay]] = []
    specs = demos if isinstance(demos, list | tuple) else [demos]
    for number, spec in enumerate(specs, 1):
        if isinstance(spec, Replay):
            named.append((f"demonstration {number}", Replay.model_construct(**dict(spec))))
            continue
        if not isinstance(spec, str | os.PathLike):
            raise InputError(f"a demonstration is a replay, a file or a folder, not {spec!r:.60}")
        files = sorted(Path(spec).glob("[!.]*.[jJ][sS][oO][nN]")) if Path(spec).is_dir() else [spec]
        if not files:
            raise InputError(f"{spec}: holds no recordings (.json); make some with play --save")
        named += [(str(file), Replay.load(file)) for file in files]
    if not named:
        raise InputError("demos is empty; give at least one recording, or leave it out")
    for source, replay in named:
        demonstration(game, replay, next(iter(game.observations)), source)
    return [replay for _, replay in named]


def bot_demos(game: Entry, seed: int) -> list[Replay]:
    """The play of the game's featured bot."""
    check_teachable(game)
    if game.featured_bot == "random":
        raise InputError(f"{game.name} has no bot to learn from; give recordings with --demos")
    replays = []
    seeds = rng.seeds(seed, rng.Stream.TRAINING, DEMONSTRATIONS, FIRST_SEED).tolist()
    for index, own in enumerate(seeds):
        level = game.for_episode(index, own)
        bot = built_in_bot(level, game.featured_bot)
        batch = level.start(bot, [own])
        batch.advance(min(LONGEST, level.max_steps))
        unfailed = level.succeeded(batch.metrics())
        endless = unfailed is not None and unfailed[0]
        replays.append(record(level, bot, own, batch.tick if endless else None))
    return replays
