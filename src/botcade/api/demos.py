"""The recordings that `mimic` and `hybrid` learn from: a user's, or else a built-in bot's."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from botcade.api.bots import built_in_bot
from botcade.core import rng
from botcade.core.bot import Bot
from botcade.core.errors import InputError
from botcade.core.files import PathLike
from botcade.core.matches import facing
from botcade.core.replay import Replay
from botcade.core.seats import results
from botcade.core.types import Array
from botcade.games.entry import SEARCH, Entry
from botcade.learn.demonstrations import check_teachable, demonstration
from botcade.search.tree_search import usual_nodes

DemosSpec = PathLike | Replay | Sequence[PathLike | Replay] | None
DEMONSTRATIONS = 10  # by a built-in bot
MOST_DEMONSTRATIONS, STEPS, PYTHON_STEPS = 500, 5000, 500  # by the tree search, in all
HASTE = 4
SPARRING = (0, 0.004, 0.04)  # the nodes of its opponents, as shares of its own
# Its moves are hard to predict, and it can be asked for as many as a large network needs.
HYBRID_FOR_SEARCH = {"hidden": (64, 64), "rate": 0.01, "policy_gradient": 10}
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


def teacher_named(game: Entry, demos: DemosSpec) -> str | None:
    """The bot to learn from: the game's own choice, or one that is named in place of files."""
    if demos is None:
        if game.teacher is None:
            raise InputError(f"{game.name} has no bot to learn from; give recordings with --demos")
        return game.teacher
    spec = demos[0] if isinstance(demos, list | tuple) and len(demos) == 1 else demos
    is_name = isinstance(spec, str) and not os.path.exists(spec)  # noqa: PTH110
    return name if is_name and (name := str(spec).lower()) in (*game.bots, SEARCH) else None


def _is_tree_search(game: Entry, teacher: str) -> bool:
    return teacher == SEARCH and SEARCH not in game.bots


def usual_options(game: Entry, method: str, teacher: str) -> dict[str, Any]:
    """Those that suit a method when it learns from this teacher."""
    return HYBRID_FOR_SEARCH if method == "hybrid" and _is_tree_search(game, teacher) else {}


def teacher_of(game: Entry, teacher: str) -> Bot:
    """The tree search is asked for thousands of moves, so it thinks less than usual."""
    nodes = usual_nodes(game, game.competitive) // HASTE if _is_tree_search(game, teacher) else None
    return built_in_bot(game, teacher, nodes)


def bot_demos(game: Entry, teacher: str, seed: int) -> list[Replay]:
    """The play of one of the game's bots. The tree search plays more episodes if they are short.

    Only a win shows how to win, and equals may always draw. So in a contest the search plays weaker
    opponents, and its draws are left out if it has won enough.
    """
    check_teachable(game)
    count, wanted, spars = (
        DEMONSTRATIONS,
        math.inf,
        _is_tree_search(game, teacher) and game.competitive,
    )
    if _is_tree_search(game, teacher):
        count, wanted = MOST_DEMONSTRATIONS, STEPS if game.compiled else PYTHON_STEPS
    replays, decided, steps = [], [], 0
    for index, own in enumerate(rng.seeds(seed, rng.Stream.TRAINING, count, FIRST_SEED).tolist()):
        level = game.for_episode(index, own)
        replay, returns = _demonstrate(
            level, _sparring(level, index) if spars else teacher_of(level, teacher), own
        )
        replays.append(replay)
        if spars and results(returns).any():
            decided.append(replay)
        if (steps := steps + len(replay.actions)) >= wanted:
            break
    return decided if len(decided) >= DEMONSTRATIONS else replays


def _sparring(game: Entry, episode: int) -> Bot:
    turn, seat = divmod(episode, game.players)
    most = usual_nodes(game, True) // HASTE
    weaker = game.search_bot(max(1, int(most * SPARRING[turn % len(SPARRING)])))
    return facing(game, teacher_of(game, SEARCH), weaker, seat)


def _demonstrate(level: Entry, bot: Bot, seed: int) -> tuple[Replay, Array]:
    """Also gives each seat's return."""
    batch, actions = level.start(bot, [seed]), []
    while batch.tick < level.max_steps and not batch.over:
        batch.advance()
        actions.append(batch.episodes.actions[0].copy())
        if batch.tick == LONGEST and np.any(level.succeeded(batch.metrics())):
            break
    return Replay.of(level, seed, actions), batch.episodes.returns[0]
