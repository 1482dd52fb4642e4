"""`botcade.evaluate`: how well do these bots play?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, permutations
from typing import Any

import numpy as np

from botcade.api.bots import BotSpec, find_bot, find_bots, name_of
from botcade.api.executors import WorkersSpec, open_workers
from botcade.api.registry import GameSpec, make_game
from botcade.core import rng
from botcade.core.bot import Bot
from botcade.core.errors import whole_number
from botcade.core.game import Game
from botcade.core.intervals import interval
from botcade.core.matches import RESULTS, check_has_opponents, match, with_results
from botcade.core.rollout import Outcome, rollout
from botcade.core.stopwatch import stopwatch
from botcade.core.types import Array
from botcade.core.workers import Workers
from botcade.learn.ratings import ratings

MAX_EPISODES = 10_000_000


@dataclass(frozen=True)
class Evaluation:
    bot: str
    episodes: int
    steps: int  # player-steps
    seconds: float  # simulating only
    metrics: dict[str, float]  # means
    per_episode: dict[str, Array] = field(repr=False)
    against: str | None = None  # then the metrics begin with the shares won, drawn and lost
    # Among several bots in a competitive game: its Elo, and its shares against each of the others.
    rating: float | None = None
    opponents: dict[str, dict[str, float]] = field(default_factory=dict)

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """Each mean's 95% confidence interval; none from a single episode."""
        if self.episodes < 2:
            return {}
        return {name: interval(values) for name, values in self.per_episode.items()}

    def to_json(self) -> dict[str, Any]:
        names = ("bot", "episodes", "steps", "seconds", "metrics", "intervals")
        extras = ("against",) * bool(self.against) + ("rating", "opponents") * bool(self.opponents)
        return {name: getattr(self, name) for name in names + extras}


def measure(
    game: Game,
    name: str,
    bot: Bot,
    seed: int,
    episodes: int,
    max_steps: int | None,
    workers: Workers,
    against: Bot | None = None,
) -> Evaluation:
    seeds = rng.seeds(seed, rng.Stream.EVALUATION, episodes)
    with stopwatch() as lap:
        if against is None:
            outcome = rollout(game, bot, seeds, max_steps=max_steps, workers=workers)
        else:
            outcome, _ = match(game, bot, against, seeds, max_steps, workers)
    return _pooled(name, [(outcome, lap.seconds)])


def _pooled(name: str, played: Sequence[tuple[Outcome, float]]) -> Evaluation:
    outcomes, seconds = zip(*played, strict=True)
    per_episode = {
        metric: np.concatenate([outcome.metrics[metric] for outcome in outcomes], axis=None)
        for metric in outcomes[0].metrics
    }
    means = {metric: float(values.mean()) for metric, values in per_episode.items()}
    steps = sum(outcome.steps for outcome in outcomes)
    return Evaluation(name, len(per_episode["reward"]), steps, sum(seconds), means, per_episode)


def _round_robin(
    game: Game,
    bots: Mapping[str, Bot],
    seed: int,
    episodes: int,
    max_steps: int | None,
    workers: Workers,
) -> list[Evaluation]:
    """Each bot's results over its matches against all the others."""
    seeds = rng.seeds(seed, rng.Stream.EVALUATION, episodes)
    played: dict[str, dict[str, tuple[Outcome, float]]] = {name: {} for name in bots}
    for one, other in (combinations if game.players == 2 else permutations)(bots, 2):
        with stopwatch() as lap:
            outcome, returns = match(game, bots[one], bots[other], seeds, max_steps, workers)
        played[one][other] = outcome, lap.seconds
        if game.players == 2:
            flipped = outcome.metrics | with_results({}, returns[:, ::-1])
            played[other][one] = Outcome(flipped, outcome.steps), lap.seconds
    shares = {
        name: {
            other: {result: outcome.means()[result] for result in RESULTS}
            for other, (outcome, _) in matches.items()
        }
        for name, matches in played.items()
    }
    points = np.zeros((len(bots), len(bots)))
    for (row, one), (column, other) in permutations(enumerate(bots), 2):
        points[row, column] = episodes * (
            shares[one][other]["won"] + shares[one][other]["drawn"] / 2
        )
    return [
        replace(_pooled(name, list(played[name].values())), rating=rating, opponents=shares[name])
        for name, rating in zip(bots, ratings(points).tolist(), strict=True)
    ]


def evaluate(
    game: GameSpec,
    bot: BotSpec | Sequence[BotSpec],
    *,
    against: BotSpec | None = None,
    nodes: int | None = None,
    episodes: int | None = None,
    max_steps: int | None = None,
    shield: bool = False,
    seed: int = 0,
    workers: WorkersSpec = None,
    cluster: str | None = None,
    **game_options: Any,
) -> Any:
    """An `Evaluation` of a bot, or a list of them for a list of bots, all on the same episodes.

    No training ever sees these episodes, whatever its seed. By default there are as many as the
    game suggests, which covers every level of a folder. `game_options` are those of `make_game`.

    `against` takes the other seats, and the seats alternate. In a competitive game several bots
    also play each other, for their `rating` and `opponents`; without `against`, their metrics are
    those of these matches. `nodes` is the strength of `search`.
    """
    made = make_game(game, **game_options)
    seed = rng.check_seed(seed)
    if episodes is None:
        episodes = made.evaluation_episodes(made.players if made.competitive else 1)
    episodes = whole_number("episodes", episodes, 1, MAX_EPISODES)
    if max_steps is not None:
        max_steps = whole_number("max_steps", max_steps, 1, 2**62)
    bots, rival = find_bots(made, bot, shield, nodes), None
    if against is not None:
        check_has_opponents(made)
        rival = find_bot(made, against, nodes)
    with open_workers(workers, cluster) as pool:
        terms = seed, episodes, max_steps, pool
        results = _round_robin(made, bots, *terms) if len(bots) > 1 and made.competitive else []
        if against is not None or not results:
            rated: dict[str, dict[str, Any]] = {
                it.bot: {"rating": it.rating, "opponents": it.opponents} for it in results
            }
            results = [
                replace(
                    measure(made, name, each, *terms, rival),
                    against=None if against is None else name_of(against),
                    **rated.get(name, {}),
                )
                for name, each in bots.items()
            ]
    return results if isinstance(bot, list | tuple) else results[0]
