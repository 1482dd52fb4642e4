"""Whatever is done to a file, reading it gives a result or our own error."""

import contextlib
import json
import warnings

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import botcade
from botcade import neat
from botcade.api.replays import open_replay
from botcade.core.errors import InputError

from support import ROOT

SAVED = ROOT / "tests/saved"
NUMBERS = [-1, 0, 1, 7, 2**31, -(2**63), 2**70, 0.5, 1e308]
ODD_VALUES = [None, True, *NUMBERS, "", "x", "full", [], [0], [[]], {}]
SCRAPS = [b"", b" ", b"\n", b"9" * 30, *b'= [ ] # % \x00 \xff - nan 1e999 "'.split()]
METHODS = ["ga", "cma", "live", "mimic", "hybrid"]


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged")


@contextlib.contextmanager
def result_or_our_error():
    with contextlib.suppress(InputError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def scribbled(data, text):
    for _ in range(data.draw(st.integers(1, 3))):
        at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 6))
        text = text[:at] + data.draw(st.sampled_from(SCRAPS)) + text[at + cut :]
    return text


def altered(data, value):
    """The same JSON with one value, at any depth, replaced."""
    if isinstance(value, dict | list) and value and data.draw(st.integers(0, 9)):
        key = data.draw(
            st.sampled_from(list(value) if isinstance(value, dict) else range(len(value)))
        )
        value[key] = altered(data, value[key])
        return value
    return data.draw(st.sampled_from(ODD_VALUES))


@given(st.data())
def test_a_neat_config(scratch, data):
    (scratch / "config").write_bytes(scribbled(data, (ROOT / "examples/xor.cfg").read_bytes()))
    with result_or_our_error():
        population = neat.Population(
            neat.Config(scratch / "config", pop_size=8, reset_on_extinction=True)
        )
        population.run_batched(lambda networks: range(len(networks)), 2)


@given(st.data())
def test_a_rules_file(scratch, data):
    text = b'preset = "classic"\ngap = 120\ngravity = 0.4\nspacing = [157, 200]\nbird_y = 200\n'
    (scratch / "rules.toml").write_bytes(scribbled(data, text))
    with result_or_our_error():
        botcade.evaluate(
            "flappy", "random", rules=scratch / "rules.toml", episodes=1, max_steps=200
        )


@pytest.mark.parametrize("name", sorted(path.stem for path in SAVED.glob("1/*.json")))
@given(st.data())
def test_a_saved_json_file(scratch, name, data):
    path = scratch / "file.json"
    path.write_text(json.dumps(altered(data, json.loads((SAVED / f"1/{name}.json").read_text()))))
    with result_or_our_error():
        if name.endswith("replay"):
            game, replay = open_replay(None, path)
            list(replay.play(game))
        elif name == "genome":
            network = neat.load_network(path)
            network.activate([0.5] * len(network.input_nodes))
        elif name == "steering-bot":
            botcade.evaluate("swarm", path, rules="traffic", episodes=1, max_steps=20)
        else:
            botcade.evaluate("flappy", path, episodes=1, max_steps=50)


@pytest.mark.parametrize(
    "name", ["run/checkpoint.npz", "population", *(f"checkpoints/{it}.npz" for it in METHODS)]
)
@given(st.data())
def test_a_checkpoint(scratch, name, data):
    with np.load(SAVED / "1" / name) as archive:
        arrays = dict(archive)
    member = data.draw(st.sampled_from([*arrays, *["document"] * len(arrays)]))
    if member == "document":
        document = altered(data, json.loads(arrays[member].tobytes()))
        arrays[member] = np.frombuffer(json.dumps(document).encode(), np.uint8)
    else:
        raw = arrays[member].reshape(-1).view(np.uint8)
        assume(len(raw))
        raw[data.draw(st.integers(0, len(raw) - 1))] = data.draw(st.sampled_from([0, 1, 127, 255]))
        if data.draw(st.booleans()):
            arrays[member] = np.atleast_1d(arrays[member])[1:]
    np.savez(scratch / "checkpoint.npz", **arrays)
    with result_or_our_error():
        if name == "population":
            population = neat.Checkpointer.restore_checkpoint(scratch / "checkpoint.npz")
            population.config.reset_on_extinction = True
            population.run_batched(lambda networks: range(len(networks)), 2)
        else:
            game = "swarm" if "live" in name else "flappy"
            botcade.train(game, out=scratch, resume=True, generations=3, report=False, workers=1)
