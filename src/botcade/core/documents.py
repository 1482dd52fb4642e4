"""Our saved files: data only, each marked with what it is and its format version."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from botcade.core.errors import InputError, unknown
from botcade.core.files import (
    MEGABYTE,
    PathLike,
    check_target,
    parse_json,
    read_text,
    replacing,
    write_text,
)
from botcade.core.types import Array

DOCUMENT_LIMIT = 256 * MEGABYTE
ARCHIVE_LIMIT = 8192 * MEGABYTE

M = TypeVar("M", bound=BaseModel)
# Lets a field that names one of a few choices be written in any case.
Word = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)


class Model(BaseModel):
    """Data from outside, checked strictly: no unknown keys, no NaN."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


def validate(model: type[M], data: Any, source: PathLike) -> M:
    """`data` as a `model`, or an error that names `source`, the key and what it should be."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key also shows up as a missing one; the misspelling is the cause.
        problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        key = ".".join(map(str, problem["loc"]))
        reason = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if problem["type"] == "extra_forbidden":
            reason = unknown("key", key, model.model_fields)
        elif problem["type"] == "missing":
            reason = f"{key} is missing"
        elif key:
            reason = f"{key} = {problem['input']!r:.60}: {reason}"
        raise InputError(f"{source}: {reason}") from None


class Document(Model):
    """A saved file. Raise VERSION whenever the fields change, and see to `upgrade`."""

    FORMAT: ClassVar[str]
    VERSION: ClassVar[int] = 1

    def to_json(self) -> str:
        mark = {"format": f"botcade.{self.FORMAT}", "version": self.VERSION}
        return json.dumps(mark | self.model_dump(mode="json"), separators=(",", ":")) + "\n"

    @classmethod
    def parse(cls, text: str, source: PathLike, arrays: dict[str, Array] | None = None) -> Self:
        data = parse_json(text, source)
        found = data.pop("format", None) if isinstance(data, dict) else None
        if found != f"botcade.{cls.FORMAT}":
            ours = isinstance(found, str) and found.startswith("botcade.")
            hint = f" but a {str(found).removeprefix('botcade.')} file" if ours else ""
            raise InputError(f"{source}: not a botcade {cls.FORMAT} file{hint}")
        version = data.pop("version", None)
        if type(version) is not int or not 1 <= version <= cls.VERSION:
            raise InputError(
                f"{source}: has format version {version!r}, and this botcade reads up to version "
                f"{cls.VERSION}; upgrade botcade"
            )
        if version < cls.VERSION:
            with suppress(LookupError, TypeError, AttributeError):  # Validation will say why.
                cls.upgrade(data, arrays or {})
        return validate(cls, data, source)

    @classmethod
    def upgrade(cls, data: dict[str, Any], arrays: dict[str, Array]) -> None:
        """Turn an earlier version's values, as yet unchecked, into this version's."""

    def save(self, path: PathLike) -> None:
        check_target(path, self.FORMAT)
        write_text(path, self.to_json())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        return cls.parse(read_text(path, DOCUMENT_LIMIT), path)

    def save_with_arrays(self, path: PathLike, arrays: Mapping[str, Array]) -> None:
        """Save as a NumPy archive, for documents that come with bulky data."""
        members: dict[str, Any] = {"document": np.frombuffer(self.to_json().encode(), np.uint8)}
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **members, **arrays)

    @classmethod
    def load_with_arrays(cls, path: PathLike) -> tuple[Self, dict[str, Array]]:
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > ARCHIVE_LIMIT:
                    raise ValueError("too large")
            with np.load(path, allow_pickle=False) as archive:
                arrays = {name: np.asarray(archive[name]) for name in archive.files}
            text = arrays.pop("document").tobytes().decode()
        except OSError as error:
            raise InputError(f"{path}: cannot read it: {error.strerror or error}") from None
        except (
            zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError,
            MemoryError, EOFError, KeyError, ValueError,
        ):  # fmt: skip
            raise InputError(f"{path}: not a botcade {cls.FORMAT} file, or damaged") from None
        return cls.parse(text, path, arrays), arrays
