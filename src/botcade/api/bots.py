"""Finding a bot by name or file, and making sure that it fits a game."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from botcade.api.catalogue import GAMES
from botcade.api.registry import find_game
from botcade.core.bot import Bot, BotFile, keep_action
from botcade.core.errors import InputError, unknown
from botcade.core.files import PathLike
from botcade.core.game import Game
from botcade.core.match import Match
from botcade.learn.methods import bot_loader

BotSpec = PathLike | Bot | Callable[[Any], Any]
BEST_BOT = "best.json"


def load_bot(path: PathLike) -> Bot:
    """A saved bot, or the best of a run's folder. Call it with an observation to get an action."""
    file = Path(path) / BEST_BOT if Path(path).is_dir() else Path(path)
    return revive(BotFile.load(file), str(file))


def revive(saved: BotFile, source: str) -> Bot:
    if loader := bot_loader(saved.kind):
        return loader(saved, source)
    # Only our own games are looked up, as opening a file must never run a user's code.
    owner = find_game(saved.game) if saved.game in GAMES else Game
    return owner.load_bot(saved, source)


def find_bot(game: Game, bot: BotSpec) -> Bot:
    if isinstance(bot, Bot):
        return _fitted(game, bot, "the bot")
    if callable(bot):
        return function_bot(game, bot)
    if not isinstance(bot, str | os.PathLike):
        raise InputError(f"a bot is a name, a saved file or a function, not {bot!r:.60}")
    name = os.fspath(bot)
    if name.lower() in game.bots:
        shipped = game.shipped_bot(name.lower())
        if shipped:
            return _fitted(game, load_bot(shipped), name)
        return game.make_bot(name.lower()).remade_by(find_bot, game, name)
    if not Path(name).suffix and not os.path.exists(name):  # noqa: PTH110
        raise InputError(f"{unknown(f'{game.name} bot', name, game.bots)}; or give a saved file")
    return _fitted(game, load_bot(name), name)


def find_bots(game: Game, bots: BotSpec | Sequence[BotSpec], shield: bool) -> dict[str, Bot]:
    """Bots by names that are all different."""
    found: dict[str, Bot] = {}
    specs: Sequence[Any] = bots if isinstance(bots, list | tuple) else [bots]
    for spec in specs:
        name = (
            os.fspath(spec)
            if isinstance(spec, str | os.PathLike)
            else getattr(spec, "__name__", "bot")
        )
        bot = find_bot(game, spec)
        found[f"{name} ({len(found) + 1})" if name in found else name] = (
            _shielded(game, bot) if shield else bot
        )
    if not found:
        raise InputError(f"name a bot: {', '.join(game.bots)}, or a saved file")
    return found


def _shielded(game: Game, bot: Bot) -> Bot:
    return game.shielded(bot).remade_by(_shielded, game, bot)


def function_bot(game: Game, function: Any) -> Bot:
    """A Python function from one player's observation to its action, as environments give and take.

    It may have an `observation`, the name of the set that it wants, and a `reset()`, which is
    called at the start of each episode.
    """

    def plan(match: Match) -> int:
        if match.tick == 0 and hasattr(function, "reset"):
            function.reset()
        run = match.episodes
        seen = match.observe(getattr(function, "observation", None)).astype(np.float32)
        for episode, player in zip(*np.nonzero(run.alive & ~run.done[:, None]), strict=True):
            action = function(seen[episode, player])
            rows = game.actions.checked(action)
            if len(rows) != 1:
                raise game.actions.refusal(action)
            run.actions[episode, player] = rows[0]
        return 1

    return Bot(keep_action, 0, plan=plan, solitary=True)


def _fitted(game: Game, bot: Bot, source: str) -> Bot:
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
    return bot
