"""Evaluating on threads, in processes and on other machines; and `install`."""

import pickle
import socket
import threading

import pytest

from neat_libraries import config_of, evolved, ours, peer
from support import run_python


def bias(genome, config):
    return genome.nodes[0].bias


def broken(genome, config):
    return 1 / 0


def check_scores(evaluate):
    config = config_of(ours)
    genomes = ours.Population(config).population
    evaluate(list(genomes.items()), config)
    assert all(genome.fitness == bias(genome, config) for genome in genomes.values())


def test_threads():
    check_scores(ours.ThreadedEvaluator(2, bias).evaluate)


def test_a_primary_and_a_secondary_on_this_machine():
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    primary, secondary = (
        ours.DistributedEvaluator(address, "secret", bias, 4, num_workers=1, mode=mode)
        for mode in (ours.distributed.MODE_PRIMARY, ours.distributed.MODE_SECONDARY)
    )
    primary.start()
    working = threading.Thread(target=secondary.start, args=(False,), daemon=True)
    working.start()
    check_scores(primary.evaluate)
    secondary.eval_function = broken
    with pytest.raises(ZeroDivisionError):
        check_scores(primary.evaluate)
    primary.stop(wait=0)
    working.join(30)
    assert not working.is_alive()


FAILING = """
from botcade import neat

def broken(genome, config):
    return 1 / 0

if __name__ == "__main__":
    config = neat.Config(num_inputs=2, num_outputs=1, pop_size=250)
    neat.Population(config).run(neat.ParallelEvaluator(2, broken).evaluate, 3)
"""


def test_an_error_in_a_worker_ends_the_program(tmp_path):
    (tmp_path / "failing.py").write_text(FAILING)
    done = run_python(tmp_path / "failing.py", timeout=200)
    assert done.returncode == 1 and "ZeroDivisionError" in done.stderr


IN_A_NOTEBOOK = """
import pickle, sys
import botcade.neat
botcade.neat.install()
from neat.nn.feed_forward import FeedForwardNetwork
from neat.export.json_format import validate_json
import neat.ctrnn

assert neat is botcade.neat and FeedForwardNetwork is botcade.neat.nn.FeedForwardNetwork
genome, config = pickle.load(open(sys.argv[1], "rb"))
print(FeedForwardNetwork.create(genome, config).activate([0.3, 1])[0])
"""


def test_install_serves_submodules_and_old_pickles(tmp_path):
    genome = evolved(peer, config := config_of(peer)).best_genome
    (tmp_path / "winner").write_bytes(pickle.dumps((genome, config)))
    done = run_python("-c", IN_A_NOTEBOOK, tmp_path / "winner")
    expected = peer.nn.FeedForwardNetwork.create(genome, config).activate([0.3, 1])
    assert [float(done.stdout)] == pytest.approx(expected), done.stderr
