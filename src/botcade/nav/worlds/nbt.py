"""Minecraft's Named Binary Tags, read with limits.

The libraries for this format believe every length that a file declares, and some read a file
that is cut short as zeros.
"""

import gzip
import io
import struct
import zlib
from typing import Any, NamedTuple, TypeVar

import numpy as np

from botcade.core.files import MEGABYTE
from botcade.core.types import Array
from botcade.nav.worlds.world import Damaged

MAX_UNPACKED = 320 * MEGABYTE
MAX_TAGS = 2_000_000
MAX_DEPTH = 128

_TOO_LARGE = f"it unpacks to more than the limit of {MAX_UNPACKED // MEGABYTE} MB"
_END, _STRING, _LIST, _COMPOUND = 0, 8, 9, 10
_NUMBERS = {kind: struct.Struct(f">{code}") for kind, code in enumerate("bhiqfd", 1)}
_ARRAYS: dict[int, np.dtype[Any]] = {7: np.dtype("u1"), 11: np.dtype(">i4"), 12: np.dtype(">u8")}

T = TypeVar("T")


class Packed(NamedTuple):
    """An array tag, left in the file until it is known to be wanted and of a sane size."""

    stream: io.BufferedIOBase
    offset: int
    length: int
    dtype: np.dtype[Any]

    def read(self) -> Array:
        self.stream.seek(self.offset)
        return np.frombuffer(self.stream.read(self.length * self.dtype.itemsize), self.dtype)


class _Reader:
    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream = stream
        self._bytes_left, self._tags_left = MAX_UNPACKED, MAX_TAGS

    def take(self, count: int) -> bytes:
        self._bytes_left -= count
        if self._bytes_left < 0:
            raise Damaged(_TOO_LARGE)
        data = self._stream.read(count)
        if len(data) < count:
            raise EOFError
        return data

    def array(self, dtype: np.dtype[Any]) -> Packed:
        length = self.length()
        offset, size = self._stream.tell(), length * dtype.itemsize
        if size > self._bytes_left:
            raise Damaged(_TOO_LARGE)
        for done in range(0, size, MEGABYTE):
            self.take(min(size - done, MEGABYTE))
        return Packed(self._stream, offset, length, dtype)

    def length(self) -> int:
        return max(0, int.from_bytes(self.take(4), "big", signed=True))

    def text(self) -> str:
        return self.take(int.from_bytes(self.take(2), "big")).decode(errors="replace")

    def spend(self, tags: int) -> None:
        self._tags_left -= tags
        if self._tags_left < 0:
            raise Damaged(f"it has more than the limit of {MAX_TAGS:,} tags")

    def value(self, kind: int, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise Damaged(f"its tags nest more than {MAX_DEPTH} deep")
        if kind in _NUMBERS:
            return _NUMBERS[kind].unpack(self.take(_NUMBERS[kind].size))[0]
        if kind in _ARRAYS:
            return self.array(_ARRAYS[kind])
        if kind == _STRING:
            return self.text()
        if kind == _LIST:
            inner, count = self.take(1)[0], self.length()
            self.spend(count)
            return [self.value(inner, depth + 1) for _ in range(count)]
        if kind != _COMPOUND:
            raise Damaged(f"it has a tag of unknown type {kind}")
        members = {}
        while (inner := self.take(1)[0]) != _END:
            self.spend(1)
            name = self.text()
            members[name] = self.value(inner, depth + 1)
        return members


def parse(data: bytes) -> dict[str, Any]:
    """The root compound of a file, gzipped or not."""
    stream: io.BufferedIOBase = io.BytesIO(data)
    if data.startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=stream)
    reader = _Reader(stream)
    try:
        if reader.take(1)[0] != _COMPOUND:
            raise Damaged("it does not start as an NBT file does")
        reader.text()
        root = reader.value(_COMPOUND, 0)
        stream.read(1)  # which makes gzip check the sum at its end
    except EOFError:
        raise Damaged("it is cut short") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise Damaged(f"its compression is damaged ({error})") from None
    return root


def member(compound: Any, name: str, kind: type[T]) -> T:
    value = compound.get(name) if isinstance(compound, dict) else None
    if not isinstance(value, kind):
        raise Damaged(f"its {name} tag is missing or of the wrong type")
    return value
