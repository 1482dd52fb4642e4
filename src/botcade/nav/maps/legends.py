"""Which pieces of a map a legend's entries mean.

An entry is a layer or group, a tileset, a class, a name, or PROPERTY=VALUE. Any of the last four,
or a tile's ID or LOW-HIGH, may follow `LAYER:`. Where several fit a piece, the narrowest wins.
"""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence

from botcade.core.errors import InputError
from botcade.nav.maps.pieces import Piece

Legend = Mapping[str, Sequence[str]]  # role -> entries
_GROUP, _LAYER, _TILESET, _RANGE, _CLASS, _PROPERTY, _NAME, _NUMBER = range(8)
_NUMBERS = re.compile(r"(-?\d{1,12})(?:\s*-\s*(\d{1,12}))?")
LISTED = 12  # names in a message
_Rank = tuple[int, int, bool]  # its kind, its narrowness within that, and whether it names a layer


def _folded(word: str) -> str:
    """A character of a text level keeps its case."""
    return word if len(word) == 1 else word.strip().casefold()


def _words(piece: Piece) -> dict[str, tuple[int, int]]:
    """What a piece may be called, apart from its layer and number."""
    words = [
        (piece.tileset, _TILESET),
        *((name, _CLASS) for name in piece.classes),
        *((f"{name}={value}", _PROPERTY) for name, value in piece.properties.items()),
        (piece.name, _NAME),
    ]
    return {_folded(word): (kind, 0) for word, kind in words if word}


def _homes(piece: Piece) -> dict[str, tuple[int, int]]:
    homes = {group.strip().casefold(): (_GROUP, depth) for depth, group in enumerate(piece.groups)}
    return homes | {piece.layer.strip().casefold(): (_LAYER, 0)}


def _by_number(entry: str, piece: Piece) -> tuple[int, int] | None:
    entry = entry.strip().casefold().removeprefix(f"{piece.tileset.casefold()}:")
    numbers = _NUMBERS.fullmatch(entry.strip())
    if numbers is None or piece.number is None:
        return None
    low, high = sorted((int(numbers[1]), int(numbers[2] or numbers[1])))
    if not low <= piece.number <= high:
        return None
    return (_NUMBER, 0) if low == high else (_RANGE, low - high)


def ranks(entries: Iterable[str], piece: Piece) -> dict[str, _Rank]:
    """How narrowly each of the entries that fit a piece does so."""
    words, homes, found = _words(piece), _homes(piece), {}
    for entry in entries:
        fits = [(words.get(_folded(entry)), False)]
        if piece.layer:
            fits.append((homes.get(entry.strip().casefold()), False))
        else:
            fits.append((_by_number(entry, piece), False))
        for colon in re.finditer(":", entry):
            if entry[: colon.start()].strip().casefold() in homes:
                rest = entry[colon.end() :]
                fits.append((words.get(_folded(rest)) or _by_number(rest, piece), True))
        if fitting := [(*rank, in_layer) for rank, in_layer in fits if rank]:
            found[entry] = max(fitting)
    return found


def entry_for(piece: Piece) -> str:
    """The entry that a person would write for a piece."""
    return next(iter(piece.classes), "") or piece.name or piece.layer


def narrow_entry_for(piece: Piece) -> str:
    if piece.layer and piece.number is not None and not (piece.classes or piece.name):
        return f"{piece.layer}:{piece.number}"
    return entry_for(piece)


def listed(names: Iterable[str]) -> str:
    names = list(dict.fromkeys(names))
    more = f" and {len(names) - LISTED} more" * (len(names) > LISTED)
    return ", ".join(f"{name!r:.60}" for name in names[:LISTED]) + more


def assign(pieces: Sequence[Piece], legend: Legend, source: object) -> dict[str, list[Piece]]:
    """Each role's pieces. Every piece must have one role."""
    roles: dict[str, str] = {}
    for role, entries in legend.items():
        for entry in entries:
            if roles.setdefault(entry, role) != role:
                raise InputError(f"the legend has {entry!r} as both {roles[entry]} and {role}")
    assigned: dict[str, list[Piece]] = {role: [] for role in legend}
    unnamed, used, tilesets = [], set[str](), dict[str, str]()
    for piece in pieces:
        fitting = ranks(roles, piece)
        used |= fitting.keys()
        best = [entry for entry, rank in fitting.items() if rank == max(fitting.values())]
        if not best:
            unnamed += [] if piece.is_blank else [piece]
            continue
        if len({roles[entry] for entry in best}) > 1:
            raise InputError(
                f"{source}: {narrow_entry_for(piece)!r} fits {listed(best)} equally well, and "
                "they have different roles; add a narrower entry for it"
            )
        by_number = fitting[best[0]][0] in (_NUMBER, _RANGE)
        if by_number and tilesets.setdefault(best[0], piece.tileset) != piece.tileset:
            raise InputError(
                f"{source}: {best[0]!r} fits tiles of both {tilesets[best[0]]!r} and "
                f"{piece.tileset!r}; name the tileset too, as LAYER:TILESET:ID"
            )
        assigned[roles[best[0]]].append(piece)
    _refuse_slips([it for it in roles if it not in used and roles[it] != "ignore"], roles, pieces)
    if unnamed:
        in_use = {piece.layer for each in assigned.values() for piece in each}
        names = (narrow_entry_for(it) if it.layer in in_use else entry_for(it) for it in unnamed)
        raise InputError(
            f"{source}: the legend does not cover {listed(names)}; give each a role, or list it "
            "under ignore"
        )
    return assigned


def _refuse_slips(unused: list[str], entries: Iterable[str], pieces: Sequence[Piece]) -> None:
    """An entry may fit nothing, as levels share a legend, but not by a slip of the finger."""
    names = {
        _folded(it): it for piece in pieces for it in (piece.layer, piece.name, *piece.classes)
    }
    for entry in unused:
        head, colon, rest = entry.partition(":")
        # What the legend also spells rightly is another thing, such as "Key" beside "Keys".
        others = names.keys() - (set() if colon else set(map(_folded, entries)))
        if _folded(head) in names or len(head) < 4:
            continue
        for guess in difflib.get_close_matches(_folded(head), sorted(others), cutoff=0.75):
            if _is_slip(_folded(head), guess):
                raise InputError(
                    f"the legend's {entry!r} fits nothing; "
                    f"did you mean {names[guess] + colon + rest!r}?"
                )


def _is_slip(word: str, name: str) -> bool:
    """Whether one letter is added or dropped, or some change places. Numbers tell things apart."""
    if re.findall(r"\d+", word) != re.findall(r"\d+", name):
        return False
    shorter, longer = sorted((word, name), key=len)
    cuts = {longer[:at] + longer[at + 1 :] for at in range(len(longer))}
    return shorter in cuts or sorted(word) == sorted(name)
