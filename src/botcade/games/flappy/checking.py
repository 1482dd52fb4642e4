"""`botcade check flappy`: the verdict, and how much room the rules leave."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from botcade.core import rng
from botcade.core.batch import Batch
from botcade.core.stopwatch import stopwatch
from botcade.core.verdict import Verdict
from botcade.games.flappy.board import BeyondReach
from botcade.games.flappy.game import Flappy
from botcade.games.flappy.human import human_bot
from botcade.games.flappy.proof import DEFAULT_BUDGET, Prover, first_true
from botcade.games.flappy.rules import make_rules
from botcade.games.flappy.settings import MOST_LATENESS, FlappySettings
from botcade.games.flappy.solver import Budget
from botcade.games.flappy.timeline import timeline

WIDEST_GAP = 4000
MAP_THRIFT = 10
HUMAN_EPISODES, HUMAN_PIPES = 101, 100


def check(game: Flappy, nodes: int | None, seed: int) -> Verdict:
    """The verdict, each lateness tried and the search for the gap each get a budget of `nodes`."""
    budget, won, sight = nodes or DEFAULT_BUDGET, None, None
    with stopwatch() as lap:
        try:
            prover = Prover(game.plain_rules, Budget(budget))
            stages = prover.screen.stages
            sight = int(stages["known"][stages["frames"] > 0].max())
            won = prover.winnable(game.settings.lateness)
        except BeyondReach as limit:
            verdict = Verdict("unknown", reason=f"Cannot decide, as {limit}.")
    player = f"a player who sees the whole screen (up to {sight} obstacles)"
    if won:
        verdict = Verdict("winnable", reason=f"No course can beat {player}.")
    elif won is not None:
        reason = f"Some course beats even {player}; watch it with --set course=adversary."
        verdict = Verdict("unwinnable", reason=reason)
    verdict.seconds, verdict.details = lap.seconds, {"obstacles_in_sight": sight}
    verdict.later = functools.partial(_margins, verdict, game, budget, seed)
    return verdict


def _margins(verdict: Verdict, game: Flappy, nodes: int, seed: int) -> tuple[dict[str, Any], str]:
    settings, gap = game.settings, None
    slack, exact = None, False
    # On a map of two settings, a few points at the very edge would cost more than all the rest.
    on_map = len(verdict.swept) > 1
    with stopwatch() as lap:
        if verdict.verdict != "unknown":
            won = verdict.verdict == "winnable"
            slack, exact = _timing_slack(game, won, nodes // MAP_THRIFT if on_map else nodes)
            gap = None if on_map else _smallest_gap(settings.model_copy(update={"gap": 1}), nodes)
    milliseconds = None if slack is None else round(1000 * slack / settings.fps, 1)
    details = {
        "smallest_gap": gap,
        "timing_slack_frames": slack,
        "timing_slack_ms": milliseconds,
        "timing_slack_exact": exact,
        "margin_seconds": lap.seconds,
        "human_median_pipes": _human_median(game, seed),
    }
    remarks = []
    if slack is not None:
        frames = f"{'' if exact else 'at least '}{slack} frame{'s' * (slack != 1)}"
        remarks.append(f"Taps may land {frames} ({milliseconds:g} ms) late.")
    if gap is not None:
        remarks.append(f"The smallest winnable gap is {gap}.")
    return details, " ".join(remarks)


def _timing_slack(game: Flappy, won: bool, nodes: int) -> tuple[int | None, bool]:
    """The most lateness that is proved survivable, and whether one frame more is proved fatal."""
    lateness, prover = game.settings.lateness, Prover(game.plain_rules, Budget(nodes))
    low, high = (lateness + 1, MOST_LATENESS) if won else (0, lateness - 1)
    undecided = {MOST_LATENESS + 1}

    def decided(question: Callable[[int], bool], late: int) -> bool:
        prover.budget = Budget(nodes)
        try:
            return question(late)
        except BeyondReach:
            undecided.add(late)
            return False

    # The extremes are quick to solve, and nearly always the whole story.
    bound = first_true(lambda late: not decided(prover.beats_extremes, late), low, high) - 1
    slack = bound - first_true(lambda less: decided(prover.winnable, bound - less), 0, bound - low)
    return slack if slack >= 0 else None, slack + 1 not in undecided


@functools.lru_cache(maxsize=256)
def _smallest_gap(settings: FlappySettings, nodes: int) -> int | None:
    """A gap that can be won, where one pixel less cannot; None if there is none, or in doubt."""
    budget, screen = Budget(nodes), timeline(make_rules(settings))
    widest = min(WIDEST_GAP, int(settings.ground) - settings.ceiling + settings.bird_height)

    @functools.lru_cache(maxsize=4)
    def prover(gap: int) -> Prover:
        return Prover(make_rules(settings.model_copy(update={"gap": gap})), budget, screen)

    try:
        late, stride = settings.lateness, 4 * settings.bird_height
        bound = first_true(lambda gap: prover(gap).beats_extremes(late), 1, widest, stride)
        gap = first_true(lambda gap: prover(gap).winnable(late), bound, widest)
    except BeyondReach:
        return None
    return gap if gap <= widest else None


def _human_median(game: Flappy, seed: int) -> int:
    """On random courses. Play stops once the median is known, or at `HUMAN_PIPES`."""
    if game.settings.course != "random":
        game = game.with_settings(course="random")
    seeds = rng.seeds(seed, rng.Stream.EVALUATION, HUMAN_EPISODES)
    batch, last = (
        Batch(game, human_bot(game.settings, game.plain_rules), seeds),
        game.frames_to_pass(HUMAN_PIPES),
    )
    while batch.tick < last and batch.episodes.done.mean() < 0.5:
        batch.advance(min(500, last - batch.tick))
    return int(np.median(batch.metrics()["pipes"]))
