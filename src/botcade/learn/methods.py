"""The training methods and the kinds of saved bot, by name. Each is imported when first used."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name

from botcade.core.bot import Bot, BotFile
from botcade.core.errors import InputError, unknown
from botcade.core.files import BEST_BOT, PathLike

# Each has `stages(setup)`.
METHODS = {
    name: f"botcade.learn.{name}"
    for name in ("ppo", "neat", "ga", "cma", "live", "mimic", "hybrid")
}
FROM_DEMONSTRATIONS = ("mimic", "hybrid")
BOT_KINDS = {
    "neat": "botcade.neat.brain:load_bot",
    "dense": "botcade.learn.dense:DenseNetwork.load",
    "bayes": "botcade.learn.mimic:load_bot",
}


def check_method(method: str) -> str:
    if method.lower() not in METHODS:
        raise InputError(unknown("method", method, METHODS))
    return method.lower()


def revive(saved: BotFile, source: str, kinds: Mapping[str, str] = BOT_KINDS) -> Bot:
    if saved.kind not in kinds:
        raise InputError(f"{source}: unknown kind of bot {saved.kind!r}; upgrade botcade")
    return resolve_name(kinds[saved.kind])(saved, source)


def load_bot(path: PathLike, kinds: Mapping[str, str] = BOT_KINDS) -> Bot:
    file = Path(path) / BEST_BOT if Path(path).is_dir() else Path(path)
    return revive(BotFile.load(file), str(file), kinds)
