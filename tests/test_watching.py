from dataclasses import replace

import numpy as np
import pygame
import pytest
from PIL import Image

import botcade
from botcade import Actions
from botcade.api import training_report
from botcade.api.runs import Checkpoint
from botcade.show.keys import KEY_CODES, keyboard
from botcade.show.paint import pixels_of
from botcade.show.population import Painter
from botcade.show.view import Controls, Scene

from support import ROOT

ROAD, CAR = (90, 90, 90), (250, 40, 40)
LANES = """
import pygame
STATE = ["x", "y"]
ACTIONS = ["left", "stay", "right"]
SIZE, FPS, MAX_STEPS = (200, 100), 60, 60
NEAT = {"pop_size": 12}

def reset(rules, state, rng):
    state.x, state.y = 100, rng.uniform(0, 90)

def observe(rules, state):
    return (state.x / 100 - 1,)

def step(rules, state, action, rng):
    state.x += action - 1
    return float(state.x == 110), False

def bot_eastward(rules, state):
    return 2

def draw(surface, rules, state):
    surface.fill((90, 90, 90))
    pygame.draw.rect(surface, (250, 40, 40), (state.x, state.y, 4, 4))
"""
CONNECT_FOUR = ROOT / "src/botcade/examples/connect_four/connect_four.py"


def keys_down(*held, pressed=()):
    return Controls({KEY_CODES[key] for key in held}, {KEY_CODES[key] for key in pressed})


def click(x, y):
    return [pygame.event.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=(x, y))]


@pytest.mark.parametrize(
    ("moves", "options", "held", "move"),
    [
        ("left stay right", {}, "", "stay"),
        ("left stay right", {}, "a", "left"),
        ("left stay right", {}, "3", "right"),
        ("jump nothing", {}, "space", "jump"),
        ("jump nothing", {}, "up", "jump"),
        ("flap sink", {}, "", "sink"),
        ("noop TurnLeft turn_right fire", {}, "left", "TurnLeft"),
        ("noop TurnLeft turn_right fire", {}, "space", "fire"),
        ("idle right jump right_jump", {}, "right space", "right_jump"),
        ("alpha beta gamma", {}, "", "alpha"),
        ("alpha beta gamma", {"idle": "gamma"}, "", "gamma"),
        ("alpha beta gamma", {"keys": {"beta": ["B", pygame.K_TAB]}}, "tab", "beta"),
        ("stay left boost", {"keys": {"boost": "a"}}, "a", "boost"),
    ],
)
def test_moves_have_the_expected_keys(moves, options, held, move):
    names = moves.split()
    action = keyboard(Actions.choice(*names), **options).action(keys_down(*held.split()), None)
    assert action == [names.index(move)]


def test_a_game_of_directions_goes_on_or_waits():
    directions = Actions.choice("up", "down", "left", "right")
    snake, puzzle = keyboard(directions), keyboard(directions, idle=None)
    assert snake.action(keys_down("up", pressed=["left"]), None) == [2]
    assert snake.action(keys_down(), None) == [2]
    assert puzzle.action(keys_down("left"), None) is None
    assert puzzle.action(keys_down(pressed=["left"]), None) == [2]


def test_buttons_axes_and_pedals():
    buttons = keyboard(Actions.buttons("left", "right", "jump", "grab"))
    assert buttons.action(keys_down("right", "space", "4"), None) == [0, 1, 1, 1]
    car = keyboard(Actions.continuous(throttle=(0, 1), steer=(-2, 2)))
    assert car.action(keys_down(), None) == [0, 0]
    assert car.action(keys_down("up", "left"), None) == [1, -2]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"keys": {"lfet": "a"}}, "'left'"),
        ({"keys": {"left": "spcae"}}, "'space'"),
        ({"keys": {"left": "q"}}, "window's own"),
        ({"idle": "stya"}, "'stay'"),
    ],
)
def test_wrong_keys_are_named(options, words):
    with pytest.raises(botcade.InputError, match=words):
        keyboard(Actions.choice("left", "stay"), **options)


def painted(draw, places, **scene):
    surface = pygame.Surface((200, 100), depth=32)
    Painter(draw, surface.size, None, 200).paint(surface, Scene(np.array(places), 0, **scene))
    return pixels_of(surface)


def draw_car(surface, x):
    pygame.font.init()
    surface.fill(ROAD)
    surface.fill(CAR, (x, 50, 10, 10))
    surface.blit(pygame.font.Font(None, 30).render(str(x), True, "white"), (0, 0))


@pytest.mark.parametrize("places", [[10, 50], [10, 50, 90, 130], [10, 50, 50, 50, 50]])
def test_every_player_is_drawn_and_only_the_leaders_score(places):
    picture = painted(draw_car, places)
    assert tuple(picture[55, 15]) == CAR and tuple(picture[55, 30]) == ROAD
    assert all(picture[55, x + 5, 0] > 180 for x in places)
    assert np.allclose(picture[:40], painted(draw_car, places[:1])[:40], atol=16)


def test_those_that_have_ended_come_back_only_for_the_last_picture():
    assert tuple(painted(draw_car, [10, 50], ended=np.array([False, True]))[55, 55]) == ROAD
    assert tuple(painted(draw_car, [10, 50], ended=np.array([True, True]))[55, 55]) != ROAD


def test_episodes_with_no_scene_in_common_go_in_a_grid():
    picture = painted(lambda surface, shade: surface.fill((shade, 0, 0)), [50, 100, 150, 200])
    assert picture[25::50, 50::100, 0].ravel() == pytest.approx([50, 100, 150, 200], abs=3)


def test_a_population_its_network_and_its_report(cli, screen, tmp_path):
    (tmp_path / "lanes.py").write_text(LANES)
    screen += [[]] * 3
    assert cli("train", "lanes.py", "--generations", 3, "--out", "run", "--watch").status == 0
    report = (tmp_path / "run/report.html").read_text()
    assert all(word in report for word in ("Validation", "<th>eastward<", "<th>random<"))

    def recorded(*words):
        assert cli("watch", "lanes.py", "--record", "a.png", "--seconds", 0.5, *words).status == 0
        return np.array(Image.open(tmp_path / "a.png"))

    alone = recorded("--bot", "run")
    assert (alone[..., 0] > 150).sum() == 16
    for bot in ("random", "run", "run/best.json"):
        assert (recorded("--bot", bot, "--count", 12)[..., 0] > 150).sum() > 16, bot
    beside = recorded("--bot", "run", "--network")
    assert beside.shape[1] > 200 and (beside[:100, :200] == alone).all()


def test_a_person_clicks_legal_moves_from_each_seat_in_turn(cli, screen, tmp_path):
    for turn in range(400):  # Full columns get clicked too.
        screen += [click(40 + 80 * (turn // 8 % 7), 300), []]
    games = cli("play", CONNECT_FOUR, "--against", "careful", "--save", "me.json", "--json").results
    for seat, game in enumerate(games[:2]):
        replay = botcade.load_replay(game["replay"], CONNECT_FOUR)
        *_, end = replay.play(botcade.make_game(CONNECT_FOUR))
        assert end.over and end.episodes.returns[0, seat] == game["metrics"]["reward"]
        assert game["metrics"]["lost"] == (game["metrics"]["reward"] < 0)
    assert botcade.load_replay("me.json", CONNECT_FOUR).actions[0][0] == 0
    assert len(games) >= 2


def test_a_game_by_turns_waits_for_the_person(cli, screen):
    screen += [[]] * 100
    done = cli("play", CONNECT_FOUR, "--against", "careful", "--json")
    assert (done.err, done.results) == ("", [])


def test_one_player_has_no_opponent(cli):
    assert cli("watch", "flappy", "--against", "random", "--record", "a.gif").refused("one player")
    assert cli("play", "flappy", "--against", "random").refused("one player")


def test_examples_are_written_out_but_never_over_a_users_file(cli, tmp_path):
    listed = {it["name"]: it for it in cli("examples", "--json").results}
    assert "pong" in listed and all(it["summary"] for it in listed.values())
    for name, example in listed.items():
        assert len(botcade.write_example(name, name).files) == len(example["files"])
    assert cli("examples", "pong").status == cli("examples", "pong").status == 0
    (tmp_path / "pong.py").write_text("mine")
    assert cli("examples", "pong").refused("pong.py", "another folder")
    assert (tmp_path / "pong.py").read_text() == "mine"
    assert cli("examples", "pnog").refused("'pong'")


def test_a_report_on_a_long_run_of_a_noisy_picture_stays_small(tmp_path, monkeypatch):
    noise = "    pygame.surfarray.blit_array(surface, np.random.randint(1 << 24, size=SIZE))\n"
    (tmp_path / "lanes.py").write_text(f"import numpy as np\n{LANES}{noise}")
    monkeypatch.setattr(training_report, "LARGEST_PAGE", 800_000)
    run = botcade.train(tmp_path / "lanes.py", generations=1, out=tmp_path / "run", report=False)
    recipe = Checkpoint.load_with_arrays(tmp_path / "run/checkpoint.npz")[0].recipe
    scores = np.random.default_rng(0).random(5000).tolist()
    rows = [replace(run.history[0], mean=it, validation_reward=it, species={1: 9}) for it in scores]
    game, bot = botcade.make_game(tmp_path / "lanes.py"), botcade.load_bot(run.bot)
    played = botcade.evaluate(tmp_path / "lanes.py", bot)
    page = training_report.training_report(game, bot, recipe, rows, played, "")
    assert len(page) < 800_000 and "Validation" in page and "Species" not in page
