"""Founding and breeding flat parameter vectors, for both genetic algorithms."""

from typing import Any, NamedTuple

from botcade.core import rng
from botcade.core.jit import helper, kernel
from botcade.core.types import Array
from botcade.learn.policy import LARGEST, Policy
from botcade.learn.tuner import Share, Sigma, TunerOptions

# Each mutant draws its own step, from `sigma` down to this many halvings less, so that one
# setting serves both rough search and fine tuning.
HALVINGS = 4


class BreedingOptions(TunerOptions):
    crossover: Share = 0.5  # of children that have two parents
    mutants: Share = 1.0  # of children
    mutation_rate: Share = 0.5  # of a mutant's parameters
    sigma: Sigma = 1.0  # the largest step of a mutation, in units of the policy's spread


class Breeding(NamedTuple):
    neurons: Array
    spread: Array
    crossover: float
    mutants: float
    mutation_rate: float
    sigma: float


def breeding_of(policy: Policy, options: Any) -> Breeding:
    rates = (float(getattr(options, name)) for name in Breeding._fields[2:])
    return Breeding(policy.neurons, policy.spread, *rates)


@helper
def _mutate(how: Breeding, vector: Array, generator: Array) -> None:
    step = how.sigma * 0.5 ** (HALVINGS * rng.uniform(generator))
    for index in range(len(vector)):
        # A product, not a branch, as no processor can predict which parameters change.
        chosen = rng.uniform(generator) < how.mutation_rate
        moved = vector[index] + chosen * step * how.spread[index] * rng.normal(generator)
        vector[index] = min(max(moved, -LARGEST), LARGEST)


@helper
def breed(how: Breeding, mother: Array, father: Array, child: Array, generator: Array) -> None:
    """One-point crossover between neurons, then mutation."""
    cut = how.neurons[-1] + 1
    if rng.uniform(generator) < how.crossover:
        cut = 1 + rng.below(generator, how.neurons[-1])
    for index in range(len(child)):
        child[index] = mother[index] if how.neurons[index] < cut else father[index]
    if rng.uniform(generator) < how.mutants:
        _mutate(how, child, generator)


@kernel
def draw(spread: Array, vectors: Array, generator: Array) -> None:
    for vector in vectors:
        for index in range(len(vector)):
            vector[index] = spread[index] * rng.normal(generator)


@kernel
def _vary(how: Breeding, vectors: Array, generator: Array) -> None:
    for vector in vectors:
        _mutate(how, vector, generator)


def found(how: Breeding, start: Array | None, vectors: Array, generator: Array) -> None:
    """Fill `vectors` with Gaussian ones or, given a start, with it and then mutants of it."""
    if start is None:
        draw(how.spread, vectors, generator)
    else:
        vectors[:] = start
        _vary(how, vectors[1:], generator)
