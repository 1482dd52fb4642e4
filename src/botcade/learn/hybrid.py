"""The hybrid: behaviour cloning, then DAgger, then PPO, then evolution."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from botcade.core.documents import validate
from botcade.learn.dagger import Corrections
from botcade.learn.demonstrations import pooled
from botcade.learn.dense import Layers
from botcade.learn.fitting import Examples, FittingOptions, SupervisedLearner, signs
from botcade.learn.ga import GeneticLearner, GeneticOptions
from botcade.learn.policy import joined
from botcade.learn.ppo import Entropy, PpoLearner, PpoOptions
from botcade.learn.relabelling import Relabelling
from botcade.learn.stages import Setup, Stage
from botcade.learn.tuner import Sigma, Tuner


class HybridOptions(GeneticOptions, FittingOptions, PpoOptions):
    hidden: Layers = (10,)
    entropy: Entropy = 0.01
    population: Annotated[int, Field(ge=2, le=1_000_000)] = 32
    sigma: Sigma = 0.2
    corrections: Annotated[int, Field(ge=0, le=100_000)] = 39  # generations of DAgger
    lessons: Annotated[int, Field(ge=1, le=100_000)] = 64  # episodes corrected in each
    policy_gradient: Annotated[int, Field(ge=0, le=100_000)] = 0  # generations of PPO
    evolution: Annotated[int, Field(ge=0, le=10**8)] = 10  # generations, unless others are asked


class AnnealedPpo(PpoLearner):
    """Its stage has a known length, over which its learning rate and entropy bonus can fade."""

    def schedule(self, progress: float) -> tuple[float, float]:
        rate, _ = super().schedule(progress)
        return rate * (1 - progress), self.options.entropy * (1 - progress)


def stages(setup: Setup) -> list[Stage]:
    network, game, evaluator = setup.network, setup.cheaper_game, setup.evaluator
    options = validate(joined(HybridOptions, network.Shape), dict(setup.options), setup.source)

    def starting(kind: type[Tuner]) -> Callable[[Tuner | None], Tuner]:
        def make(before: Tuner | None) -> Tuner:
            own = options.model_dump(include=set(joined(kind.Options, network.Shape).model_fields))
            own["start"] = before.vectors[0].tolist() if before else options.start
            return kind(setup.interface, own, setup.seed, setup.source, network)

        return make

    obs, actions = pooled(setup.demonstrations)
    shown = [(Examples(obs, signs(game.actions, actions)), len(obs))]
    listed = [Stage(1, starting(SupervisedLearner), evaluator, lambda learner, now: shown)]
    if expert := setup.training.expert:
        corrections = Corrections(game, expert, options.lessons)
        listed.append(Stage(options.corrections, lambda same: same, evaluator, corrections))
    elif setup.teacher:
        relabelling = Relabelling(game, setup.teacher, options.lessons)
        listed.append(Stage(options.corrections, lambda same: same, evaluator, relabelling))
    rollouts = setup.rollouts([game], options.updates)
    return [
        *listed,
        Stage(options.policy_gradient, starting(AnnealedPpo), rollouts.scores, rollouts),
        Stage(options.evolution, starting(GeneticLearner), evaluator),
    ]
