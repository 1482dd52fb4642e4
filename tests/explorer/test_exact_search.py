"""`check` on game files with few enough states, beside a slow and obvious search."""

import functools
import itertools

import numpy as np
import pytest

import botcade
from botcade.core.errors import InputError
from botcade.search.explorer.graph import Graph
from botcade.search.explorer.walk import Walk, storage_for

from support import ROOT, outside_data

SOKOBAN = ROOT / "src/botcade/examples/sokoban/sokoban.py"
WIN, LOSS, ILLEGAL = -1, -2, -3
# Any small game is a table of where each move leads from each place, so one compile serves all.
TABLE_GAME = """
import numpy as np

ACTIONS = ["a", "b", "c"]
STATE = {"place": int, "won": int, "moves": int}
SETTINGS = {"limit": 1000}
METRICS = ["won", "moves"]

def read_level(path):
    return np.loadtxt(path, int, ndmin=2)

def reset(rules, state, rng):
    state.place, state.won, state.moves = 0, 0, 0

def observe(rules, state):
    return (state.place,)

def legal(rules, state, action):
    return rules.level[max(state.place, 0), action] != -3

def step(rules, state, action, rng):
    state.moves += 1
    state.place = int(rules.level[state.place, action])
    state.won = int(state.place == -1)
    return 0.0, state.place < 0 or state.moves >= rules.limit

def succeeded(metrics):
    return metrics["won"] == 1
"""
# With no STATE these run as plain Python, which costs no compiling.
WALK = """
ACTIONS = ["left", "stay", "right"]
METRICS = ["x", "t"]
MAX_STEPS = 30

def reset(rules, state, rng):
    state.x = state.t = 0

def observe(rules, state):
    return (state.x,)

def step(rules, state, action, rng):
    state.t += 1
    state.x = max(-2, state.x + action - 1)
    return {reward}, {ending}

def succeeded(metrics):
    return {goal}
"""


@pytest.fixture(scope="module", params=["compiled", "plain"])
def table_game(request, tmp_path_factory):
    lines = TABLE_GAME.splitlines()
    path = tmp_path_factory.getbasetemp() / f"table_{request.param}.py"
    kept = [it for it in lines if request.param == "compiled" or not it.startswith("STATE")]
    path.write_text("\n".join(kept))
    return path


def random_table(seed, folder):
    random = np.random.default_rng(seed)
    size = random.integers(1, 60)
    table = (np.arange(size)[:, None] + random.integers(-3, 5, (size, 3))).clip(0, size - 1)
    table[random.random((size, 3)) < random.choice([0, 0.1])] = LOSS
    table[random.random(size) < 0.2, 2] = ILLEGAL
    table[random.integers(size, size=random.integers(3)), 1] = WIN
    np.savetxt(folder / f"{seed}.txt", table, "%d")
    return table, folder / f"{seed}.txt"


def distances(table, start=0):
    found = {start: 0}
    for place in (queue := [start]):
        for to in table[place].tolist() if place >= 0 else ():
            if to not in found and to != ILLEGAL:
                found[to] = found[place] + 1
                queue.append(to)
    return found


def walk_game(folder, goal, ending="False", reward="0.0"):
    (folder / "walk.py").write_text(WALK.format(goal=goal, ending=ending, reward=reward))
    return folder / "walk.py"


def test_verdicts_and_route_lengths_equal_a_slow_search(table_game, tmp_path):
    verdicts = set()
    for seed, limit in zip(range(90), itertools.cycle([1000, 1000, 6])):
        table, level = random_table(seed, tmp_path)
        expected, verdict = distances(table), botcade.check(table_game, level, limit=limit)
        fewest = expected[WIN] if expected.get(WIN, np.inf) <= limit else None
        assert verdict.verdict == ("winnable" if fewest else "unwinnable"), seed
        assert verdict.steps == fewest and verdict.exact and verdict.exhausted == (not fewest)
        if fewest:
            moves = np.ravel(verdict.replay.actions)
            assert functools.reduce(lambda at, move: table[at, move], moves, 0) == WIN
        else:  # The count of moves makes no two states differ.
            assert verdict.states == sum(at >= 0 and it < limit for at, it in expected.items())
        verdicts.add((verdict.verdict, limit))
    assert len(verdicts) == 4


def test_traps_equal_a_slow_search(table_game, tmp_path):
    counts = []
    for seed in range(60):
        table, level = random_table(seed, tmp_path)
        space = botcade.make_game(table_game, level=level).state_space()
        storage = storage_for(space)
        walk = Walk(space, storage, storage.exact(), space.start(0), keeps_edges=True)
        while len(walk.layer):
            list(walk.advance(1000))
        trapped = {
            functools.reduce(lambda at, move: table[at, move], walk.visited.moves_to(node), 0)
            for node in np.flatnonzero(Graph(np.concatenate(walk.edges)).trapped())
        }
        assert trapped == {at for at in distances(table) if min(distances(table, at)) >= 0}
        counts.append(len(trapped))
    assert 10 < np.count_nonzero(counts) < 50


@pytest.mark.parametrize(
    ("goal", "ending", "reward", "steps"),
    [
        ("metrics['x'] > -2", "state.x == -2", "0.0", 30),  # survive until MAX_STEPS
        ("metrics['x'] > -2", "state.x == -2 or state.t >= 12", "0.0", 12),  # or the game's clock
        ("metrics['x'] == 30", "state.x == 30", "0.0", 30),  # on the very last step
        ("metrics['x'] == 31", "state.x == 31", "0.0", None),
        ("metrics['x'] == 1", "state.x == 1 and state.t % 7 == 0", "0.0", 7),  # the clock is a rule
        ("metrics['t'] == 9", "state.x == 2", "0.0", 9),
        ("metrics['length'] == 9", "state.x == 2", "0.0", 9),
        ("metrics['reward'] >= 4", "state.x == 2", "1.0 * (action == 0)", 8),
    ],
)
def test_a_counter_is_left_out_only_where_it_cannot_matter(tmp_path, goal, ending, reward, steps):
    verdict = botcade.check(walk_game(tmp_path, goal, ending, reward))
    assert verdict.verdict == ("winnable" if steps else "unwinnable") and verdict.steps == steps
    assert steps or "in the 30 steps of an episode" in verdict.reason


def test_past_the_budget_nothing_is_claimed():
    verdict = botcade.check(SOKOBAN, SOKOBAN.parent / "levels/3-cellar.txt", nodes=50)
    assert verdict.verdict == "unknown" and verdict.states <= 50
    assert not (verdict.exact or verdict.exhausted) and "--nodes" in verdict.reason


def test_a_sweep_checks_each_setting(table_game, tmp_path):
    (tmp_path / "line.txt").write_text("1 1 1\n2 2 2\n-1 -1 -1\n")
    verdicts = botcade.check(table_game, tmp_path / "line.txt", sweep={"limit": (1, 4)})
    assert [(it.swept["limit"], it.steps) for it in verdicts] == [
        (1, None), (2, None), (3, 3), (4, 3),
    ]  # fmt: skip


def test_a_game_with_no_goal_or_a_hidden_state_is_refused(tmp_path):
    path = walk_game(tmp_path, "metrics['x'] == 25", "state.x == 25 and next(CALLS) == 0")
    text = path.read_text()
    path.write_text("import itertools\nCALLS = itertools.count()\n" + text)
    with pytest.raises(InputError, match="does not win when it is played again"):
        botcade.check(path)
    (tmp_path / "aimless.py").write_text(text[: text.index("def succeeded")])
    with pytest.raises(InputError, match=r"succeeded\(metrics\)"):
        botcade.check(tmp_path / "aimless.py")


def test_the_sokoban_example_on_the_command_line(cli, tmp_path):
    done = cli("check", SOKOBAN, "--json", "--replays", "solved")
    assert [it["verdict"] for it in done.results] == ["winnable"] * 3 and done.status == 0
    replay = botcade.load_replay("solved/2-corner.route.json", SOKOBAN)
    assert len(replay.actions) == done.results[1]["steps"]
    (tmp_path / "stuck.txt").write_text("#####\n#$@.#\n#####\n")
    stuck = cli("check", SOKOBAN, "stuck.txt")
    assert stuck.status == 1 and "unwinnable. No win among all the 2 states" in stuck.out


def test_published_sokoban_levels_get_their_shortest_lengths(tmp_path):
    folder = outside_data("sokoban")
    shortest = np.loadtxt(folder / "shortest.tsv", int, skiprows=1)[:8, 1]
    for text, moves in zip((folder / "boxoban.txt").read_text().split("\n\n"), shortest):  # noqa: B905
        (tmp_path / "level.txt").write_text(text)
        assert botcade.check(SOKOBAN, tmp_path / "level.txt").steps == moves
