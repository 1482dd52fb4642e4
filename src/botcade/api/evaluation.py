"""`botcade.evaluate`: how well do these bots play?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from botcade.api.bots import BotSpec, find_bots
from botcade.api.executors import WorkersSpec, open_workers
from botcade.api.registry import GameSpec, make_game
from botcade.core import rng
from botcade.core.bot import Bot
from botcade.core.errors import whole_number
from botcade.core.game import Game
from botcade.core.rollout import rollout
from botcade.core.stopwatch import stopwatch
from botcade.core.types import Array
from botcade.core.workers import Workers

MAX_EPISODES = 10_000_000


@dataclass(frozen=True)
class Evaluation:
    bot: str
    episodes: int
    steps: int  # player-steps
    seconds: float  # simulating only
    metrics: dict[str, float]  # means
    per_episode: dict[str, Array] = field(repr=False)

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """Each mean's 95% confidence interval; none from a single episode."""
        if self.episodes < 2:
            return {}
        return {name: _interval(values) for name, values in self.per_episode.items()}

    def to_json(self) -> dict[str, Any]:
        names = ("bot", "episodes", "steps", "seconds", "metrics", "intervals")
        return {name: getattr(self, name) for name in names}


def _interval(values: Array) -> tuple[float, float]:
    """Wilson's for a share of episodes, and Student's for anything else."""
    from scipy.special import stdtrit

    count, mean = len(values), float(values.mean())
    if values.dtype == bool:
        z = 1.959964
        centre = (mean + z * z / (2 * count)) / (1 + z * z / count)
        half = (
            z * math.sqrt(mean * (1 - mean) / count + (z / (2 * count)) ** 2) / (1 + z * z / count)
        )
        return max(0.0, centre - half), min(1.0, centre + half)
    half = float(stdtrit(count - 1, 0.975) * values.std(ddof=1)) / math.sqrt(count)
    return mean - half, mean + half


def measure(
    game: Game,
    name: str,
    bot: Bot,
    seed: int,
    episodes: int,
    max_steps: int | None,
    workers: Workers,
) -> Evaluation:
    seeds = rng.seeds(seed, rng.Stream.EVALUATION, episodes)
    with stopwatch() as lap:
        outcome = rollout(game, bot, seeds, max_steps=max_steps, workers=workers)
    per_episode = {metric: values[0] for metric, values in outcome.metrics.items()}
    return Evaluation(name, episodes, outcome.steps, lap.seconds, outcome.means(), per_episode)


def evaluate(
    game: GameSpec,
    bot: BotSpec | Sequence[BotSpec],
    *,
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
    game suggests, or one for each level of a folder. `game_options` are those of `make_game`.
    """
    made = make_game(game, **game_options)
    seed = rng.check_seed(seed)
    if episodes is None:
        episodes = len(made.levels) or made.episodes
    episodes = whole_number("episodes", episodes, 1, MAX_EPISODES)
    if max_steps is not None:
        max_steps = whole_number("max_steps", max_steps, 1, 2**62)
    bots = find_bots(made, bot, shield)
    with open_workers(workers, cluster) as pool:
        results = [measure(made, *named, seed, episodes, max_steps, pool) for named in bots.items()]
    return results if isinstance(bot, list | tuple) else results[0]
