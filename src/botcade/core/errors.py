"""The error for a user's mistake, and the wording that such errors share."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class InputError(ValueError):
    """Bad input. The message names the file, the place and the cure."""


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most likely a misspelling of."""
    matches = difflib.get_close_matches(word.lower(), list(known), n=1)
    return matches[0] if matches else None


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    """A message for a name that is not among the `known` ones."""
    names = list(known)
    guess = nearest(word, names)
    if guess and len(names) > 8:
        return f"unknown {what} {word!r}; did you mean {guess!r}?"
    hint = f"did you mean {guess!r}? Choose" if guess else "choose"
    choices = f"{hint} from: {', '.join(names)}" if names else "there are none to choose from"
    return f"unknown {what} {word!r}; {choices}"


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """`value` as an int, if it is a whole number within the bounds."""
    index = getattr(value, "__index__", None)
    if index is None or isinstance(value, bool) or not low <= index() <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(index())


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a library that comes with one of botcade's extras."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f'this needs {error.name}; install it with: pip install "botcade[{extra}]"'
        ) from None
