import numpy as np
from scipy import stats

from botcade.core import rng
from botcade.core.jit import allocating


@allocating
def draws(seed, count):
    generator, out = np.array([seed], np.uint64), np.empty((3, count))
    for index in range(count):
        out[0, index] = rng.uniform(generator)
        out[1, index] = rng.normal(generator)
        out[2, index] = rng.below(generator, 7)
    return out


def test_draws_follow_their_distributions():
    uniform, normal, below = draws(3, 1_000_000)
    assert stats.kstest(uniform, "uniform").pvalue > 0.01
    assert stats.kstest(normal, "norm").pvalue > 0.01
    beyond_ziggurat = np.count_nonzero(abs(normal) > 3.7)
    assert stats.binomtest(beyond_ziggurat, len(normal), 2 * stats.norm.sf(3.7)).pvalue > 0.01
    assert stats.chisquare(np.bincount(below.astype(int))).pvalue > 0.01
    assert below.max() == 6


def test_bits_are_splitmix64s():
    with np.errstate(over="ignore"):
        assert rng.bits(np.array([1234567], np.uint64)) == 6457827717110365317


def test_streams_and_neighbouring_seeds_share_nothing():
    seeds = [rng.seeds(seed, stream, 1000) for seed in range(8) for stream in rng.Stream]
    assert len(np.unique(seeds)) == np.size(seeds)
    assert (rng.seeds(0, rng.Stream.TRAINING, 10, first=990) == seeds[0][990:]).all()
