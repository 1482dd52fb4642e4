"""Playing a user's game for a moment in plain Python, where mistakes have line numbers."""

import numbers
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from botcade.core.spaces import Actions
from botcade.games.own.names import Declared, parameters

CALLED = ("reset", "step", "observe", "turn", "legal", "bot")
STEPS = 100
SIZE_HINT = "in STATE a whole number is an array's size, so write int and set it in reset"
BOT_STEPS = 3  # A bot may think for long, and uncompiled.


class Rehearsal:
    """`functions` are the ones to call, and `snapshot(state)` tells whether a state has changed."""

    def __init__(
        self,
        declared: Declared,
        functions: Mapping[str, Callable[..., Any]],
        rules: Any,
        snapshot: Callable[[Any], Any],
    ) -> None:
        self._functions, self._rules, self._snapshot = functions, rules, snapshot
        self._actions, self._players = declared.constants.ACTIONS, declared.constants.PLAYERS
        self._metrics, self._dice = declared.constants.METRICS, np.random.default_rng(0)
        self.sizes: dict[str, int] = {}  # of what each observing function returns
        self.nested: set[str] = set()  # those that must be flattened

    def play(self, state: Any, rng: Any, steps: int = STEPS) -> Iterator[Any]:
        """Yields what is observed and what is earned, a step at a time."""
        self._functions["reset"](self._rules, state, rng)
        for metric in self._metrics:
            if not isinstance(getattr(state, metric, None), numbers.Real | np.bool_):
                raise TypeError(f"the metric {metric!r} must be one number of the state")
        for step in range(steps):
            yield list(self._observe(state))
            movers = self._movers(state)
            moves = [self._random_action(state, player) for player in movers]
            if any(move is None for move in moves):
                return
            if step < BOT_STEPS:
                self._ask_bots(state, rng, movers[0])
            action = moves[0] if len(movers) == 1 else tuple(moves)
            result = self._functions["step"](self._rules, state, action, rng)
            over = self._is_over(result)
            yield np.array(result[0], float).tobytes()
            if over:
                return

    def _seat(self, player: int) -> tuple[int, ...]:
        return (player,) * (self._players > 1)

    def _observe(self, state: Any) -> Iterator[bytes]:
        for name, observe in self._functions.items():
            for player in range(self._players if name.partition("_")[0] == "observe" else 0):
                obs = observe(self._rules, state, *self._seat(player))
                if not _are_numbers(obs):
                    self.nested.add(name)
                    obs = flattened(obs)
                size = len(obs) if _are_numbers(obs) else 0
                if not 0 < size == self.sizes.setdefault(name, size):
                    raise TypeError(_wrong_observation(name, obs, size and self.sizes[name]))
                yield np.array(obs, float).tobytes()

    def _movers(self, state: Any) -> list[int]:
        if "turn" not in self._functions:
            return list(range(self._players))
        mover = self._functions["turn"](self._rules, state)
        if not isinstance(mover, numbers.Real | np.bool_) or mover not in range(self._players):
            raise ValueError(
                f"turn must return a player's number, from 0 to {self._players - 1}, "
                f"not {_shown(mover)}"
            )
        return [int(float(mover))]

    def _random_action(self, state: Any, player: int) -> Any:
        """None if no move is legal."""
        actions, legal = self._actions, self._functions.get("legal")
        if actions.kind != "choice":
            action = self._dice.uniform(*np.array(actions.bounds).T)
            action = action if actions.kind == "continuous" else np.round(action)
            return action if actions.width > 1 else action[0]
        seat = (player,) * (legal is not None and len(parameters(legal)) == 4)
        for move in self._dice.permutation(len(actions.names)).tolist():
            if legal is None or legal(self._rules, state, move, *seat):
                return move
        return None

    def _ask_bots(self, state: Any, rng: Any, player: int) -> None:
        for name, bot in self._functions.items():
            if name.startswith("bot_"):
                before, dice = self._snapshot(state), (rng,) * takes_dice(bot, self._players)
                action = bot(self._rules, state, *dice, *self._seat(player))
                if not is_action(self._actions, action):
                    raise TypeError(f"{name} must return {self._actions}, not {_shown(action)}")
                if self._snapshot(state) != before:
                    raise ValueError(
                        f"{name} changes the state, which only step may do; try moves on a copy"
                    )

    def _is_over(self, result: Any) -> bool:
        pair = isinstance(result, tuple) and len(result) == 2 and np.ndim(result[1]) == 0
        rewards: Any = pair and (result[:1] if self._players == 1 else result[0])
        if not (_are_numbers(rewards) and len(rewards) == self._players):
            raise wrong_result(result, self._players)
        return bool(result[1])


def flattened(values: Any) -> list[Any]:
    """The items of tuples, arrays, vectors and the like, however nested."""
    if isinstance(values, np.ndarray):
        return list(values.ravel().tolist())
    if isinstance(values, str | bytes | Mapping | np.generic) or not hasattr(values, "__getitem__"):
        return [values]
    return [item for part in values for item in flattened(part)]


def _wrong_observation(name: str, obs: Any, size_before: int) -> str:
    if size_before:
        return (
            f"{name} must return as many numbers every time, not {size_before} and then "
            f"{len(obs)}; pad it with zeros, or show only the nearest few things"
        )
    wrong = next((it for it in obs if not _are_numbers([it])), obs)
    return f"{name} must return numbers, not {_shown(wrong)}"


def wrong_result(result: Any, players: int) -> TypeError:
    """The error for what `step` returned."""
    if players > 1:
        wanted = f"(rewards, over) with {players} rewards, one for each player"
        return TypeError(f"step must return {wanted}, not {_shown(result)}")
    several = isinstance(result, tuple) and any(map(_are_numbers, result[:1]))
    cure = "; for several players, set PLAYERS and give observe a `player`" * several
    if isinstance(result, tuple) and any(isinstance(part, np.ndarray) for part in result):
        cure = f"; {SIZE_HINT}"
    return TypeError(f"step must return (reward, over), not {_shown(result)}{cure}")


def takes_dice(bot: Any, players: int) -> bool:
    return len(parameters(bot)) == 3 + (players > 1)


def _are_numbers(values: Any) -> bool:
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "biuf":
        return True
    return isinstance(values, tuple | list | np.ndarray) and all(
        isinstance(value, numbers.Real | np.bool_) for value in values
    )


def is_action(actions: Actions, action: Any) -> bool:
    try:
        return len(actions.checked(action)) == 1 and not isinstance(action, str)
    except ValueError:
        return False


def _shown(value: Any) -> str:
    return f"{' '.join(repr(value).split()):.60}"
