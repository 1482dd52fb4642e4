"""One bot against another, in each seat in turn."""

from dataclasses import replace

import numpy as np

from botcade.core.bot import Bot
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.rollout import Outcome, rollout
from botcade.core.seats import combined, results
from botcade.core.types import Array
from botcade.core.workers import ALONE, Workers

RESULTS = {"won": 1, "drawn": 0, "lost": -1}


def check_has_opponents(game: Game) -> None:
    if game.players == 1:
        raise InputError(f"{game.name} has one player, so there is nobody to play against")


def facing(game: Game, bot: Bot, rival: Bot, seat: int) -> Bot:
    """A bot that plays one seat as `bot` does, and the others as `rival` does."""
    check_has_opponents(game)
    seating = [bot.brains + place % rival.brains for place in range(game.players)]
    seating[seat] = 0
    return replace(combined(game, bot, rival), seating=tuple(seating))


def match(
    game: Game,
    bot: Bot,
    rival: Bot,
    seeds: Array,
    max_steps: int | None = None,
    workers: Workers = ALONE,
    seats: Array | None = None,
) -> tuple[Outcome, Array]:
    """`bot` takes these `seats`, or each in turn. Also gives the seats' returns, the bot's first.

    The metrics are [episode]: whether it won, drew or lost, its own reward, and the game's.
    """
    metrics: dict[str, Array] = {}
    returns, steps = np.zeros((len(seeds), game.players)), 0
    seats = np.arange(len(seeds)) % game.players if seats is None else seats
    for seat in np.unique(seats).tolist():
        own, both = seats == seat, facing(game, bot, rival, seat)
        played = rollout(game, both, seeds[own], by_seat=True, max_steps=max_steps, workers=workers)
        assert played.returns is not None
        returns[own], steps = np.roll(played.returns[0], -seat, axis=1), steps + played.steps
        for name, values in played.metrics.items():
            metrics.setdefault(name, np.zeros(len(seeds), values.dtype))[own] = values[0]
    return Outcome(with_results(metrics, returns), steps), returns


def with_results(metrics: dict[str, Array], returns: Array) -> dict[str, Array]:
    """The game's metrics with those of the seat that is first in returns[episode, :]."""
    own = {name: results(returns)[:, 0] == value for name, value in RESULTS.items()}
    games = {f"game's {name}" if name in own else name: it for name, it in metrics.items()}
    return own | games | {"reward": returns[:, 0]}
