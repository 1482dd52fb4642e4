"""Different bots in the seats of one game.

Several bots become one that has all their brains, and each seat is then given a brain.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from botcade.core.bot import Bot, Situation
from botcade.core.episodes import Turn
from botcade.core.errors import InputError
from botcade.core.game import Game, Observation
from botcade.core.jit import inline, template
from botcade.core.types import Array, Kernel

JOIN = "+"  # between the names of observations that are laid side by side


@template(inline)
def _side_by_side(first: Kernel, second: Kernel, size: int) -> Kernel:
    def observe(rules: Any, state: Array, scratch: Any, obs: Array) -> None:
        first(rules, state, scratch, obs[:, :size])
        second(rules, state, scratch, obs[:, size:])

    return observe


def _joined(first: Observation, second: Observation) -> Observation:
    features = {f"{JOIN}{name}": bounds for name, bounds in first.features.items()}
    observe = _side_by_side(first.observe, second.observe, first.size)
    return Observation(observe, {**features, **second.features})


def observation_for(game: Game, bot: Bot) -> Observation | None:
    if bot.observation is None:
        return None
    return reduce(_joined, map(game.observation, bot.observation.split(JOIN)))


@template(inline)
def _either(first: Kernel, second: Kernel, start: int) -> Kernel:
    """The second's observation begins at `start`."""

    def act(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
        ours, theirs, brains = params
        if brain < brains:
            first(ours, brain, memory, turn, action)
        else:
            own = Turn(turn.obs[start:], *turn[1:])
            second(theirs, np.uint32(brain - brains), memory, own, action)

    return act


@dataclass(frozen=True)
class _EachPlans:
    """Lets each bot plan for its own seats, and undoes what it writes for the others."""

    first: Bot
    second: Bot

    def __call__(self, batch: Situation) -> int:
        run, ours, waits = batch.episodes, batch.planned_seats, []
        brains, is_first = run.brains.copy(), run.brains < self.first.brains
        run.brains[~is_first] -= self.first.brains
        for bot, own in ((self.first, is_first), (self.second, ~is_first)):
            if bot.plan is not None:
                batch.planned_seats = ours & own
                others = run.actions[~own], run.memory[~own]
                waits.append(bot.plan(batch))
                run.actions[~own], run.memory[~own] = others
        batch.planned_seats, run.brains[:] = ours, brains
        return min(waits)


def combined(game: Game, first: Bot, second: Bot) -> Bot:
    """A bot with the first's brains, and then the second's."""
    names, start = [first.observation or second.observation], 0
    if second.observation not in (None, *names):
        sight = observation_for(game, first)
        names, start = [*names, second.observation], sight.size if sight else 0

    def pick(brains: Array) -> tuple[Bot, Array]:
        one, ours = first.share(brains[brains < first.brains])
        other, theirs = second.share(brains[brains >= first.brains] - first.brains)
        return combined(game, one, other), np.concatenate([ours, one.brains + theirs])

    return Bot(
        _either(first.act, second.act, start),
        (first.params, second.params, first.brains),
        JOIN.join(filter(None, names)) or None,
        max(first.memory_size, second.memory_size),
        first.brains + second.brains,
        math.gcd(*(bot.every for bot in (first, second) if bot.observation)) or 1,
        plan=_EachPlans(first, second) if first.plan or second.plan else None,
        solitary=first.solitary or second.solitary,
    ).divided_by(pick)


def seated(game: Game, bots: Sequence[Bot]) -> Bot:
    """A bot that plays each seat as one of `bots` does."""
    if len(bots) != game.players:
        raise InputError(f"{game.name} has {game.players} seat(s), but {len(bots)} bots were given")
    different = list(dict.fromkeys(bots))
    firsts = np.cumsum([0, *(bot.brains for bot in different)]).tolist()
    seating = (firsts[different.index(bot)] + seat % bot.brains for seat, bot in enumerate(bots))
    together = reduce(lambda first, second: combined(game, first, second), different)
    return replace(together, seating=tuple(seating))


def leads(returns: Array) -> Array:
    """How far each of returns[..., seat] is above the seats' mean."""
    return returns - returns.mean(-1, keepdims=True)


def results(returns: Array) -> Array:
    """For returns[..., seat]: 1 for the highest, 0 for those who share it, and -1 for the rest."""
    top = np.isclose(returns, returns.max(-1, keepdims=True), rtol=1e-9, atol=1e-9)
    return np.where(top, top.sum(-1, keepdims=True) == 1, -1)
