"""Finding a bot by name or file, and making sure that it fits a game."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from botcade.api.catalogue import GAMES
from botcade.api.registry import find_game
from botcade.core.bot import Bot, BotFile
from botcade.core.errors import InputError, unknown
from botcade.core.files import PathLike
from botcade.core.game import Game
from botcade.learn.methods import bot_loader

BotSpec = PathLike | Bot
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
    name = os.fspath(bot)
    if name.lower() in game.bots:
        shipped = game.shipped_bot(name.lower())
        return _fitted(game, load_bot(shipped), name) if shipped else game.make_bot(name.lower())
    if not Path(name).suffix and not os.path.exists(name):  # noqa: PTH110
        raise InputError(f"{unknown(f'{game.name} bot', name, game.bots)}; or give a saved file")
    return _fitted(game, load_bot(name), name)


def find_bots(game: Game, bots: BotSpec | Sequence[BotSpec], shield: bool) -> dict[str, Bot]:
    """Bots by names that are all different."""
    found: dict[str, Bot] = {}
    specs: Sequence[Any] = bots if isinstance(bots, list | tuple) else [bots]
    for spec in specs:
        name = os.fspath(spec) if isinstance(spec, str | os.PathLike) else "bot"
        bot = find_bot(game, spec)
        found[f"{name} ({len(found) + 1})" if name in found else name] = (
            game.shielded(bot) if shield else bot
        )
    if not found:
        raise InputError(f"name a bot: {', '.join(game.bots)}, or a saved file")
    return found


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
