"""`botcade.export`: a trained bot as a file that runs without botcade."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from botcade.api.bots import find_bot, load_bot
from botcade.api.registry import GameSpec, make_game
from botcade.core.bot import Bot
from botcade.core.errors import InputError
from botcade.core.files import PathLike, replacing
from botcade.learn.export.to_onnx import PRODUCER, onnx_model
from botcade.learn.export.to_python import KINDS, MARK, python_module

# What each kind of file has among its first bytes if we wrote it.
_MARKS = {".py": MARK.encode(), ".onnx": bytes([0x12, len(PRODUCER)]) + PRODUCER.encode()}


@dataclass(frozen=True)
class Export:
    path: Path
    features: tuple[str, ...]  # the observation that it takes
    actions: tuple[str, ...]
    every: int  # steps from one decision to the next; with ONNX, the caller must count them


def _check_replaceable(path: Path, mark: bytes) -> None:
    """A slip such as `export BOT game.py` must not cost the user a game."""
    if not os.path.isfile(path):  # noqa: PTH113
        return
    try:
        with path.open("rb") as file:
            start = file.read(len(mark) + 8)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    if start and mark not in start:
        raise InputError(f"{path}: is not an exported bot, and would be lost; choose another name")


def _trained(bot: PathLike | Bot, game: GameSpec | None, game_options: dict[str, Any]) -> Bot:
    if game is not None:
        return find_bot(make_game(game, **game_options), bot)
    if any(value is not None for value in game_options.values()):
        raise InputError("settings and rules choose among a game's own bots, so they need --game")
    if isinstance(bot, Bot):
        return bot
    if not isinstance(bot, str | os.PathLike):
        raise InputError(f"a bot to export is a saved file or a run's folder, not {bot!r:.60}")
    if not Path(bot).suffix and not os.path.exists(bot):  # noqa: PTH110
        raise InputError(f"{bot}: no such file or run; for a built-in bot, add --game GAME")
    return load_bot(bot)


def export(
    bot: PathLike | Bot,
    path: PathLike,
    *,
    legal: bool = False,
    game: GameSpec | None = None,
    **game_options: Any,
) -> Export:
    """Write a trained bot as a .py module with `act(observation)`, or as an .onnx model.

    `bot` is a saved file, a run's folder or a `Bot`; with `game`, it may be a built-in bot's name.
    `legal` gives an ONNX model a second input, the mask of legal moves, which `act` always takes.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in _MARKS:
        raise InputError(f"{path}: an exported bot's name must end in .py or .onnx")
    _check_replaceable(path, _MARKS[suffix])
    trained = _trained(bot, game, game_options)
    saved, name = trained.saved, "the bot" if isinstance(bot, Bot) else bot
    if saved is None or saved.kind not in KINDS:
        raise InputError(
            f"{name}: runs the game's own code, so it cannot be exported; "
            "train a network or a mimic, and export that"
        )
    if legal and saved.actions.kind != "choice":
        raise InputError(f"{name}: does not choose among moves; leave out --legal")
    if suffix == ".onnx" and saved.kind != "dense":
        raise InputError(
            f"{name}: only a network of fixed shape, from --method ppo, ga, cma or hybrid, "
            "exports to ONNX; export this one to a .py file"
        )
    data = python_module(trained) if suffix == ".py" else onnx_model(trained, legal)
    with replacing(path) as draft:
        draft.write_bytes(data)
    return Export(path, saved.features, saved.actions.names, trained.every)
