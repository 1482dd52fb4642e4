"""Finding a bot by name or file, and making sure that it fits a game."""

import inspect
import os
import re
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from botcade.api.catalogue import BOT_KINDS, GAMES
from botcade.core.bot import Bot, BotFile, Situation, keep_action
from botcade.core.episodes import NO_MOVE
from botcade.core.errors import InputError, unknown
from botcade.core.files import BEST_BOT, PathLike
from botcade.core.matches import facing as facing
from botcade.games.entry import SEARCH, Entry
from botcade.learn import methods

BotSpec = PathLike | Bot | Callable[[Any], Any]
BUILT_IN = "builtin:"
WITH_NODES = re.compile(rf"(?:{BUILT_IN})?{SEARCH}:(\d[\d_]{{0,20}})", re.I)
KINDS = methods.BOT_KINDS | BOT_KINDS


def load_bot(path: PathLike) -> Bot:
    """A saved bot, or the best of a run's folder. Call it with an observation to get an action."""
    return methods.load_bot(path, KINDS)


def find_bot(game: Entry, bot: BotSpec, nodes: int | None = None) -> Bot:
    """`nodes` is the strength of `search`, which may also be written as `search:500`."""
    if isinstance(bot, Bot):
        return fitted(game, bot, "the bot")
    if callable(bot):
        return function_bot(game, bot)
    if not isinstance(bot, str | os.PathLike):
        raise InputError(f"a bot is a name, a saved file or a function, not {bot!r:.60}")
    name = os.fspath(bot)
    if isinstance(bot, str) and (given := WITH_NODES.fullmatch(name)):
        return built_in_bot(game, SEARCH, int(given[1].replace("_", "")))
    known = name.lower().removeprefix(BUILT_IN)
    if isinstance(bot, str) and (known in game.bots or known == SEARCH):
        if os.path.isfile(name) or os.path.isfile(Path(name, BEST_BOT)):  # noqa: PTH113
            raise InputError(
                f"{name} is both a built-in bot and a saved one here; write .{os.sep}{name} for "
                f"the saved one, or {BUILT_IN}{known}"
            )
        return built_in_bot(game, known, nodes)
    if not Path(name).suffix and not os.path.exists(name):  # noqa: PTH110
        raise InputError(
            f"{unknown(f'{game.name} bot', name, game.all_bots)}; or give a saved file"
        )
    return fitted(game, load_bot(name), name)


def built_in_bot(game: Entry, name: str, nodes: int | None = None) -> Bot:
    bot = game.search_bot(nodes) if name == SEARCH and nodes is not None else game.make_bot(name)
    return fitted(game, bot, name).remade_by(built_in_bot, game, name, nodes)


def name_of(bot: BotSpec) -> str:
    return os.fspath(bot) if isinstance(bot, str | os.PathLike) else getattr(bot, "__name__", "bot")


def find_bots(
    game: Entry, bots: BotSpec | Sequence[BotSpec], shield: bool, nodes: int | None = None
) -> dict[str, Bot]:
    """Bots by names that are all different."""
    found: dict[str, Bot] = {}
    specs: Sequence[Any] = bots if isinstance(bots, list | tuple) else [bots]
    for spec in specs:
        name, bot = name_of(spec), find_bot(game, spec, nodes)
        found[f"{name} ({len(found) + 1})" if name in found else name] = (
            _shielded(game, bot) if shield else bot
        )
    if not found:
        raise InputError(f"name a bot: {', '.join(game.all_bots)}, or a saved file")
    return found


def _shielded(game: Entry, bot: Bot) -> Bot:
    return game.add_shield(bot).remade_by(_shielded, game, bot)


def _takes(function: Any, parameter: str) -> bool:
    try:
        return parameter in inspect.signature(function).parameters
    except ValueError:  # as for some that are written in C
        return False


def function_bot(game: Entry, function: Any) -> Bot:
    """A Python function from one player's observation to its action, as environments give and take.

    It may have an `observation`, the name of the set that it wants, and a `reset()`, which is
    called at the start of each episode. If it has a parameter `action_mask`, that is given which
    moves are legal.
    """
    wants_mask = _takes(function, "action_mask")

    def plan(batch: Situation) -> int:
        if batch.tick == 0 and hasattr(function, "reset"):
            function.reset()
        run = batch.episodes
        obs = batch.observe(getattr(function, "observation", None)).astype(np.float32)
        masks = batch.legal()
        if masks is None:
            masks = np.ones((*run.alive.shape, len(game.actions.names)), bool)
        for episode, player in np.argwhere(batch.planned_seats & batch.acting()):
            legal = masks[episode, player]
            if not legal.any():
                raise InputError(NO_MOVE)
            keywords = {"action_mask": legal.astype(np.int8)} if wants_mask else {}
            action = function(obs[episode, player], **keywords)
            rows = game.actions.checked(action)
            if len(rows) != 1:
                raise game.actions.refusal(action)
            if game.legal and not legal[int(rows[0, 0])]:
                raise InputError(
                    f"{name_of(function)} chose {game.actions.names[int(rows[0, 0])]}, which is "
                    "illegal there; give it a parameter action_mask to be told the legal moves"
                )
            run.actions[episode, player] = rows[0]
        return 1

    return Bot(keep_action, 0, plan=plan, solitary=True)


def _check_edits(game: Entry, saved: BotFile, source: str) -> None:
    """A bot may be tried under new rules, but not where its inputs or outputs mean other things."""
    features, changed = tuple(game.observation(saved.observation).features), None
    if saved.actions != game.actions:
        changed = f"its actions, which were {', '.join(saved.actions.names)}"
    elif saved.features != features and "input 0" not in (features[0], saved.features[0]):
        changed = f"its features, which were {', '.join(saved.features)}"
    if changed:
        raise InputError(
            f"{source}: was trained before an edit to {game.name} changed {changed:.300}; "
            "undo that edit, or train again"
        )
    for part in ("rules", "observations"):
        if saved.fingerprints.get(part) not in (None, game.fingerprints.get(part)):
            warnings.warn(
                f"{source}: was trained before the {part} of {game.name} were edited", stacklevel=2
            )


def fitted(game: Entry, bot: Bot, source: str) -> Bot:
    saved = bot.saved
    if saved is None:
        return bot
    sight = game.observations.get(saved.observation)
    if saved.game in GAMES and game.name in GAMES and saved.game != game.name:
        raise InputError(f"{source}: is a bot for {saved.game}, not for {game.name}")
    if sight is None or sight.size != len(saved.features):
        raise InputError(
            f"{source}: needs a {saved.observation!r} observation of {len(saved.features)} "
            f"numbers, which {game.name} does not have with these settings"
        )
    if (saved.actions.kind, len(saved.actions.names)) != (
        game.actions.kind,
        len(game.actions.names),
    ):
        raise InputError(f"{source}: gives {saved.actions}, but {game.name} takes {game.actions}")
    if saved.game == game.name and game.name not in GAMES:
        _check_edits(game, saved, source)
    return bot
