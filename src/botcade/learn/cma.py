"""CMA-ES (Hansen, 2016), from the `cmaes` library, as a learner."""

from typing import Annotated, Literal

import cmaes
import numpy as np
from pydantic import Field

from botcade.core.bot import Bot
from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.learn.blas import one_blas_thread
from botcade.learn.breeding import draw
from botcade.learn.policy import LARGEST
from botcade.learn.stages import Setup, Stage
from botcade.learn.tuner import Sigma, Tuner, TunerOptions

# With more parameters than this only the covariance's diagonal is learned (Ros and Hansen, 2008).
FULL_COVARIANCE = 200
SIGMA_FROM_NOTHING, SIGMA_FROM_START = 0.7, 0.2
# What the library's optimisers change as they learn. It offers only pickles, which we never load.
_LEARNED = ("_mean", "_sigma", "_C", "_D", "_p_sigma", "_pc", "_g", "_funhist_values")


class CmaOptions(TunerOptions):
    population: Annotated[int, Field(ge=4, le=2000)] = 32
    sigma: Sigma | None = None  # the first step, in units of the policy's spread
    # Where luck decides which sample scores best, the distribution's mean is the better bot.
    champion: Literal["best", "mean"] = "best"
    restart: Annotated[int, Field(ge=1)] | None = None  # generations, for a search that may stick


class CmaLearner(Tuner):
    """Brain 0 is the distribution's mean, and the others are samples."""

    Options = CmaOptions

    def begin(self) -> None:
        self.vectors = self.blank_vectors(self.options.population + 1)
        self._restart()
        with one_blas_thread():
            self._sample()

    def _restart(self) -> None:
        size, fresh = self.policy.size, self.start is None
        kind = cmaes.CMA if size <= FULL_COVARIANCE else cmaes.SepCMA
        # Not from zero, where no single weight has any effect.
        start = self.blank_vectors(1) if self.start is None else self.start[None]
        if fresh:
            draw(self.policy.spread, start, self.generator())
        self._optimiser = kind(
            start[0] / self.policy.spread.astype(float),
            self.options.sigma or (SIGMA_FROM_NOTHING if fresh else SIGMA_FROM_START),
            population_size=self.options.population,
        )

    def _sample(self) -> None:
        optimiser = self._optimiser
        optimiser.reseed_rng(int(self.generator()[0]) % 2**32)
        self._samples = np.array([optimiser.ask() for _ in range(optimiser.population_size)])
        scaled = np.vstack([optimiser.mean, self._samples]) * self.policy.spread
        self.vectors = np.clip(scaled, -LARGEST, LARGEST).astype(np.float32)

    def candidate(self, brain: int) -> Bot:
        return super().candidate(0 if self.options.champion == "mean" else brain)

    def tell(self, fitness: Array) -> None:
        self.generation += 1
        with one_blas_thread():
            self._optimiser.tell(list(zip(self._samples, -fitness[1:], strict=True)))
            if self._optimiser.should_stop() or self._optimiser.generation == self.options.restart:
                self._restart()
            self._sample()

    def arrays(self) -> dict[str, Array]:
        state = vars(self._optimiser)
        # The library leaves its history of scores uninitialised until it has filled it.
        names = _LEARNED + ("_B",) * isinstance(self._optimiser, cmaes.CMA)
        if missing := set(names) - state.keys():
            raise InputError(
                f"this version of cmaes cannot be checkpointed: it lacks {min(missing)}"
            )
        learned = {name: np.nan_to_num(np.array(state[name])) for name in names}
        return super().arrays() | learned | {"samples": self._samples}

    def take(self, arrays: dict[str, Array]) -> None:
        super().take(arrays)
        self._samples = arrays["samples"]
        for name in arrays.keys() - {"vectors", "samples"}:
            setattr(
                self._optimiser, name, arrays[name] if arrays[name].ndim else arrays[name].item()
            )


def stages(setup: Setup) -> list[Stage]:
    return setup.one_stage(CmaLearner(*setup.learner_arguments, setup.network))
