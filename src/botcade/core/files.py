"""Reading users' files, and writing ours so that a crash never leaves half of one."""

import json
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from botcade.core.errors import InputError

PathLike = str | os.PathLike[str]
MEGABYTE = 1 << 20
RUN_FILES = BEST_BOT, CHECKPOINT, HISTORY, REPORT = (
    "best.json", "checkpoint.npz", "history.csv", "report.html",
)  # fmt: skip


def read_bytes(path: PathLike, limit: int) -> bytes:
    """A file's contents, refused if there are more than `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path}: larger than the limit of {limit / MEGABYTE:g} MB")
    return data


def read_text(path: PathLike, limit: int = MEGABYTE) -> str:
    """A UTF-8 file's text, without any byte-order mark and with plain line ends."""
    try:
        text = read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_json(text: str, source: PathLike) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source}, line {error.lineno}: not JSON, or cut short ({error.msg})"
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{source}: JSON nested too deeply, or with too long a number") from None


def check_target(path: PathLike, kind: str | None = None, inputs: Iterable[Any] = ()) -> None:
    """Refuse to write over a run's file, one of `inputs`, or a saved file that is not of `kind`.

    A file of a `kind` may replace nothing but another of that kind.
    """
    target = Path(path).resolve()
    if not os.path.isfile(target) or not target.stat().st_size:  # noqa: PTH113
        return
    cause = None
    with suppress(OSError), target.open("rb") as file:
        mark = re.match(rb"\W*format\W+botcade\.(\w+)", file.read(200))
        found = mark and mark[1].decode()
        if found != kind:
            cause = f"is a saved {found}" if found else f"is not a saved {kind}"
    if target.name.lower() in RUN_FILES and target.with_name(CHECKPOINT).exists():
        cause = "belongs to a training run"
    for given in inputs:
        if isinstance(given, str | os.PathLike) and os.path.isfile(given):  # noqa: PTH113
            cause = "is one of the inputs" if target.samefile(given) else cause
    if cause:
        raise InputError(f"{path}: {cause}, and would be lost; choose another name")


@contextmanager
def replacing(path: PathLike, *, durable: bool = True) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` if the block succeeds."""
    target = Path(path)
    draft = target.parent / f".{uuid.uuid4().hex[:12]}.part{target.suffix}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            if durable:
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror or error}") from None


def clear_drafts(folder: Path) -> None:
    """Delete what `replacing` left behind when its process was killed."""
    for draft in folder.glob(f".{'[0-9a-f]' * 12}.part*"):
        draft.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
