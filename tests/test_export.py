import json

import numpy as np
import onnx
import onnxruntime
import pytest

import botcade
from botcade import Actions, DenseNetwork, Interface, Turn, kernel
from botcade.core.bot import BotFile
from botcade.learn.methods import revive
from botcade.learn.mimic import MimicOptions, fit_bayes
from botcade.neat.activations import ACTIVATIONS
from botcade.neat.aggregations import AGGREGATIONS

from support import ROOT, run_python

COUNT, EPISODE = 10_000, 100
FEATURES = ("x", 'a "quoted"\nname', '"""', "größe", "\\")
MOVES, TWO = Actions.choice("left", "right", "up", "down"), Actions.choice("fall", "flap")
BUTTONS, FORCES = Actions.buttons("a", "b", "c"), Actions.continuous(x=(-2, 5), y=(0, 1))
RUNNER = f"""
import json, runpy, sys
bot = runpy.run_path(sys.argv[1])
actions = []
for step, (observation, legal) in enumerate(json.load(sys.stdin)):
    if step % {EPISODE} == 0:
        bot["reset"]()
    actions.append(bot["act"](observation, legal) if legal else bot["act"](observation))
print(json.dumps(actions))
"""


def dense(actions, **shape):
    network = DenseNetwork.of(Interface("default", FEATURES, actions), shape)
    return network.bot(2 * network.spread * np.random.default_rng(1).normal(size=network.size))


def neat(actions, recurrent=False, centre=0.0):
    """A network with every activation and aggregation."""
    random, outputs = np.random.default_rng(2), actions.outputs
    names = ["sigmoid" if centre else "tanh"] * outputs + list(ACTIVATIONS)
    aggregations = ["mean"] * outputs + list(AGGREGATIONS) * 3
    nodes = [
        {"key": key, "bias": random.normal(0, 0.2), "response": random.normal(1, 0.2)}
        | {"activation": name, "aggregation": aggregations[key]}
        for key, name in enumerate(names)
    ]
    links = [
        {"key": (source, target), "weight": random.normal(0, 0.3), "enabled": random.random() < 0.9}
        for target in range(len(nodes))
        for source in range(-len(FEATURES), len(nodes))
        if (source < 0 or source >= outputs > target or (recurrent and source < outputs))
        and random.random() < 0.7
    ]
    brain = {"inputs": len(FEATURES), "outputs": outputs, "recurrent": recurrent, "centre": centre}
    brain |= {"nodes": nodes, "connections": links}
    return revive(BotFile.of("neat", Interface("default", FEATURES, actions), brain), "test")


def mimic():
    obs = np.random.default_rng(3).normal(size=(500, len(FEATURES)))
    brain = fit_bayes(obs, obs[:, :4].argmax(1)[:, None] * 1.0, MimicOptions()).model_dump()
    return revive(BotFile.of("bayes", Interface("default", FEATURES, MOVES), brain), "test")


BOTS = {
    "dense moves": lambda: dense(MOVES, hidden=[6, 5]),
    "dense two moves, holding": lambda: dense(TWO, hidden=[], every=3),
    "dense buttons": lambda: dense(BUTTONS),
    "dense forces": lambda: dense(FORCES),
    "neat moves": lambda: neat(MOVES),
    "neat recurrent forces": lambda: neat(FORCES, recurrent=True, centre=0.5),
    "mimic": mimic,
}


def trial(bot):
    """Observations, masks of legal moves (None for other actions), and botcade's own actions."""
    random, actions = np.random.default_rng(4), bot.saved.actions
    obs = random.normal(size=(COUNT, len(bot.saved.features))).astype(np.float32).astype(float)
    masks = None
    if actions.kind == "choice":
        masks = random.random((COUNT, len(actions.names))) < 0.7
        masks[~masks.any(1) | (np.arange(COUNT) < COUNT // 2)] = True
    act = bot.act

    @kernel
    def decide(params, memory, obs, legal, action):
        act(params, 0, memory, Turn(obs, legal, None, 0.0, 0, None, None), action)

    ours, action, memory = [], np.zeros(actions.width), np.zeros(bot.memory_size)
    for step in range(COUNT):
        if step % EPISODE == 0:
            memory[:] = 0
        decide(bot.params, memory, obs[step], None if masks is None else masks[step], action)
        ours.append(actions.plain(action))
    assert len(np.unique(ours, axis=0)) > 1
    return obs, masks, np.array(ours)


@pytest.mark.parametrize("name", BOTS)
def test_an_exported_bot_acts_as_ours_does(name, tmp_path):
    bot = BOTS[name]()
    obs, masks, ours = trial(bot)
    botcade.export(bot, tmp_path / "bot.py")
    legal = [None] * COUNT if masks is None else [None if all(it) else it for it in masks.tolist()]
    given = json.dumps(list(zip(obs.tolist(), legal, strict=True)))
    done = run_python("-I", "-S", "-c", RUNNER, tmp_path / "bot.py", input=given)
    assert done.stderr == ""
    theirs = np.array(json.loads(done.stdout))
    assert theirs.dtype == ours.dtype
    np.testing.assert_allclose(theirs, ours, atol=1e-5)

    if bot.saved.kind == "dense":
        written = botcade.export(bot, tmp_path / "bot.onnx", legal=masks is not None)
        onnx.checker.check_model(written.path, full_check=True)
        inputs = {"observation": obs} | ({} if masks is None else {"legal": masks})
        (theirs,) = onnxruntime.InferenceSession(written.path).run(
            ["action"], {key: value.astype(np.float32) for key, value in inputs.items()}
        )
        steps = np.arange(COUNT)
        deciding = (written.every == 1) | (steps < COUNT // 2) & (steps % EPISODE % bot.every == 0)
        np.testing.assert_allclose(theirs[deciding], ours[deciding], atol=1e-5)


def test_each_player_can_have_its_own_memory(tmp_path):
    module = {}
    exec(botcade.export(neat(FORCES, True), tmp_path / "bot.py").path.read_text("utf-8"), module)
    assert module["FEATURES"] == FEATURES
    act, own = module["act"], module["new_memory"]()
    first, second = act([1] * 5), act([1] * 5)
    assert first != second and act([1] * 5, memory=own) == first
    with pytest.raises(ValueError, match="expected 5"):
        act([1])


def test_the_command_replaces_only_its_own_files(cli, tmp_path):
    bot = ROOT / "tests/saved/1/dense-bot.json"
    for name in ("bot.py", "bot.onnx") * 2:
        assert cli("export", bot, name, "--json").results[0]["path"] == name
    for name in ("game.py", "model.onnx"):
        (tmp_path / name).write_text("mine")
        assert cli("export", bot, name).refused(name, "would be lost")
        assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        ("evolved bot.py", "--game"),
        ("evolved bot.txt --game flappy", ".onnx"),
        ("evolved bot.onnx --game flappy", ".py file"),
        ("random bot.py --game flappy", "train"),
        ("hybrid bot.onnx --game platformer --legal", "leave out --legal"),
    ],
)
def test_what_cannot_be_exported_is_told_why(cli, tmp_path, words, cure):
    assert cli("export", *words.split()).refused(cure)
    assert not list(tmp_path.iterdir())
