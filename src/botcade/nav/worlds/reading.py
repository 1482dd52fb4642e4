"""`read_world`, and the plainest format that it reads."""

import tokenize
from pathlib import Path

import numpy as np

from botcade.core.errors import InputError
from botcade.core.files import MEGABYTE, PathLike, read_bytes
from botcade.nav.checks import check_size
from botcade.nav.worlds.schematics import read_litematic, read_schem, read_structure
from botcade.nav.worlds.vox import read_vox
from botcade.nav.worlds.world import MAX_KINDS, Damaged, World

MAX_FILE = 256 * MEGABYTE
_READERS = {
    ".vox": read_vox,
    ".schem": read_schem,
    ".schematic": read_schem,
    ".litematic": read_litematic,
    ".nbt": read_structure,
}
SUFFIXES = (*_READERS, ".npy")
_CURES = dict.fromkeys(
    (".mca", ".mcr", ".dat"),
    "this is part of a whole saved world; copy your build with WorldEdit and save it as a .schem",
) | dict.fromkeys(
    (".mcstructure", ".mcworld"),
    "this is from the Bedrock edition; convert it to a Java .schem, as the Amulet editor can",
)


def read_world(path: PathLike) -> World:
    """The world in a .vox, .schem, .schematic, .litematic, .nbt or .npy file."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        cure = _CURES.get(suffix, f"a world file's name must end in {', '.join(SUFFIXES)}")
        raise InputError(f"{path}: {cure}")
    try:
        if suffix == ".npy":
            return _read_npy(path)
        return _READERS[suffix](read_bytes(path, MAX_FILE), str(path))
    except Damaged as error:
        raise InputError(f"{path}: cannot be read as a {suffix} file: {error}") from None


def _read_npy(path: PathLike) -> World:
    try:
        # Mapped, so that nothing is read until the shape has been checked.
        array = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    except (ValueError, TypeError, OverflowError, SyntaxError, tokenize.TokenError):
        raise Damaged("it is cut short, or not an array of numbers saved by NumPy") from None
    if array.ndim != 3 or array.dtype.kind not in "biuf":
        raise Damaged(f"it holds {array.dtype} of shape {array.shape}, not ids as [x, y, z]")
    check_size(str(path), array.shape)
    with np.errstate(invalid="ignore"):
        blocks = np.array(array, np.uint16, order="C")
    if not np.array_equal(blocks, array):
        raise Damaged(f"its ids must be whole numbers from 0 to {MAX_KINDS - 1:,}")
    return World(blocks, ("air", *(f"block {kind}" for kind in range(1, int(blocks.max()) + 1))))
