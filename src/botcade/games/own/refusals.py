"""From one of Numba's long messages to the user's line, a plain cause and the cures."""

import linecache
import re
import traceback
from pathlib import Path

import numba
from numba import NumbaError

from botcade.core.internals.compiling import places_compiled

_BOTH_CURES = "or remove STATE to run the game as ordinary Python, which is slower"
_PLAIN = "use numbers, tuples, NumPy arrays and math"
# Numba gives these no line.
_UNPLACED = r"name '(\w+)' is not defined", r"(?:KeyError: |^)'(\w+)'\n"
# What Numba says; the cause; the cure. The first that is found counts.
_KNOWN = (
    (
        r"Untyped global name '(\w+)':.*?<class '(?:[\w.]+\.)?(type|EnumType)'>",
        "{0} is a class",
        "keep its data in STATE and write its methods as functions",
    ),
    (
        r"Untyped global name '(\w+)':.*?<class '(?:[\w.]+\.)?(?:builtin_)?function\w*'>",
        "{0} is a function that does not compile",
        _PLAIN,
    ),
    (
        r"Untyped global name '(\w+)':.*?<class '(?:[\w.]+\.)?(\w+)'>",
        "{0} is a {1}",
        "make it a number, a list or an array",
    ),
    (_UNPLACED[0], "{0} is not defined", "define it"),
    (
        _UNPLACED[1],
        "{0} is not in STATE",
        "add it there",
    ),
    (
        r"Unknown attribute '(\w+)' of type Random",
        "rng has no {0}",
        "use random, uniform, normal, integers, choice, permutation or shuffle",
    ),
    (r"Unknown attribute '(\w+)' of type rules", "{0} is not in SETTINGS", "add it there"),
    (
        r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'",
        "{1}.{0} does not compile",
        _PLAIN,
    ),
    (r"Unknown attribute '(\w+)' of type (.*)", "{1} has no {0} when compiled", _PLAIN),
    (
        r"Use of unsupported NumPy function '([\w.]+)'",
        "{0} does not compile",
        "write it as a loop",
    ),
    (
        r"Cannot unify (.*) and (.*) for '([A-Za-z]\w*)",
        "{2} is {0} in one place and {1} in another",
        "give it one kind of value",
    ),
    (
        r"Cannot unify (.*) and (.*) for",
        "a value is either {0} or {1}",
        "give it one kind of value",
    ),
    (
        r"Can't unify return type from the following types: ()",
        "the function returns different kinds of value",
        "return the same kind everywhere, writing 0.0 for 0 inside an inner tuple",
    ),
    (
        r">>> (?:static_)?[gs]etitem\([^\n]*?\), (?:Uni)?(?:Tuple\([^()]*)?float\d+",
        "an index is a float",
        "write int(...) around it, or give the field the type int in STATE",
    ),
    (
        r">>> (?:static_)?setitem\((?:readonly|(?:Uni)?Tuple)",
        "it changes a constant or the rules",
        "keep what changes in STATE",
    ),
    (
        r">>> (?:static_)?getitem\(Tuple",
        "it picks from a tuple whose items are of different kinds",
        "make them all floats, or all whole numbers",
    ),
    (
        r"Cannot infer the type of variable '(\w+)'.*list",
        "the list {0} is empty, so its kind is unknown",
        "use an array",
    ),
    (r">>> \w+\(.*, axis=", "this takes no axis when compiled", "loop over the rows"),
    (r"opcode \(?IMPORT", "it imports inside a function", "import at the top of the file"),
    (r"opcode \(?STORE_GLOBAL", "it changes a global", "keep what changes in STATE"),
    (r"yield in a closure", "it has a generator expression", "put [ ] around it, or write a loop"),
    (
        r"(?:>>> |Random\.)(\w+)(?:\(Random| at 0x)",
        "rng.{0} does not take these arguments when compiled",
        "give it only numbers, and perhaps a size",
    ),
    (
        r">>> (?!\w+_[0-9a-f]{20})([A-Za-z]\w*)\((.*)\)",
        "{0} does not compile for {1}",
        _PLAIN,
    ),
)
_KINDS = (
    (r"Record\(.*?;\d+;\w+\)", "the state"),
    (r"Literal\[(\w+)\]\([^()]*\)", r"\1"),
    (r"(?:readonly |unaligned )*(?:nested)?array\((?:[^()]|\([^()]*\))*\)", "an array"),
    (r"(?:reflected )?list\((?:[^()]|\([^()]*\))*\)(?:<iv=[^>]*>)?", "a list"),
    (r"(?:Uni)?Tuple\((?:[^()]|\([^()]*\))*\)", "a tuple"),
    (r"\bu?int\d*\b", "a whole number"),
    (r"\bfloat\d+\b", "a float"),
    (r"\b(?:unicode_type|str)\b", "text"),
    (r"\bnone\b", "None"),
)


def is_refusal(error: Exception) -> bool:
    """Whether it was the compiler that raised it, which is not always as a `NumbaError`."""
    home = str(Path(numba.__file__).parent)
    frames = traceback.extract_tb(error.__traceback__)
    return isinstance(error, NumbaError) or any(it.filename.startswith(home) for it in frames)


def refusal(error: Exception, path: str, files: list[str]) -> str:
    """`files` are all the user's, beginning with the game's at `path`."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error)) + "\n" + places_compiled(error)
    cause, cure, culprit = "compiled code cannot do this", _PLAIN, ""
    for pattern, *wording in _KNOWN:
        if matches := list(re.finditer(pattern, text)):
            parts = matches[-1].groups()  # The last is from the innermost call.
            cause, cure = wording[0].format(*map(_in_words, parts)), wording[1]
            culprit = parts[0] if pattern in _UNPLACED else ""
            break
    place = _place(text, [path, *files], culprit)
    return f"{place}: cannot be compiled: {cause:.150}. Either {cure}; {_BOTH_CURES}"


def _place(text: str, files: list[str], culprit: str) -> str:
    """The first line that has the culprit, if there is one, or else that the message names."""
    by_name = {Path(file).name: file for file in reversed(files)}
    pattern = rf'\b({"|".join(map(re.escape, by_name))})(?:", line | \(|:)(\d+)'
    places = [
        (file, number)
        for file in (files if culprit else ())
        for number, line in enumerate(linecache.getlines(file), 1)
        if re.search(rf"\b{culprit}\b", line.partition("#")[0])
    ] + [(by_name[name], int(number)) for name, number in re.findall(pattern, text)]
    for file, number in places:
        return f"{file}, line {number} (`{linecache.getline(file, number).strip():.70}`)"
    return files[0]


def _in_words(numba_types: str) -> str:
    for pattern, words in _KINDS:
        numba_types = re.sub(pattern, words, numba_types)
    return numba_types
