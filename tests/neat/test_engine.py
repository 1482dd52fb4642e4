"""What must hold of every generation, and the rates at which things change."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botcade import neat
from botcade.neat.engine.breeding import ELITE
from botcade.neat.engine.distances import distance
from botcade.neat.engine.evolution import Evolution
from botcade.neat.engine.genes import genes_of, pool_fault
from botcade.neat.graphs import creates_cycle
from botcade.neat.sections import CONNECTIVITY, GenomeSection, Parameters

from support import as_peer_config

STILL = {key: 0 for key in GenomeSection.model_fields if "_rate" in key or "_prob" in key}
share = st.floats(0, 1)


@given(
    keys=st.fixed_dictionaries(
        {
            "pop_size": st.integers(1, 40),
            "num_hidden": st.integers(0, 3),
            "feed_forward": st.booleans(),
            "initial_connection": st.sampled_from(
                ["unconnected", "full", "fs_neat", "partial 0.5"]
            ),
            "single_structural_mutation": st.booleans(),
            "structural_mutation_surer": st.booleans(),
            **dict.fromkeys(
                ["conn_add_prob", "conn_delete_prob", "node_add_prob", "node_delete_prob"], share
            ),
            "compatibility_threshold": st.floats(0, 4),
            "target_species": st.integers(0, 4),
            "elitism": st.integers(0, 12),
            "min_species_size": st.integers(0, 12),
            "survival_threshold": share,
            "blend_prob": share,
            "max_stagnation": st.integers(1, 8),
            "species_elitism": st.integers(0, 2),
            "species_fitness_func": st.sampled_from(["max", "min", "mean", "median", "median2"]),
        }
    ),
    scale=st.sampled_from([0, 1, 1e300]),
)
def test_every_generation_is_whole(keys, scale):
    given = Parameters(num_inputs=3, num_outputs=2, **keys)
    evolution, scores = Evolution(given, 1), np.random.default_rng(1)
    for _ in range(25):
        evolution.advance(scale * scores.uniform(-1, 1, given.pop_size))
        if not evolution.species:
            evolution.restart()
        assert len(set(evolution.keys)) == len(evolution.species_of) == given.pop_size
        assert np.bincount(evolution.species_of).tolist() == [
            stats.size for stats in evolution.species
        ]
    assert pool_fault(evolution.pool, 3, 2) is None
    pool, leaders = evolution.pool, [stats.leader for stats in evolution.species]
    costs = given.compatibility_disjoint_coefficient, given.compatibility_weight_coefficient
    for place, species in enumerate(evolution.species_of):
        genes = genes_of(evolution.pool, place)
        links = [link["key"] for link in neat.brain.link_values(genes[1])]
        assert not (given.feed_forward and any(creates_cycle(links, link) for link in links))
        if not given.target_species:
            assert (
                distance(pool, place, pool, leaders[species], costs)
                <= given.compatibility_threshold
            )


@pytest.mark.parametrize("kind", CONNECTIVITY)
@pytest.mark.parametrize(("hidden", "feed_forward"), [(0, True), (2, True), (2, False)])
def test_first_genomes_are_wired_as_neat_pythons(kind, hidden, feed_forward):
    import neat as peer

    wiring = f"{kind} 0.4" if "partial" in kind else kind
    config = neat.Config(
        num_inputs=3,
        num_outputs=2,
        num_hidden=hidden,
        pop_size=60,
        feed_forward=feed_forward,
        initial_connection=wiring,
    )

    def shapes(population):
        genomes = population.population.values()
        kinds = {
            tuple(min(end, 2) for end in key) for genome in genomes for key in genome.connections
        }
        return {genome.size() for genome in genomes}, kinds

    assert shapes(neat.Population(config, seed=1)) == shapes(
        peer.Population(as_peer_config(config), seed=1)
    )


def bred(**keys):
    """A generation of 4,000, each child with its parents' genes."""
    keys = (
        STILL
        | {
            "compatibility_threshold": 99,
            "target_species": 0,
            "elitism": 0,
            "mutate_power_halvings": 0,
        }
        | keys
    )
    evolution = Evolution(Parameters(num_inputs=2, num_outputs=1, pop_size=4000, **keys), 3)
    before = evolution.pool
    evolution.advance(np.arange(4000.0))
    return before, evolution


def test_weights_mutate_at_the_configured_rates():
    before, evolution = bred(
        weight_init_mean=9,
        weight_init_stdev=0,
        weight_mutate_rate=0.3,
        weight_mutate_power=0.5,
        enabled_mutate_rate=0.2,
        weight_max_value=10,
    )
    moves = evolution.pool.links["weight"] - 9
    assert np.mean(moves != 0) == pytest.approx(0.3, abs=0.02)
    assert np.median(abs(moves[moves != 0])) == pytest.approx(0.5 * 0.6745, abs=0.03)
    assert moves.max() == 1
    assert evolution.pool.links["enabled"].mean() == pytest.approx(0.9, abs=0.015)
    assert np.isin(evolution.pool.nodes["bias"], before.nodes["bias"]).all()


def test_children_mix_the_genes_of_the_fittest():
    before, evolution = bred(survival_threshold=0.2, enabled_default="random")
    assert (
        evolution.parents.min() >= 3200
        and (evolution.parents[:, 0] >= evolution.parents[:, 1]).all()
    )
    fitter, other = (before.links.reshape(-1, 2)[column] for column in evolution.parents.T)
    child = evolution.pool.links.reshape(-1, 2)
    assert ((child["weight"] == fitter["weight"]) | (child["weight"] == other["weight"])).all()
    assert np.mean(child["weight"] == fitter["weight"]) == pytest.approx(0.5, abs=0.03)
    enabled_in = fitter["enabled"] + other["enabled"]
    assert [child["enabled"][enabled_in == count].mean() for count in range(3)] == pytest.approx(
        [0, 0.125, 1], abs=0.02
    )


def test_blended_children_lie_on_the_line_through_their_parents():
    before, evolution = bred(blend_prob=1)
    distinct = evolution.parents[:, 0] != evolution.parents[:, 1]
    fitter, other = (
        before.links["weight"].reshape(-1, 2)[column] for column in evolution.parents[distinct].T
    )
    along = (evolution.pool.links["weight"].reshape(-1, 2)[distinct] - fitter) / (other - fitter)
    assert along[:, 0] == pytest.approx(along[:, 1], abs=1e-6)
    assert (along.min(), along.max()) == pytest.approx((-1, 0.6), abs=0.01)


def test_the_same_split_in_one_generation_is_the_same_node():
    _, evolution = bred(node_add_prob=0.5)
    keys = evolution.pool.nodes["key"]
    assert set(keys) == {0, 1, 2} and np.count_nonzero(keys) == pytest.approx(2000, abs=120)


def test_elites_pass_on_unchanged():
    before, evolution = bred(elitism=3, weight_mutate_rate=1)
    assert evolution.parents[:4, 1].tolist()[:3] == [ELITE] * 3 and evolution.keys[:3].tolist() == [
        4000,
        3999,
        3998,
    ]
    assert genes_of(evolution.pool, 0)[1].tolist() == genes_of(before, 3999)[1].tolist()


def test_stagnant_species_end_unless_they_are_the_best():
    keys = {
        "compatibility_threshold": 0.2,
        "target_species": 0,
        "max_stagnation": 3,
        "species_elitism": 1,
    }
    evolution = Evolution(Parameters(num_inputs=2, num_outputs=1, **STILL | keys), 3)
    first = [stats.key for stats in evolution.species]
    ended = []
    for _ in range(4):
        keys = np.array([stats.key for stats in evolution.species])
        ended.append([stats.key for stats in evolution.advance(-1.0 * keys[evolution.species_of])])
    assert len(first) > 1 and ended == [[], [], [], first[1:]]


@pytest.mark.parametrize(("gain", "ends"), [(0.01, True), (0.1, False)])
def test_a_species_that_only_creeps_is_stagnant(gain, ends):
    keys = {"target_species": 0, "compatibility_threshold": 99, "max_stagnation": 3}
    evolution = Evolution(Parameters(num_inputs=2, num_outputs=1, least_progress=0.05, **keys), 0)
    ended = [evolution.advance(np.linspace(0, 1, 36) + gain * step) for step in range(4)]
    assert bool(ended[-1]) == ends


def test_a_population_that_is_stuck_as_a_whole_ends_and_starts_afresh():
    given = Parameters(num_inputs=2, num_outputs=1, species_elitism=1, restart_after=6)
    evolution, extinctions = Evolution(given, 0), []
    for generation in range(16):
        evolution.advance(np.linspace(0, 1, 36) + min(generation, 2))
        if not evolution.species:
            extinctions.append(generation)
            evolution.restart()
        evolution = Evolution(given, 1).restore(*evolution.snapshot(), "a snapshot")
    assert extinctions == [8, 15]


def links_after_600_generations(prune_after, gain):
    given = Parameters(
        num_inputs=2, num_outputs=1, species_elitism=1, restart_after=0, prune_after=prune_after
    )
    evolution = Evolution(given, 0)
    for generation in range(600):
        evolution.advance(np.linspace(0, 1, 36) + gain * generation)
    return len(evolution.pool.links)


def test_pruning_keeps_a_stalled_population_small_and_leaves_an_improving_one_alone():
    assert links_after_600_generations(20, gain=0) < links_after_600_generations(0, gain=0) / 5
    assert links_after_600_generations(20, gain=1) == links_after_600_generations(0, gain=1)


def test_the_number_of_species_follows_its_target():
    for target in (3, 15):
        evolution = Evolution(
            Parameters(
                num_inputs=3, num_outputs=1, pop_size=150, species_elitism=1, target_species=target
            ),
            0,
        )
        counts = []
        for generation in range(120):
            evolution.advance(np.random.default_rng(generation).random(150))
            counts.append(len(evolution.species))
        assert np.mean(counts[40:]) == pytest.approx(target, rel=0.3)


def test_genomes_have_no_cap_on_their_size():
    keys = {"node_add_prob": 1, "conn_add_prob": 1, "node_delete_prob": 0, "conn_delete_prob": 0}
    evolution = Evolution(
        Parameters(num_inputs=2, num_outputs=1, pop_size=4, elitism=0, species_elitism=1, **keys), 0
    )
    for generation in range(600):
        evolution.advance(np.full(4, float(generation)))
    assert np.diff(evolution.pool.node_starts).tolist() == [601] * 4
