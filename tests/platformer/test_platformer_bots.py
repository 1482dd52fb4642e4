import json

import numpy as np
import pytest

import botcade
from botcade.api.bots import find_bot
from botcade.core.bot import PUPPET
from botcade.games.platformer.generator import generate
from botcade.games.platformer.rules.state import players
from botcade.games.platformer.teaching import EXPERT
from botcade.learn.dagger import correct

QUICK = {"report": False, "workers": 1}
SHORT = {"corrections": 2, "lessons": 3, "evolution": 2, "population": 4, "memory": 150}
SHORT |= {"policy_gradient": 2, "updates": 3}


def played(bot, **options):
    return botcade.evaluate("platformer", bot, episodes=40, workers=1, **options).metrics


def test_the_built_in_bots_play_unseen_levels():
    assert played("reactive")["won"] >= 0.8
    assert played("hybrid")["won"] >= 0.9
    assert played("hybrid", difficulty="hard")["won"] >= 0.6
    aimless = played("random")["progress"]
    assert min(played(name)["progress"] for name in ("mimic", "neural")) > 2 * aimless


def test_reactive_draws_an_enemy_out_from_under_a_low_ceiling():
    level = ["-" * 40] * 5 + ["--------" + "#" * 14 + "-" * 18] * 7
    level += ["-" * 40, "-M" + "-" * 13 + "y" + "-" * 24, "X" * 40]
    game = botcade.make_game("platformer", level=level)
    replay = botcade.record("platformer", "reactive", level=level)
    xs = np.array([players(batch.episodes.states)["x"][0] for batch in replay.play(game)])
    assert xs[-1] == 16 * 39
    assert (np.maximum.accumulate(xs) - xs).max() > 16


def test_stalling_ends_an_episode_only_if_the_rules_say_so():
    for patience, steps in ((0, 200), (30, 30)):
        game = botcade.make_game("platformer", level=["M" + "-" * 19, "X" * 20], patience=patience)
        batch = game.start(PUPPET, [0])
        batch.advance(200)
        assert batch.episodes.steps[0] == steps
        assert batch.metrics()["reward"][0] == pytest.approx(-0.01 * steps - 25 * bool(patience))


def test_mixed_levels_are_valid_and_mostly_winnable():
    levels = [generate(seed, "mixed", 40 + seed) for seed in range(150)]
    verdicts = botcade.check("platformer", levels=levels, nodes=3000, workers=1)
    assert not any(verdict.verdict == "error" or verdict.warnings for verdict in verdicts)
    assert np.mean([verdict.verdict == "winnable" for verdict in verdicts]) > 0.8


def test_following_the_expert_on_its_rhythm_wins():
    game = botcade.make_game("platformer", level="terraces")
    batch = game.start(PUPPET, [0])
    while not batch.over and batch.tick < 900:
        (move,), steps = EXPERT.advise(game, batch.episodes.states, 3)
        batch.episodes.actions[0, 0] = EXPERT.moves[move]
        batch.advance(3)
    assert batch.metrics()["won"][0] and steps > 0


def test_a_correction_weighs_most_on_the_jump_before_a_pit():
    game = botcade.make_game("platformer", level=["M" + "-" * 39, "X" * 15 + "-" * 6 + "X" * 19])
    obs, targets, _ = correct(game, EXPERT, find_bot(game, "hybrid"), seed=0)
    features = list(game.observations["grid"].features)
    at_stake = obs[targets[:, 4].argmax()]
    assert targets[:, 4].max() > 5 and at_stake[features.index("pit_distance")] < 0.4
    assert targets[0, 1] > 0 > targets[0, 0]


def test_neural_wins_the_level_that_it_trains_on(tmp_path):
    result = botcade.train("platformer", level=1, out=tmp_path, **QUICK)
    bot = botcade.load_bot(result.bot)
    assert result.solved and result.metrics["won"] == 1
    assert (len(bot.saved.features), bot.every) == (142, 3)


def test_mimic_says_whose_play_it_learned_from(cli):
    done = cli("train", "platformer", "--method", "mimic", "--no-report")
    assert "10 demonstration(s) by the search bot" in done.out


def test_corrections_improve_on_demonstrations(tmp_path):
    config = {"corrections": 4, "lessons": 32, "policy_gradient": 0, "evolution": 0}
    result = botcade.train(
        "platformer", method="hybrid", config=config, difficulty="easy", out=tmp_path, **QUICK
    )
    assert botcade.load_bot(result.bot).saved.trained["settings"]["difficulty"] == "easy"
    assert result.history[-1].validation_reward > result.history[0].validation_reward + 20


@pytest.mark.parametrize("stop_after", [1, 2, 3, 4, 5, 6])
def test_hybrid_resumes_to_the_same_end_without_its_recordings(tmp_path, stop_after):
    demo = tmp_path / "demo.json"
    botcade.record("platformer", "search").save(demo)
    options = {"method": "hybrid", "config": SHORT, "demos": demo, "level": 10, "report": False}
    whole = botcade.train("platformer", out=tmp_path / "whole", workers=2, **options)
    botcade.train("platformer", out=tmp_path / "parts", generations=stop_after, **options)
    demo.unlink()
    botcade.train("platformer", out=tmp_path / "parts", resume=True, generations=7, **QUICK)
    assert whole.generations == 7
    for name in ("best.json", "history.csv"):
        assert (tmp_path / "whole" / name).read_bytes() == (tmp_path / "parts" / name).read_bytes()


def test_recordings_come_as_files_or_folders_from_any_difficulty(cli, tmp_path):
    (tmp_path / "mine").mkdir()
    for name, difficulty in (("a", "easy"), ("b", "hard"), ("mine/c", "medium")):
        botcade.record("platformer", "search", difficulty=difficulty).save(f"{name}.json")
    train = ("train", "platformer", "--method", "mimic", "--no-report", "--json")
    (result,) = cli(*train, "--demos", "a.json", "b.json", "mine").results
    assert "from 3 demonstration(s)." in result["summary"]
    assert cli(*train, "--resume", "--demos", "a.json", "b.json", "mine").status == 0
    assert cli(*train, "--resume", "--demos", "a.json").refused("other demo")
    assert cli(*train, "a.json").refused("--demos")
    assert cli("train", "platformer", "--demos", "a.json").refused("mimic or hybrid")


def changed(**changes):
    return lambda text: json.dumps(
        (saved := json.loads(text)) | {key: change(saved[key]) for key, change in changes.items()}
    )


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda text: "", "demo.json"),
        (lambda text: text[: len(text) // 2], "JSON"),
        (changed(actions=lambda actions: []), "no steps"),
        (changed(actions=lambda actions: actions[:40]), "cut short"),
        (changed(actions=lambda actions: actions * 2), "other rules"),
        (changed(settings=lambda settings: settings | {"mode": 2}), "mode = 2"),
        (changed(game=lambda name: "flappy"), "recording of flappy"),
        (changed(level=lambda level: {"rows": []}), "demo.json"),
    ],
)
def test_a_bad_recording_is_refused_before_a_run_begins(cli, tmp_path, spoil, words):
    (tmp_path / "demo.json").write_text(spoil(botcade.record("platformer", "search").to_json()))
    done = cli("train", "platformer", "--method", "hybrid", "--demos", "demo.json")
    assert done.refused("demo.json", words)
    assert not (tmp_path / "runs").exists()
