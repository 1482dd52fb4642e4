"""A training run's folder, and the files in it."""

import csv
import dataclasses
import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Annotated, Any, ClassVar

import filelock
from pydantic import Field

from botcade.core.bot import BotFile
from botcade.core.documents import Document, Model
from botcade.core.errors import InputError
from botcade.core.files import BEST_BOT, CHECKPOINT, HISTORY, RUN_FILES, PathLike, write_text
from botcade.core.replay import Replay
from botcade.core.types import Array
from botcade.learn.trainer import Generation, Progress

RUNS = Path("runs")
LOCK = ".lock"


class Recipe(Model):
    """Everything that decides how a run goes."""

    game: str
    settings: dict[str, Any]
    levels: list[Any]
    fingerprints: dict[str, str] = {}  # noqa: RUF012
    method: str
    options: dict[str, Any]
    observation: str
    seed: Annotated[int, Field(ge=0, lt=2**64)]
    demos: list[Replay] = []  # noqa: RUF012
    demonstrator: str = ""  # the game's bot that made them, if they are not the user's recordings
    against: str = ""  # the name of the opponent, if the user gave one
    against_bot: BotFile | None = None  # if that was a saved bot, so that a resume needs no file

    def taught_by(self) -> str:
        """Where the demonstrations came from, in words; empty if there are none."""
        count = f"{len(self.demos):,} demonstration(s)"
        if self.demonstrator:
            return f"{count} by the {self.demonstrator} bot"
        return count if self.demos else ""


class Checkpoint(Document):
    FORMAT: ClassVar[str] = "checkpoint"
    VERSION: ClassVar[int] = 2

    recipe: Recipe
    generations: Annotated[int, Field(ge=1)]  # at which to stop
    stops_early: bool = False  # on a plateau
    progress: Progress
    learner: dict[str, Any]

    @classmethod
    def upgrade(cls, data: dict[str, Any], arrays: dict[str, Array]) -> None:
        progress, options = data["progress"], data["recipe"]["options"]
        del progress["champion_marks"]  # The champion is validated again when it is challenged.
        for row in progress["history"]:
            _rename(row, exam_passed="validation_passed", exam_reward="validation_reward")
        if data["recipe"]["method"] == "hybrid":
            _rename(options, practice="policy_gradient", practice_rate="learning_rate")
            _rename(options, peril="failure_cost")
            _rename(arrays, seen="obs", stakes="targets")
            arrays["network"] = arrays["vectors"][:1]  # Until it evolved, every row was the same.


def _rename(values: dict[str, Any], **names: str) -> None:
    for old in values.keys() & names.keys():
        values[names[old]] = values.pop(old)


def _prefix(game: str) -> str:
    return re.sub(r"[^\w -]+", "-", re.sub(r"(?i)\.py$", "", game)) + "-"


def _numbered(game: str) -> dict[int, Path]:
    prefix = _prefix(game)
    return {
        int(number): folder
        for folder in (RUNS.iterdir() if RUNS.is_dir() else ())
        if (number := folder.name.removeprefix(prefix)).isdecimal() and folder.name != number
    }


def new_folder(game: str, out: PathLike | None) -> Path:
    """Make the folder for a new run."""
    try:
        if out is not None:
            Path(out).mkdir(parents=True, exist_ok=True)
            return Path(out)
        RUNS.mkdir(exist_ok=True)
        for number in count(max(_numbered(game), default=0) + 1):
            folder = RUNS / f"{_prefix(game)}{number}"
            try:
                folder.mkdir()
                break
            except FileExistsError:
                continue  # another run took it just now
    except OSError as error:
        raise InputError(f"{out or RUNS}: cannot make this folder: {error.strerror}") from None
    return folder


def discard(folder: Path, whole: bool) -> None:
    """Undo a run that failed in its first generation, so that the next try can have its name."""
    with suppress(OSError):
        (folder / CHECKPOINT).unlink()
        if whole:
            (folder / LOCK).unlink(missing_ok=True)
            folder.rmdir()


def check_unused(folder: Path) -> None:
    if any((folder / name).exists() for name in RUN_FILES):
        raise InputError(
            f"{folder}: already holds a run; go on with --resume, or choose another --out"
        )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other trainings out of a folder. The lock goes with the process, however that ends."""
    lock = filelock.FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(
            f"{folder}: another training is using it; wait for that, or choose another --out"
        ) from None
    except OSError as error:
        raise InputError(f"{folder}: cannot write in it: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


def folder_to_resume(game: str, out: PathLike | None) -> Path:
    """`out`, or else the game's latest run."""
    runs = _numbered(game) if out is None else {}
    folder = runs[max(runs)] if runs else Path(out or RUNS)
    if not (runs or out) or not folder.is_dir():
        raise InputError(f"{folder}: no run of {game} to resume; leave out --resume to start one")
    return folder


def save(folder: Path, checkpoint: Checkpoint, arrays: Mapping[str, Array]) -> None:
    """The checkpoint goes first, as the other files can be made again from it."""
    checkpoint.save_with_arrays(folder / CHECKPOINT, arrays)
    progress, recipe = checkpoint.progress, checkpoint.recipe
    if progress.champion is not None:
        trained = recipe.model_dump(include={"method", "seed", "settings"})
        trained["generations"] = len(progress.history)
        if recipe.demos:
            trained["demonstrations"] = recipe.taught_by()
        if progress.rating is not None:
            trained["against"] = recipe.against or "its past champions"
        origin = {"game": recipe.game, "fingerprints": recipe.fingerprints, "trained": trained}
        write_text(folder / BEST_BOT, progress.champion.model_copy(update=origin).to_json())
        write_text(folder / HISTORY, _history_csv(progress.history))


def _history_csv(history: list[Generation]) -> str:
    text = io.StringIO()
    table = csv.DictWriter(
        text, [field.name for field in dataclasses.fields(Generation)], lineterminator="\n"
    )
    table.writeheader()
    table.writerows(vars(row) | {"species": len(row.species)} for row in history)
    return text.getvalue()
