import csv

import numpy as np
import pytest

from botcade import neat
from botcade.core.errors import InputError

from support import ROOT, outside_data

XOR = (ROOT / "examples/xor.cfg").read_text()
CLASSES = (
    neat.DefaultGenome,
    neat.DefaultReproduction,
    neat.DefaultSpeciesSet,
    neat.DefaultStagnation,
)


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "config").write_bytes(text.encode())
        return neat.config.Config(*CLASSES, str(tmp_path / "config"))

    return load


def without(text, *starts):
    return "\n".join(line for line in text.splitlines() if not line.startswith(starts))


def test_real_configs_run_or_are_refused_with_their_cause():
    folder = outside_data("neat-configs")
    for row in csv.DictReader((folder / "SOURCES.tsv").read_text().splitlines(), delimiter="\t"):
        if row["expected"] != "runs":
            with pytest.raises(InputError, match=row["expected"].removeprefix("refused: ")):
                neat.Config(*CLASSES, folder / row["file"])
            continue
        config = neat.Config(*CLASSES, folder / row["file"])
        config.no_fitness_termination = True
        population = neat.Population(config, seed=0)
        first, inputs = set(population.population), np.ones((1, config.genome_config.num_inputs))

        def fitness(networks, inputs=inputs, size=config.pop_size):
            assert len(networks) == size
            return np.nan_to_num(networks.activate(inputs)[:, 0, 0]).clip(-9, 9)

        population.run_batched(fitness, 8)
        assert set(population.population) - first, row["file"]


@pytest.mark.parametrize(
    "as_saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  # заметка: 100%\n"),
        lambda text: text.replace(" = ", "\t=\t").replace("\nbias", "\n    bias"),
        lambda text: (
            text.replace("[NEAT]", "[neat]")
            .replace("pop_size", "POP_SIZE")
            .replace("= max", "= MAX")
        ),
        lambda text: text.replace("= False", "= no").replace(" = ", ": "),
        lambda text: text.replace("= sigmoid", '= "sigmoid"'),
        lambda text: text + "\n[MyGame]\nspeed = 3\n",
        lambda text: without(text, "no_fitness_termination", "single_structural", "structural_"),
    ],
)
def test_configs_as_people_save_them(load, as_saved):
    assert load(as_saved(XOR)).parameters() == load(XOR).parameters()


def test_keys_left_out_mean_what_they_do_in_neat_python(load):
    given = load(without(XOR, "elitism", "species_", "max_stag", "initial_conn")).parameters()
    assert (given.elitism, given.species_elitism, given.max_stagnation) == (0, 0, 15)
    assert (given.species_fitness_func, given.initial_connection) == ("mean", "unconnected")


def test_a_misspelt_genome_key_is_reported_with_the_nearest(load):
    with pytest.warns(UserWarning, match="initial_conection.*initial_connection"):
        load(XOR.replace("initial_connection", "initial_conection"))
    with pytest.raises(InputError, match=r"node_add_porb.*node_add_prob"):
        load(XOR.replace("node_add_prob", "node_add_porb"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (XOR.replace("[DefaultGenome]", "[SwitchGenome]"), "SwitchGenome.*own genome class"),
        (XOR.replace("[DefaultGenome]", "[DefaultGenom]"), r"did you mean \[DefaultGenome\]"),
        ("[phenotype]\ninput_nodes = 2\n[genetic]\npop_size = 3", "older format"),
        (without(XOR, "num_inputs") + "\n[Gym]\nenvironment = x", "another loader"),
        (without(XOR, "num_inputs"), "num_inputs is missing"),
        (XOR + "elitism = 3", "elitism is given twice"),
        (XOR + "pop_size = 3", r"pop_size belongs in \[NEAT\]"),
        (XOR.replace("= full", "= partial"), "share of links"),
        (XOR.replace("pop_size = 150", "pop_size = -1"), "pop_size"),
        (XOR.replace("conn_add_prob = 0.5", "conn_add_prob = 0,5"), "conn_add_prob = '0,5'"),
    ],
)
def test_a_config_that_cannot_work_says_why(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


def test_sizes_of_0_are_for_the_program_to_fill_in(load):
    config = load(XOR.replace("size = 150", "size = 0").replace("inputs = 2", "inputs = 0"))
    with pytest.raises(InputError, match="pop_size = 0"):
        neat.Population(config)
    config.pop_size = 7
    with pytest.raises(InputError, match="num_inputs = 0"):
        neat.Population(config)
    config.genome_config.num_inputs = 3
    assert [genome.size() for genome in neat.Population(config).genomes] == [(1, 3)] * 7


def test_a_first_generation_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit"):
        neat.Population(neat.Config(num_inputs=100_000, num_outputs=100_000))
