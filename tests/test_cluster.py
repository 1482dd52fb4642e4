"""A real Dask scheduler and two workers, each a process of its own, on loopback."""

import json
import pickle
import subprocess
import sys
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from multiprocessing import get_context

import pytest

import botcade
from botcade.api import executors, training
from botcade.api.bots import find_bots
from botcade.api.catalogue import GAMES
from botcade.api.registry import find_game
from botcade.core.errors import InputError

from support import ROOT

EXAMPLES = ROOT / "src/botcade/examples"
RUN = {"gap": 150, "generations": 6, "config": {"pop_size": 80}, "report": False}


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        file = folder / "scheduler.json"
        self.scheduler = self.start(
            "scheduler", "--host", "127.0.0.1", "--port", 0, "--dashboard-address", "127.0.0.1:0",
            "--no-dashboard", "--scheduler-file", file,
        )  # fmt: skip
        deadline = time.monotonic() + 120
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline and self.scheduler.poll() is None
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]
        self.workers = [
            self.start(
                "worker", self.address, "--host", "127.0.0.1", "--nthreads", 1, "--no-nanny",
                "--no-dashboard", "--dashboard-address", "127.0.0.1:0",
            )
            for _ in range(2)
        ]  # fmt: skip

    def start(self, *words):
        command = [sys.executable, "-m", "dask", *map(str, words)]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]


@pytest.fixture
def cluster(tmp_path_factory, monkeypatch):
    from distributed import Client

    started = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        with Client(started.address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield started
    finally:
        for process in started.processes:
            process.kill()
            process.wait()


def at_generation(number, act):
    return lambda record: record.generation == number and act()


def test_a_cluster_gives_the_local_result_whatever_it_loses(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(training, "CHECKPOINT_SHARE", float("inf"))
    monkeypatch.setattr(executors, "PATIENCE", 3)
    remote = {"cluster": cluster.address}
    local = botcade.train("flappy", out=tmp_path / "local", **RUN)

    own = tmp_path / "own.py"  # in a folder that the workers know nothing of
    own.write_text((ROOT / "examples/poles.py").read_text())
    scores = [
        botcade.evaluate(own, "random", episodes=70, **where).metrics for where in (remote, {})
    ]
    assert scores[0] == scores[1]
    verdicts = [
        botcade.check("flappy", sweep={"gap": (100, 220, 3)}, **where) for where in (remote, {})
    ]
    assert [one.verdict for one in verdicts[0]] == [one.verdict for one in verdicts[1]]

    lose_worker = at_generation(2, cluster.workers[0].kill)
    fewer = botcade.train(
        "flappy", out=tmp_path / "fewer", on_generation=lose_worker, **RUN, **remote
    )
    assert (fewer.history, fewer.bot.read_text()) == (local.history, local.bot.read_text())

    lose_scheduler = at_generation(3, cluster.scheduler.kill)
    with pytest.raises(InputError, match=r"lost the scheduler.*--resume"):
        botcade.train(
            "flappy", out=tmp_path / "lost", on_generation=lose_scheduler, **RUN, **remote
        )
    assert (
        botcade.train("flappy", out=tmp_path / "lost", resume=True, **RUN).history == local.history
    )
    with pytest.raises(InputError, match="dask scheduler"):
        botcade.evaluate("flappy", "random", **remote)


def test_self_play_and_check_on_a_game_file(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(EXAMPLES / "sokoban")  # The workers are elsewhere.
    places = {"cluster": cluster.address}, {}
    there, here = (botcade.check("sokoban.py", levels="levels", **where) for where in places)
    assert len(here) > 1 and here[0].verdict == "winnable"
    assert [(it.verdict, it.details) for it in there] == [(it.verdict, it.details) for it in here]

    run = {"method": "ga", "generations": 2, "config": {"population": 40}, "report": False}
    there, here = (
        botcade.train(EXAMPLES / "pong/pong.py", out=tmp_path / str(len(where)), **run, **where)
        for where in places
    )
    assert (there.history, there.bot.read_text()) == (here.history, here.bot.read_text())


class Weighing(Executor):
    """Runs each job here, from its pickle, and notes the pickle's size."""

    def __init__(self):
        self.sizes = []

    def submit(self, function, *job):
        self.sizes.append(len(sent := pickle.dumps(job)))
        future = Future()
        future.set_result(function(*pickle.loads(sent)))
        return future


@pytest.mark.parametrize(("method", "size"), [("neat", "pop_size"), ("ga", "population")])
def test_a_job_carries_only_its_share_of_the_population(tmp_path, method, size):
    run = RUN | {"method": method, "generations": 3, "config": {size: 2000}}
    local, largest = botcade.train("flappy", out=tmp_path / "local", **run), []
    for count in (2, 8):
        pool = Weighing()
        pool._max_workers = count
        sent = botcade.train("flappy", out=tmp_path / str(count), workers=pool, **run)
        assert sent.history == local.history
        largest.append(max(pool.sizes))
    assert largest[1] < largest[0] / 3


def test_any_executor_will_do(tmp_path):
    local = botcade.train(
        "flappy", out=tmp_path / "local", method="ga", generations=2, report=False
    )
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        other = botcade.train(
            "flappy", out=tmp_path / "pool", method="ga", generations=2, report=False, workers=pool
        )
    assert other.history == local.history


@pytest.mark.parametrize("name", GAMES)
def test_every_built_in_bot_can_be_sent_to_another_process(name):
    game = botcade.make_game(name)
    for bot in find_bots(game, list(find_game(name).bots), shield=False).values():
        assert pickle.loads(pickle.dumps(bot)).act is bot.act
