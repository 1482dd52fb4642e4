"""Which keys make which moves, in a game that has no view of its own."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pygame

from botcade.core.errors import InputError, unknown
from botcade.core.spaces import Actions
from botcade.show.view import WINDOW_KEYS, Controls

Keys = tuple[str, ...]  # by name; any one will do
Chord = tuple[Keys, ...]  # all at once, as for a move named "up_left"

KEY_CODES = {name[2:].lower(): code for name, code in vars(pygame).items() if name[:2] == "K_"}
KEY_CODES |= {"enter": pygame.K_RETURN, "shift": pygame.K_LSHIFT, "ctrl": pygame.K_LCTRL}
LEFT, RIGHT, UP, DOWN = ("left", "a"), ("right", "d"), ("up", "w"), ("down", "s")
_WORDS = {
    LEFT: "left west",
    RIGHT: "right east",
    UP: "up north forward forwards accelerate gas throttle thrust faster",
    DOWN: "down south back backward backwards brake reverse slower duck crouch",
    ("space",): "jump flap tap hop drop",
    ("x",): "fire shoot attack",
    ("shift",): "run sprint boost",
}
USUAL_KEYS = {word: keys for keys, words in _WORDS.items() for word in words.split()}
IDLE_WORDS = {
    "idle", "stay", "wait", "none", "nothing", "noop", "still", "stand", "stop", "rest",
    "straight", "coast", "glide", "fall",
}  # fmt: skip
VERTICAL_WORDS = {"y", "dy", "vertical", "speed", "acceleration", "pedal", *_WORDS[UP].split()}
GUESS = ""


def _words(name: str) -> list[str]:
    return re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _usual_chords(names: Sequence[str]) -> list[Chord]:
    used = {USUAL_KEYS.get(word) for name in names for word in _words(name)}
    # Space is the first key that a player tries, and Up the second for a jump.
    spare: dict[Keys, Keys] = {("space",): ("space", *UP)} if UP not in used else {}
    if ("space",) not in used:
        spare[("x",)] = ("space", "x")
    groups = ([USUAL_KEYS[word] for word in _words(name) if word in USUAL_KEYS] for name in names)
    return [tuple(spare.get(keys, keys) for keys in dict.fromkeys(group)) for group in groups]


def _key_name(key: Any) -> str:
    """From a name, or from a code such as pygame.K_SPACE."""
    return next((name for name, code in KEY_CODES.items() if code == key), str(key).lower())


def _checked(given: Mapping[str, Any], names: Sequence[str]) -> dict[str, Keys]:
    chosen = {}
    for move, keys in given.items():
        if move not in names:
            raise InputError(f"KEYS: {unknown('move', move, names)}")
        listed = keys if isinstance(keys, list | tuple) else [keys]
        chosen[move] = tuple(_key_name(key) for key in listed)
        for key in chosen[move]:
            if key not in KEY_CODES:
                raise InputError(f"KEYS: {unknown('key', key, KEY_CODES)}")
            if KEY_CODES[key] in WINDOW_KEYS:
                raise InputError(f"KEYS: {key!r} is one of the window's own keys; choose another")
    return chosen


def _any_down(keys: Keys, down: set[int]) -> bool:
    return any(KEY_CODES[key] in down for key in keys)


def _all_down(chord: Chord, down: set[int]) -> bool:
    return bool(chord) and all(_any_down(keys, down) for keys in chord)


class Keyboard:
    """Turns keys into an action."""

    help: str
    waits = False  # whether the game stands still until a key is pressed

    def action(self, controls: Controls, legal: Any) -> list[float] | None:
        """`legal` is a mask of moves, or None if all are. None asks for no move."""
        raise NotImplementedError


class _Buttons(Keyboard):
    def __init__(self, names: Sequence[str], given: Mapping[str, Keys]) -> None:
        taken = {key for keys in given.values() for key in keys}
        self._chords: list[list[Chord]] = []  # for each move, the ways to ask for it
        for index, (name, usual) in enumerate(zip(names, _usual_chords(names), strict=True)):
            number = ((str(index + 1),),) if index < 9 else ()
            free = [
                tuple(tuple(key for key in keys if key not in taken) for keys in chord)
                for chord in (usual, number)
            ]
            first = (given[name],) if name in given else free[0]
            # Of two moves with the same keys, the second is left with its number.
            repeated = any(first in chords for chords in self._chords) and name not in given
            chords = free[1:] if repeated else [first, free[1]]
            self._chords.append([chord for chord in chords if chord and all(chord)])
        self._names = names
        self.help = self._describe(range(len(names)))

    def _describe(self, moves: Any) -> str:
        hints = []
        for move in moves:
            for chord in self._chords[move][:1]:
                keys, name = "+".join(keys[0].title() for keys in chord), self._names[move]
                same = _words(keys) == _words(name) and bool(_words(name))
                hints.append(keys if same or keys == name else f"{keys}: {name}")
        return ", ".join(hints)

    def action(self, controls: Controls, legal: Any) -> list[float] | None:
        down = controls.held | controls.pressed
        return [float(any(_all_down(it, down) for it in chords)) for chords in self._chords]


class _Choice(_Buttons):
    def __init__(self, names: Sequence[str], given: Mapping[str, Keys], idle: str | None) -> None:
        super().__init__(names, given)
        self.waits = idle is None
        self._repeats = idle == GUESS
        self._idle = names.index(idle) if idle else 0
        self.help = self._describe(move for move, name in enumerate(names) if name != idle)

    def action(self, controls: Controls, legal: Any) -> list[float] | None:
        down = controls.held | controls.pressed
        # A key that has just gone down comes before one that is still held.
        asked = [
            (any(_any_down(keys, controls.pressed) for keys in chord), len(chord), -move)
            for move, chords in enumerate(self._chords)
            for chord in chords
            if _all_down(chord, down) and (legal is None or legal[move])
        ]
        fresh, _, move = max(asked, default=(False, 0, -self._idle))
        if self._repeats:
            self._idle = -move
        return None if self.waits and not fresh else [float(-move)]


class _Axes(Keyboard):
    def __init__(self, actions: Actions, given: Mapping[str, Keys]) -> None:
        self._bounds = actions.bounds
        keys: dict[str, tuple[Keys, Keys]] = {}  # those that lower a number, and that raise it
        for name, (low, _), usual in zip(
            actions.names, actions.bounds, _usual_chords(actions.names), strict=True
        ):
            if name in given:
                if len(given[name]) > 2:
                    raise InputError(f"KEYS: {name} takes a key, or a (lower, higher) pair")
                keys[name] = given[name][:-1], given[name][-1:]
            elif usual and low == 0:
                keys[name] = (), usual[0]
            elif VERTICAL_WORDS & set(_words(name)):
                keys[name] = DOWN, UP
        taken = {key for pair in keys.values() for side in pair for key in side}
        free = (pair for pair in ((LEFT, RIGHT), (DOWN, UP)) if not taken & {*pair[0], *pair[1]})
        self._keys = [keys.get(name) or next(free, ((), ())) for name in actions.names]
        self.help = ", ".join(
            f"{'/'.join(side[0].title() for side in pair if side)}: {name}"
            for name, pair in zip(actions.names, self._keys, strict=True)
            if pair[1]
        )

    def action(self, controls: Controls, legal: Any) -> list[float] | None:
        down, action = controls.held | controls.pressed, []
        for (low, high), (lower, higher) in zip(self._bounds, self._keys, strict=True):
            rest = low if higher and not lower else (low + high) / 2  # one key is a pedal
            action.append((rest, high, low)[_any_down(higher, down) - _any_down(lower, down)])
        return action


def _guess_idle(names: Sequence[str], deliberate: bool) -> str | None:
    """With no idle move, a game of directions goes on in the last one, as Snake does."""
    for name in names:
        if "".join(_words(name)).removeprefix("do") in IDLE_WORDS:
            return name
    if deliberate:
        return None
    chords = _usual_chords(names)
    steers = all(len(chord) == 1 and chord[0] in (LEFT, RIGHT, UP, DOWN) for chord in chords)
    keyless = [name for name, chord in zip(names, chords, strict=True) if not chord]
    return GUESS if steers else (keyless or names)[0]


def keyboard(
    actions: Actions,
    keys: Mapping[str, Any] | None = None,
    idle: str | None = GUESS,
    by_turns: bool = False,
    has_legal: bool = False,
) -> Keyboard:
    """`keys` and `idle` are a game file's KEYS and IDLE; the moves' names suggest the rest."""
    given = _checked(keys or {}, actions.names)
    if actions.kind != "choice":
        if idle != GUESS:
            raise InputError("IDLE is only for ACTIONS that are a list of moves; remove it")
        return (
            _Axes(actions, given)
            if actions.kind == "continuous"
            else _Buttons(actions.names, given)
        )
    if idle == GUESS:
        idle = None if by_turns else _guess_idle(actions.names, has_legal)
    elif idle is not None and idle not in actions.names:
        raise InputError(f"IDLE: {unknown('move', idle, actions.names)}")
    return _Choice(actions.names, given, idle)
