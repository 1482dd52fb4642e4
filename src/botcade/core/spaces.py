"""What a player can do. An action is always a short row of floats, whatever its kind."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from botcade.core.documents import Model
from botcade.core.errors import InputError
from botcade.core.jit import inline, kernel
from botcade.core.types import Array

CHOICE, BUTTONS, CONTINUOUS = range(3)
_KINDS = {"choice": CHOICE, "buttons": BUTTONS, "continuous": CONTINUOUS}


class Actions(Model):
    """An action space. Make one with `choice`, `buttons` or `continuous`."""

    model_config = ConfigDict(frozen=True)

    kind: Literal["choice", "buttons", "continuous"]
    names: Annotated[tuple[str, ...], Field(min_length=1, max_length=10_000)]
    bounds: tuple[tuple[float, float], ...]

    @classmethod
    def choice(cls, *names: str) -> Self:
        """One of several moves; the action is its index."""
        return cls(kind="choice", names=names, bounds=((0, len(names) - 1),))

    @classmethod
    def buttons(cls, *names: str) -> Self:
        """Any combination of buttons; the action is a 0 or 1 for each."""
        return cls(kind="buttons", names=names, bounds=((0, 1),) * len(names))

    @classmethod
    def continuous(cls, **bounds: tuple[float, float]) -> Self:
        """A number for each name, within its (low, high) bounds."""
        return cls(kind="continuous", names=tuple(bounds), bounds=tuple(bounds.values()))

    @model_validator(mode="after")
    def _bounds_fit(self) -> Self:
        count = len(self.names)
        fixed = {"choice": ((0, count - 1),), "buttons": ((0, 1),) * count}.get(self.kind)
        ordered = len(self.bounds) == count and all(low <= high for low, high in self.bounds)
        if not (ordered if fixed is None else self.bounds == fixed):
            raise ValueError("the bounds must give a low and a high for each number of an action")
        return self

    @property
    def width(self) -> int:
        """How many numbers an action has."""
        return len(self.bounds)

    @property
    def outputs(self) -> int:
        """How many outputs a network needs. One is enough to choose between two moves."""
        return 1 if self.kind == "choice" and len(self.names) == 2 else len(self.names)

    def takes_outputs(self, count: int) -> bool:
        return count in (self.outputs, len(self.names))

    def compiled(self) -> tuple[int, Array]:
        """The space as `decode` takes it."""
        return _KINDS[self.kind], np.array(self.bounds, np.float64)

    def checked(self, actions: Any) -> Array:
        """Users' actions as new floats of shape (n, width); continuous ones are clipped."""
        try:
            rows = np.array(actions, np.float64, order="C").reshape(-1, self.width)
        except (TypeError, ValueError):
            raise self.refusal(actions) from None
        if (wrong := _first_unfit(*self.compiled(), rows)) >= 0:
            raise self.refusal(rows[wrong].tolist())
        return rows

    def refusal(self, action: Any) -> InputError:
        return InputError(f"an action must be {self}, not {' '.join(repr(action).split()):.60}")

    def plain(self, action: Array) -> Any:
        """One action as Python values: an index, a list of 0 and 1, or a list of floats."""
        if self.kind == "choice":
            return int(action[0])
        return (action.astype(int) if self.kind == "buttons" else action).tolist()

    def __str__(self) -> str:
        names = ", ".join(self.names)
        if self.kind == "choice":
            return f"a whole number from 0 to {len(self.names) - 1} ({names})"
        return f"{'a 0 or 1' if self.kind == 'buttons' else 'a number'} for each of {names}"


@inline
def first_unfit(kind: int, bounds: Array, rows: Array, count: int, width: int) -> int:
    """The first row that is no action, or -1. Clips continuous ones in place."""
    for row in range(count):
        for index in range(width):
            number = rows[row, index]
            clipped = min(max(number, bounds[index, 0]), bounds[index, 1])
            if number != number or (kind != CONTINUOUS and number != np.floor(clipped)):
                return row
            if kind == CONTINUOUS:
                rows[row, index] = clipped
    return -1


@kernel
def _first_unfit(kind: int, bounds: Array, rows: Array) -> int:
    return first_unfit(kind, bounds, rows, len(rows), len(bounds))


@inline
def is_legal(legal: Any, move: float) -> bool:
    """`legal` is a mask of moves, or None if all are."""
    return True if legal is None else legal[int(move)]


@inline
def decode(
    kind: int,
    bounds: Array,
    values: Array,
    first: int,
    count: int,
    centre: float,
    legal: Any,
    action: Array,
) -> None:
    """Turn a network's `count` outputs, from values[first] on, into a `legal` action.

    `kind` and `bounds` are from `Actions.compiled`. `centre` is the middle of the outputs' range:
    0 for -1 to 1, or 0.5 for 0 to 1.
    """
    if kind == CHOICE and count == 1:
        action[0] = bounds[0, 1] * (values[first] > centre)
        if not is_legal(legal, action[0]):
            action[0] = bounds[0, 1] - action[0]
    elif kind == CHOICE:
        best = 0
        for index in range(1, count):
            better = values[first + index] > values[first + best] or not is_legal(legal, best)
            if better and is_legal(legal, index):
                best = index
        action[0] = best
    elif kind == BUTTONS:
        for index in range(count):
            action[index] = values[first + index] > centre
    else:
        for index in range(count):
            share = 0.5 + 0.5 * (values[first + index] - centre) / (1.0 - centre)
            share = min(share, 1.0) if share > 0.0 else 0.0  # also turns NaN into 0
            action[index] = bounds[index, 0] + share * (bounds[index, 1] - bounds[index, 0])
