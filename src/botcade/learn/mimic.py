"""The mimic: Naive Bayes, from an observation's binned numbers to the action demonstrated."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from botcade.core.bot import Bot, BotFile, Interface, Turn
from botcade.core.documents import Model, validate
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.jit import inline
from botcade.core.types import Array
from botcade.core.workers import Workers
from botcade.learn.demonstrations import Demonstration, pooled


class MimicOptions(Model):
    sample_every: Annotated[int, Field(ge=1, le=10**6)] = 1  # steps; and at each change of action
    min_gap: Annotated[int, Field(ge=0, le=10**6)] = 0  # of two samples this near, the first goes
    bins: Annotated[int, Field(ge=2, le=256)] = 16  # for each number, at most
    smoothing: Annotated[float, Field(gt=0, le=1000)] = 0.5  # added to every count
    prior: Annotated[float, Field(ge=0, le=1)] = 1.0  # the weight of how common an action is
    rarest: Annotated[float, Field(ge=0, le=1)] = 0.02  # of the commonest; rarer actions are slips


class Bayes(Model):
    """A saved mimic. A number's bin is how many of its `edges` it is above."""

    moves: Annotated[list[list[float]], Field(min_length=1)]
    priors: list[float]  # [move], as logarithms
    edges: list[list[float]]  # [feature][edge]
    likelihoods: list[list[list[float]]]  # [feature][bin][move], as logarithms

    @model_validator(mode="after")
    def _fits(self) -> Self:
        rows = [self.priors, *(row for table in self.likelihoods for row in table)]
        bins = [len(table) - 1 for table in self.likelihoods]
        if {len(row) for row in rows} != {len(self.moves)} or bins != list(map(len, self.edges)):
            raise ValueError("its tables do not fit each other")
        return self


def sampled(actions: Array, sample_every: int, min_gap: int) -> Array:
    """The steps of one demonstration that are learned from."""
    chosen = np.arange(len(actions)) % sample_every == 0
    chosen[1:] |= (actions[1:] != actions[:-1]).any(axis=1)
    steps = np.flatnonzero(chosen)
    return steps[np.append(np.diff(steps) > min_gap, True)]


@inline
def _act(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
    moves, priors, firsts, ceilings, likelihoods = params
    for move in range(len(moves)):
        memory[move] = priors[move]
    for feature in range(len(firsts)):
        row = firsts[feature]
        while turn.seen[feature] > ceilings[row]:
            row += 1
        for move in range(len(moves)):
            memory[move] += likelihoods[row, move]
    best = 0
    for move in range(len(moves)):
        if memory[move] > memory[best]:
            best = move
    for index in range(len(action)):
        action[index] = moves[best, index]


def load_bot(saved: BotFile, source: str) -> Bot:
    brain = validate(Bayes, saved.brain, source)
    wide = {len(move) for move in brain.moves} == {saved.actions.width}
    if not (wide and brain.edges and len(brain.edges) == len(saved.features)):
        raise InputError(f"{source}: its tables do not fit its features and actions")
    try:
        moves = saved.actions.checked(brain.moves)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    firsts = np.cumsum([0, *map(len, brain.likelihoods)])[:-1]
    ceilings = np.concatenate([[*edges, np.inf] for edges in brain.edges])
    params = moves, np.array(brain.priors), firsts, ceilings, np.concatenate(brain.likelihoods)
    return Bot(_act, params, saved.observation, len(moves), saved=saved)


def _edges(values: Array, bins: int) -> Array:
    """Bins of about equal counts, leaving aside the commonest value, which often means "none"."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= bins:
        return (distinct[1:] + distinct[:-1]) / 2
    others = values[values != distinct[counts.argmax()]]
    return np.unique(np.quantile(others, np.arange(1, bins) / (bins - 1)))


def fit_bayes(seen: Array, actions: Array, options: MimicOptions) -> Bayes:
    from sklearn.naive_bayes import CategoricalNB

    _, labels, counts = np.unique(actions, axis=0, return_inverse=True, return_counts=True)
    usual = counts[labels.ravel()] >= options.rarest * counts.max()
    seen, (moves, labels) = seen[usual], np.unique(actions[usual], axis=0, return_inverse=True)
    edges = [_edges(values, options.bins) for values in seen.T]
    binned = np.array([np.searchsorted(*pair) for pair in zip(edges, seen.T, strict=True)]).T
    sizes = np.array([len(each) + 1 for each in edges])
    model = CategoricalNB(alpha=options.smoothing, min_categories=sizes).fit(binned, labels.ravel())
    return Bayes(
        moves=moves.tolist(),
        priors=(options.prior * model.class_log_prior_).round(4).tolist(),
        edges=[each.tolist() for each in edges],
        likelihoods=[table.T.round(4).tolist() for table in model.feature_log_prob_],
    )


class MimicLearner:
    """It has one candidate, which follows from the demonstrations alone."""

    def __init__(
        self, interface: Interface, options: Mapping[str, Any], seed: int, source: str
    ) -> None:
        self._interface, self._options = interface, validate(MimicOptions, dict(options), source)

    def prepare(self, game: Game, demonstrations: Sequence[Demonstration]) -> int:
        options, samples = self._options, []
        for seen, actions in demonstrations:
            steps = sampled(actions, options.sample_every, options.min_gap)
            samples.append(Demonstration(seen[steps], actions[steps]))
        brain = fit_bayes(*pooled(samples), options).model_dump()
        self._bot = load_bot(BotFile.of("bayes", self._interface, brain), "the mimic")
        self._unpaid = sum(len(actions) for _, actions in demonstrations)
        return 1

    def study(self, game: Game, workers: Workers) -> int:
        return self._unpaid

    def ask(self) -> Bot:
        return self._bot

    def candidate(self, brain: int) -> Bot:
        return self._bot

    def tell(self, fitness: Array) -> None:
        self._unpaid = 0

    def species(self) -> Mapping[int, int]:
        return {}

    def snapshot(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return {"studied": not self._unpaid}, {}

    def restore(self, values: Any, arrays: dict[str, Array], source: str) -> None:
        if values.get("studied"):
            self._unpaid = 0
