"""botcade makes bots for games, fast."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from botcade.api.bots import load_bot as load_bot
    from botcade.api.checking import check as check
    from botcade.api.evaluation import Evaluation as Evaluation
    from botcade.api.evaluation import evaluate as evaluate
    from botcade.api.exporting import Export as Export
    from botcade.api.exporting import export as export
    from botcade.api.packaged_examples import Example as Example
    from botcade.api.packaged_examples import examples as examples
    from botcade.api.packaged_examples import write_example as write_example
    from botcade.api.programs import run as run
    from botcade.api.registry import make_game as make_game
    from botcade.api.replays import Recording as Recording
    from botcade.api.replays import load_replay as load_replay
    from botcade.api.replays import record as record
    from botcade.api.training import TrainingResult as TrainingResult
    from botcade.api.training import train as train
    from botcade.api.watching import play as play
    from botcade.api.watching import watch as watch
    from botcade.core.batch import Batch as Batch
    from botcade.core.bot import Bot as Bot
    from botcade.core.bot import Interface as Interface
    from botcade.core.episodes import Turn as Turn
    from botcade.core.errors import InputError as InputError
    from botcade.core.game import Game as Game
    from botcade.core.game import Observation as Observation
    from botcade.core.game import Settings as Settings
    from botcade.core.jit import kernel as kernel
    from botcade.core.replay import Replay as Replay
    from botcade.core.spaces import Actions as Actions
    from botcade.core.verdict import Verdict as Verdict
    from botcade.games.entry import Entry as Entry
    from botcade.learn.defaults import Training as Training
    from botcade.learn.dense import DenseNetwork as DenseNetwork
    from botcade.learn.trainer import Generation as Generation
    from botcade.learn.validation import Validation as Validation

__version__ = "0.2.0"

# pygame greets on standard output when imported, which would spoil `--json`.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

# Imported on first use, so that `botcade --help` and `botcade.neat` load only what they need.
_HOMES = {
    "Actions": "core.spaces",
    "Batch": "core.batch",
    "Bot": "core.bot",
    "DenseNetwork": "learn.dense",
    "Entry": "games.entry",
    "Evaluation": "api.evaluation",
    "Example": "api.packaged_examples",
    "Export": "api.exporting",
    "Game": "core.game",
    "Generation": "learn.trainer",
    "Interface": "core.bot",
    "Observation": "core.game",
    "Recording": "api.replays",
    "Replay": "core.replay",
    "Settings": "core.game",
    "Training": "learn.defaults",
    "TrainingResult": "api.training",
    "Turn": "core.episodes",
    "Validation": "learn.validation",
    "Verdict": "core.verdict",
    "kernel": "core.jit",
    "InputError": "core.errors",
    "check": "api.checking",
    "evaluate": "api.evaluation",
    "examples": "api.packaged_examples",
    "export": "api.exporting",
    "load_bot": "api.bots",
    "load_replay": "api.replays",
    "make_game": "api.registry",
    "play": "api.watching",
    "record": "api.replays",
    "run": "api.programs",
    "train": "api.training",
    "watch": "api.watching",
    "write_example": "api.packaged_examples",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(importlib.import_module(f"botcade.{_HOMES[name]}"), name)
    if name == "rng":
        return importlib.import_module("botcade.core.rng")
    if name in ("envs", "nav", "neat"):
        return importlib.import_module(f"botcade.{name}")
    raise AttributeError(f"module 'botcade' has no attribute {name!r}")
