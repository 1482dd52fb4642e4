"""Verdicts against a slow search of every state, and what `check` reports."""

import functools
from collections import defaultdict

import numba
import numpy as np
import pytest

import botcade
from botcade.games.flappy import geometry, rules
from botcade.games.flappy.plan import look_ahead
from botcade.games.flappy.proof import Prover
from botcade.games.flappy.solver import Budget


def winnable_by_search(game):
    """List every position that can arise, then spread defeat backwards from the deaths."""
    table, settings = game.rules, game.settings
    numbers = table.numbers[0]
    choices = range(numbers["top_choices"] * len(table.hits))
    spacings, moves = table.spacings.tolist(), table.moves.tolist()
    left, once = int(numbers["hits_left"]), int(numbers["opening_pipes"])
    next_phase = functools.cache(lambda *bird: int(rules.next_phase(table, *bird)))

    @functools.cache
    def hit(y, x, choice):
        shape, top = rules.obstacle(table, choice)
        return rules.fate_at(table, y, x, top, shape) != rules.FLYING

    @functools.cache
    def courses(obs, x, turn):
        """The ways to fill the screen: its pipes, then the x and turn of the first unseen."""
        if x > settings.width:
            return [(obs, x, turn)]
        following = turn + 1 if turn + 1 < len(spacings) else once
        return [
            course
            for choice in choices
            for course in courses((*obs, (x, choice)), x + spacings[turn], following)
        ]

    @functools.cache
    def scrolled(obs, x, turn):
        moved = [(at - settings.pipe_speed, choice) for at, choice in obs]
        return courses(tuple(p for p in moved if p[0] >= left), x - settings.pipe_speed, turn)

    def outcomes(position, tap):
        y, phase, waited, course = position
        landings = [(False, 0)]
        if tap or waited:
            landings = [(True, 0)] + [(False, waited + 1)] * (waited < settings.lateness)
        for lands, waiting in landings:
            new_phase = next_phase(phase, y, lands)
            new_y = y + moves[new_phase]
            for after in scrolled(*course):
                dead = hit(new_y, *(after[0][0] if after[0] else (9999, 0)))
                yield None if dead else (new_y, new_phase, waiting, after)

    bird = int(numbers["start_y"]), int(numbers["start_phase"]), 0
    starts = [(*bird, course) for course in courses((), settings.first_pipe_x, 0)]
    causes, unvisited, known = defaultdict(list), list(starts), {None, *starts}
    while unvisited:
        position = unvisited.pop()
        for tap in (False, True):
            for outcome in outcomes(position, tap):
                causes[outcome].append((position, tap))
                if outcome not in known:
                    known.add(outcome)
                    unvisited.append(outcome)
    lost, fatal = [None], set()
    for outcome in lost:
        for position, tap in causes[outcome]:
            if (position, tap) not in fatal:
                fatal.add((position, tap))
                if (position, not tap) in fatal:
                    lost.append(position)
    return set(lost).isdisjoint(starts)


def won(game):
    return {"winnable": True, "unwinnable": False}[game.check(None, 0).verdict]


@pytest.mark.parametrize("seed", range(1, 26))
def test_verdicts_equal_exhaustive_search_on_both_sides_of_the_smallest_gap(small_game, seed):
    game = small_game(seed)
    gap = game.check(None, 0).smallest_gap
    if gap is None:
        assert not winnable_by_search(game) and not won(game)
        return
    for width, expected in ((gap, True), (gap - 1, False)):
        if width:
            narrowed = game.with_settings(gap=width)
            assert winnable_by_search(narrowed) == won(narrowed) == expected


def test_the_shortcuts_agree_with_solving_for_every_obstacle(small_game):
    verdicts = []
    for seed in range(1, 60):
        changes = {"gap_step": 1, "gap_max_y": 18, "gap": 16 + seed % 9, "ground": 50}
        game = small_game(seed, bird_x=44, **changes)
        prover, late = Prover(game.rules, Budget(10**10)), game.settings.lateness
        verdicts.append(prover.winnable(late))
        assert verdicts[-1] == any(solver.wins() for solver in prover._against_all(late))
    assert 10 < sum(verdicts) < 50


def test_seeing_more_of_the_course_can_win_it():
    narrow, wide = (botcade.check("flappy", rules="gymnasium", width=w) for w in (145, 288))
    assert (narrow.obstacles_in_sight, wide.obstacles_in_sight) == (1, 2)
    assert narrow.smallest_gap > wide.smallest_gap


@pytest.mark.parametrize(
    ("preset", "gap", "slack", "milliseconds"),
    [("tutorial", 136, 5, 83.3), ("classic", 69, 4, 66.7), ("gymnasium", 69, 2, 66.7)],
)
def test_the_presets(cli, preset, gap, slack, milliseconds):
    done = cli("check", "flappy", "--rules", preset, "--json")
    (found,) = done.results
    assert (done.status, found["verdict"], found["smallest_gap"]) == (0, "winnable", gap)
    assert (found["timing_slack_frames"], found["timing_slack_ms"]) == (slack, milliseconds)
    assert cli("check", "flappy", "--rules", preset, "--set", f"gap={gap - 1}").status == 1


def test_a_slack_that_the_budget_cannot_settle_is_a_lower_bound():
    verdict = botcade.check("flappy", rules="classic", nodes=4_000_000)
    assert verdict.timing_slack_frames < 4 and not verdict.timing_slack_exact
    assert "at least" in verdict.summary
    assert botcade.check("flappy", rules="classic").timing_slack_exact


def test_a_limit_on_the_tap_rate():
    assert botcade.check("flappy", rules="classic", max_tap_rate=7.5).verdict == "winnable"
    assert botcade.check("flappy", rules="classic", max_tap_rate=2).verdict == "unwinnable"


@pytest.mark.parametrize(
    ("settings", "verdict"),
    [
        ({"gap": 20}, "unwinnable"),
        ({"rules": "gymnasium", "gravity": 0}, "unwinnable"),
        ({"rules": "classic", "gravity": 0}, "unwinnable"),
        ({"rules": "classic", "gravity": 0, "gap_min_y": 300, "gap_max_y": 320}, "winnable"),
        ({"tap_speed": 5}, "unwinnable"),
        ({"bird_x": 440}, "unknown"),
        ({"nodes": 1000}, "unknown"),
    ],
)
def test_odd_rules(settings, verdict):
    assert botcade.check("flappy", **settings).complete().verdict == verdict


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("gravity = 0", "never settles"),
        ("[[obstacles]]\nupper = [[[0, 0], [50, -50], [0, -50], [50, 0]]]", "cross itself"),
        ("[[obstacles]]\nlower = [[[0, 0], [9, 9], [5, 5]]]", "enclose an area"),
        ("[[obstacles]]\nlower = [[[0, 0], [500, 9], [5, 50]]]", "pipe_width"),
        ("[[obstacles]]\nlower = [[[0, 0], [0.2, 0], [0, 0.2]]]", "covers no pixel"),
        ("[[obstacles]]\nlower = [[0, 0], [9, 0], [5, 5]]", "obstacles.0.lower"),
    ],
)
def test_nonsense_is_refused(cli, tmp_path, text, words):
    (tmp_path / "rules.toml").write_text(text)
    assert cli("check", "flappy", "--rules", "rules.toml").refused(words)


@pytest.mark.parametrize("preset", ["classic", "gymnasium"])
def test_the_regions_agree_with_the_solver(preset):
    """A tap is safe just where it is neither blue nor red, beyond one frame's fall of any edge."""
    game = botcade.make_game("flappy", rules=preset, **{"gymnasium": {"gap": 85}}.get(preset, {}))
    plan, numbers = game.shield.plan, game.rules.numbers[0]
    size, count = plan.board.sizes[0], len(plan.options)
    index = len(plan.stages) - 1
    stage = plan.stages[index]
    x = stage["column"] + numbers["hits_left"]
    heights = (size["origin"] + size["unit"] * np.arange(64 * size["words"])) / 2
    margin, obs = int(game.settings.max_fall), set()
    for first, second in ((0, count - 1), (count - 1, 0), (count // 2, count // 3)):
        work, landings = np.zeros((2, size["room"] + stage["frames"] * size["words"]), np.uint64)
        _look_ahead(plan, index, first * count + second, work, landings)
        bits = np.unpackbits(landings.view(np.uint8), bitorder="little")
        safe = bits[: stage["frames"] * len(heights)].reshape(stage["frames"], -1).astype(bool)
        apart = rules.spacing_after(game.rules, stage["pipe"])
        course = [
            geometry.Placed(x + offset, rules.obstacle(game.rules, choice)[1], 0)
            for offset, choice in ((0, first), (apart, second))
        ]
        regions = geometry.regions(
            game.settings, game.rules.numbers[0], game.rules.moves, course, 200
        )
        colours = np.stack([regions.colours(heights + by) for by in range(-margin, margin + 1)])
        may_tap = np.isin(colours, (geometry.FREE, geometry.GREEN, geometry.YELLOW))
        may_tap = may_tap[:, : stage["frames"]]
        clear = (may_tap == may_tap[margin]).all(axis=0) & (heights > 0)
        assert (safe == may_tap[margin])[clear].all()
        assert safe[clear].any() and not safe[clear].all()
        obs |= set(np.unique(colours))
    assert preset != "classic" or obs == set(range(7))


@numba.njit
def _look_ahead(plan, stage, known, work, landings):
    look_ahead(plan, stage, 0, known, 0, work, landings, False)


@pytest.mark.parametrize("sweep", [["gap=60:100:3"], ["gap=60:100:2", "gravity=0.9:1.1:2"], []])
@pytest.mark.parametrize("suffix", ["html", "png"])
def test_reports(tmp_path, sweep, suffix):
    report = tmp_path / f"report.{suffix}"
    found = botcade.check("flappy", rules="gymnasium", sweep=sweep, report=report)
    assert (b"PNG" if suffix == "png" else b"winnable") in report.read_bytes()
    if sweep:
        assert (found[0].verdict, found[-1].verdict) == ("unwinnable", "winnable")
        assert found[0].timing_slack_frames is None
