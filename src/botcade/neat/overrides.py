"""Whether a program has put methods of its own in the place of ours."""

from operator import attrgetter
from typing import Any


class Stock:
    """Some attributes of one of our classes, as we wrote them.

    While a program keeps them, the work that they stand for may be done on arrays, all at once.
    It may replace one in a subclass, on an object, or on our class itself.
    """

    def __init__(self, kind: type, *names: str) -> None:
        self._kind, self._names, self._read = kind, frozenset(names), attrgetter(*names)
        ours = self._read(kind)
        self._ours = ours if len(names) == 1 else tuple(map(_unshared, ours))

    def in_class(self, kind: Any) -> bool:
        return issubclass(kind, self._kind) and self._read(kind) == self._ours

    def in_object(self, thing: Any) -> bool:
        return (
            isinstance(thing, self._kind)
            and self._read(type(thing)) == self._ours
            and self._names.isdisjoint(thing.__dict__)
        )


def _unshared(value: Any) -> Any:
    return value.copy() if isinstance(value, list) else value


class SetsStateByName:
    """Unpickles through its properties, so that neat-python's pickles of the class load too."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)
