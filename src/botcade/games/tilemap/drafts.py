"""A first legend for a map, guessed from its own names, for the designer to correct."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from botcade.core.errors import InputError
from botcade.games.tilemap.settings import ROLES
from botcade.nav.maps.legends import entry_for
from botcade.nav.maps.pieces import Piece

LISTED_TILES, LISTED_ENTRIES = 32, 60
# The first that fits is taken.
_WORDS = {
    "ignore": "back|bg|parallax|deco|shadow|text|enem|monster",
    "one_way": "one.?way|semi.?solid|jump.?thr|platform|plank",
    "ladder": "ladder|vine|rope",
    "spring": "spring|bounce|trampoline",
    "hazard": "hazard|spike|lava|death|kill|danger",
    "coin": "coin|gem|treasure|chest|collect|pickup|fruit|diamond|gold|silver|cherr",
    "key": r"key(?!board)",
    "door": "door|gate",
    "exit": "exit|goal|finish|flag",
    "start": r"start\b|player|hero|^spawn\b",
    "solid": r"solid|walls?\b|ground|foreground|collision|terrain|block|floor|dirt|stone|brick",
}
_UNSUPPORTED = re.compile(r"\b(moving|slope|ramp)")
_LETTERS = {
    "start": "PM@", "exit": "EFG", "solid": "#X1", "one_way": "=", "coin": "o$C", "hazard": "^",
    "ladder": "H", "key": "kK", "door": "D",
}  # fmt: skip


def spaced(name: str) -> str:
    """A name such as "OneWay_2" as plain words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_\d]", " ", name).lower()


def _guess(entry: str) -> str | None:
    if len(entry) == 1:
        return next((role for role, letters in _LETTERS.items() if entry in letters), None)
    fitting = (role for role, words in _WORDS.items() if re.search(rf"\b({words})", spaced(entry)))
    return next(fitting, None)


def _quoted(entries: list[str]) -> str:
    return json.dumps(entries[:LISTED_ENTRIES], ensure_ascii=False)


def draft_legend(pieces: Iterable[Piece]) -> str:
    """One legend, as TOML, for the pieces of any number of maps."""
    guesses: dict[str, str | None] = {}
    unsupported: dict[str, None] = {}
    tiles: dict[str, Counter[int]] = defaultdict(Counter)
    for piece in pieces:
        entry = entry_for(piece)
        if not piece.is_blank and entry not in guesses:
            guesses[entry] = _guess(entry) or _guess(piece.layer)
            if _UNSUPPORTED.search(spaced(f"{piece.layer} {entry}")):
                guesses[entry], unsupported[entry] = "ignore", None
        if entry == piece.layer and piece.number is not None:
            tiles[entry][piece.number] += len(piece.boxes)
    floors = [it for it in tiles if len(tiles) == 1 or guesses[it] in ("one_way", None)]
    if floors and "solid" not in guesses.values():  # The floor must be somewhere.
        guesses[max(floors, key=lambda layer: tiles[layer].total())] = "solid"
    entries = {role: [it for it in guesses if guesses[it] == role] for role in (*_WORDS, None)}
    lines = ["[legend]"]
    for role in ROLES:
        if entries[role] or role in ("start", "exit", "solid"):
            lines.append(f"{role} = {_quoted(entries[role])}")
    if not entries["start"]:
        lines.append('# If your code sets the start, give its column and row: start = ["@3,10"]')
    if unsupported:
        lines.append(f"# Slopes and moving things are not supported: {_quoted([*unsupported])}")
    if entries[None]:
        lines.append(f"# No role was guessed for {_quoted(entries[None])}; move any that has one.")
    lines.append(f"ignore = {_quoted(entries['ignore'] + entries[None])}")
    in_play = [layer for layer in tiles if guesses[layer] != "ignore"]
    return "\n".join([*lines, *(_about_tiles(it, tiles[it]) for it in in_play[:LISTED_ENTRIES])])


def _about_tiles(layer: str, counts: Counter[int]) -> str:
    rarest = sorted(counts.most_common()[-LISTED_TILES:])
    numbers = ", ".join(f"{number} ({count})" for number, count in rarest)
    which = "rarest tiles" if len(counts) > LISTED_TILES else "tiles"
    entry = json.dumps(f"{layer}:{rarest[0][0]}", ensure_ascii=False)
    return f"# For one tile, write {entry}. That layer's {which} (and counts): {numbers}"


def no_legend(source: object, pieces: Iterable[Piece]) -> InputError:
    return InputError(
        f"{source}: a legend must say what the things in a map are. Here is a draft from their "
        "names; correct it, save it below your physics in a .toml file, and give that as --rules"
        f"\n\n{draft_legend(pieces)}\n"
    )
