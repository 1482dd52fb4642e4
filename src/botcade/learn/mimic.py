"""The mimic: Naive Bayes, from an observation's binned numbers to the action demonstrated."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from botcade.core.bot import Bot, BotFile, Interface
from botcade.core.documents import Model, validate
from botcade.core.episodes import Turn
from botcade.core.errors import InputError
from botcade.core.jit import inline
from botcade.core.spaces import is_legal
from botcade.core.types import Array
from botcade.learn.demonstrations import Demonstration, pooled
from botcade.learn.evaluators import Round
from botcade.learn.learner import Learner
from botcade.learn.stages import Setup, Stage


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
def _first_legal(legal: Any) -> int:
    if legal is not None:
        for move in range(len(legal)):
            if legal[move]:
                return move
    return 0


@inline
def _act(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
    moves, priors, firsts, ceilings, likelihoods = params
    for move in range(len(moves)):
        memory[move] = priors[move]
    for feature in range(len(firsts)):
        row = firsts[feature]
        while turn.obs[feature] > ceilings[row]:
            row += 1
        for move in range(len(moves)):
            memory[move] += likelihoods[row, move]
    best = 0
    for move in range(len(moves)):
        better = memory[move] > memory[best] or not is_legal(turn.legal, moves[best, 0])
        if better and is_legal(turn.legal, moves[move, 0]):
            best = move
    for index in range(len(action)):
        action[index] = moves[best, index]
    if not is_legal(turn.legal, action[0]):  # It was never shown any move that is legal here.
        action[0] = _first_legal(turn.legal)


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


def fit_bayes(obs: Array, actions: Array, options: MimicOptions) -> Bayes:
    from sklearn.naive_bayes import CategoricalNB

    _, labels, counts = np.unique(actions, axis=0, return_inverse=True, return_counts=True)
    usual = counts[labels.ravel()] >= options.rarest * counts.max()
    obs, (moves, labels) = obs[usual], np.unique(actions[usual], axis=0, return_inverse=True)
    edges = [_edges(values, options.bins) for values in obs.T]
    binned = np.array([np.searchsorted(*pair) for pair in zip(edges, obs.T, strict=True)]).T
    sizes = np.array([len(each) + 1 for each in edges])
    model = CategoricalNB(alpha=options.smoothing, min_categories=sizes).fit(binned, labels.ravel())
    return Bayes(
        moves=moves.tolist(),
        priors=(options.prior * model.class_log_prior_).round(4).tolist(),
        edges=[each.tolist() for each in edges],
        likelihoods=[table.T.round(4).tolist() for table in model.feature_log_prob_],
    )


class MimicLearner(Learner):
    """Its one candidate follows from the last demonstrations that it was handed."""

    def __init__(
        self, interface: Interface, options: Mapping[str, Any], seed: int, source: str
    ) -> None:
        self._interface, self._options = interface, validate(MimicOptions, dict(options), source)
        # Until it is shown better, it always makes the first move.
        blank = np.zeros((1, len(interface.features))), np.zeros((1, interface.actions.width))
        self.learn([blank], 0.0)

    def learn(self, experience: Sequence[tuple[Array, Array]], progress: float) -> None:
        options, samples = self._options, []
        for obs, actions in experience:
            steps = sampled(actions, options.sample_every, options.min_gap)
            samples.append(Demonstration(obs[steps], actions[steps]))
        brain = fit_bayes(*pooled(samples), options).model_dump()
        self._bot = load_bot(BotFile.of("bayes", self._interface, brain), "the mimic")

    def ask(self) -> Bot:
        return self._bot

    def candidate(self, brain: int) -> Bot:
        return self._bot

    def snapshot(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return {}, {}

    def restore(self, values: Any, arrays: dict[str, Array], source: str) -> None:
        """There is nothing to restore, as it is handed the demonstrations in every generation."""


def stages(setup: Setup) -> list[Stage]:
    learner, shown = MimicLearner(*setup.learner_arguments), setup.demonstrations

    def demonstrations(learner: Learner, now: Round) -> Iterator[tuple[Any, int]]:
        yield shown, 0 if now.generation else sum(len(actions) for _, actions in shown)

    return [Stage(1, lambda _: learner, setup.evaluator, demonstrations)]
