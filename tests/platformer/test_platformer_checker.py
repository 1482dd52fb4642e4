"""The search, the proof, and what `check` says of a level."""

import csv
import pickle

import numpy as np
import pygame
import pytest

import botcade
from botcade.core.bot import random_bot
from botcade.games.platformer import reach, search
from botcade.games.platformer.generator import generate
from botcade.games.platformer.rules.state import RIGHT, WON, players, worlds
from botcade.show.level_chart import RULER
from botcade.show.view import Controls

from support import ROOT, outside_data, run_python

pytestmark = pytest.mark.filterwarnings("ignore:.*the start has no floor")


def course(wall=0, pit=0, **extras):
    """Flat ground with a wall or a pit at column 30; `extras` put characters at (column, row)."""
    grid = np.full((16, 70), "-")
    grid[14:] = "X"
    grid[14 - wall : 14, 30] = "#"
    grid[14:, 30 : 30 + pit] = "-"
    for character, (column, row) in extras.items():
        grid[row, column] = {"hidden": "2", "power": "?"}.get(character, character)
    return grid


def wins_when_replayed(verdict):
    *_, batch = verdict.replay.play(verdict.game)
    return batch.metrics()["won"][0] and batch.tick == verdict.ticks == len(verdict.actions)


@pytest.mark.parametrize("mode", [0, 2])
@pytest.mark.parametrize(
    ("level", "cause"),
    [
        (course(wall=5), "wall"),
        (course(wall=14), "wall"),
        (course(pit=12), "pit"),
        (course(pit=25, g=(20, 13), k=(60, 13), power=(10, 10)), "pit"),
        (course(wall=5, g=(20, 13), y=(25, 13), B=(60, 9)), "wall"),
        (course(wall=7, k=(20, 13), power=(10, 10)), "wall"),
    ],
)
def test_plain_walls_and_pits_are_proved_impassable(level, cause, mode):
    verdict = botcade.check("platformer", level, mode=mode)
    assert (verdict.verdict, verdict.blocked_by, verdict.blocked_column) == (
        "unwinnable",
        cause,
        30,
    )


@pytest.mark.parametrize(
    "level",
    [
        course(wall=4),
        course(pit=10),
        course(pit=11),
        course(wall=7, hidden=(28, 10)),
        course(wall=10, hidden=(27, 10), **{"1": (29, 6)}),
        course(wall=5, k=(27, 13)),
        course(wall=6, K=(27, 13)),
        course(pit=14, B=(25, 13)),
    ],
)
def test_what_can_just_be_passed_is_won(level):
    verdict = botcade.check("platformer", level)
    assert verdict.verdict == "winnable" and wins_when_replayed(verdict)


def test_bricks_stop_only_those_who_cannot_break_them():
    rows = [
        "------------",
        "SSSSS#------",
        "-----#------",
        "-----#------",
        "M----#-----F",
        "X" * 12,
    ]
    rows.insert(0, "-" * 12)
    assert botcade.check("platformer", rows).verdict == "unwinnable"
    assert botcade.check("platformer", rows, mode=1).verdict == "winnable"


@pytest.mark.parametrize("wall_slip", [False, True])
@pytest.mark.parametrize("column", [16, 17, 32])
def test_a_wall_is_proved_impassable_unless_the_player_can_slip_into_it(column, wall_slip):
    slips, level = wall_slip and column != 17, np.roll(course(wall=9), column - 30, 1)
    verdict = botcade.check("platformer", level, wall_slip=wall_slip, nodes=50_000)
    assert verdict.verdict == ("unknown" if slips else "unwinnable")
    state = verdict.game.first_state()
    players(state)["x"] = np.nextafter(np.float32(16 * column - 4), np.float32(0))
    search.follow(verdict.game.rules, state, np.full(30, RIGHT, np.uint8))
    assert (players(state)["x"] > 16 * column) == slips
    assert worlds(state)["diverged"] == (column != 17)


def test_random_play_wins_no_unwinnable_level():
    level = np.full((14, 134), "-")
    level[-1], level[4:, 128], level[-2, 126] = "X", "#", "M"
    assert botcade.check("platformer", level).verdict == "unwinnable"
    solid, slippery = (
        botcade.evaluate(
            "platformer", "random", level=level, episodes=30_000, max_steps=400, wall_slip=it
        ).metrics["won"]
        for it in (False, True)
    )
    assert solid == 0 < slippery


def test_routes_win_with_the_frameworks_slip_too():
    for verdict in botcade.check("platformer", levels=[generate(n, "hard") for n in range(30)]):
        slippery = verdict.game.with_settings(wall_slip=True)
        *_, end = verdict.replay.play(slippery)
        assert end.metrics()["won"][0]


def test_a_replay_from_before_the_setting_keeps_the_slip():
    replay = botcade.load_replay(ROOT / "tests/saved/1/platformer-replay.json")
    assert replay._game.settings.wall_slip


def test_shared_levels_known_to_be_winnable_are_won_and_never_refuted():
    folder = outside_data("platformer-levels")
    with (folder / "peers.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    known = [folder / row["level"] for row in rows if row["known_winnable"] == "yes"]
    assert len(known) == 83
    for verdict in botcade.check("platformer", known, seconds=30):
        assert verdict.verdict == "winnable", verdict.level
        assert reach.blocked(verdict.game.rules) is None, verdict.level


def test_a_small_budget_gives_unknown_and_how_far_it_got():
    verdict = botcade.check("platformer", "gauntlet", nodes=100)
    assert (verdict.verdict, verdict.nodes) == ("unknown", 100)
    assert 5 < verdict.furthest_column < 100


def test_the_clock_counts_only_when_given():
    long = ["M" + "-" * 999, "X" * 1000]
    assert botcade.check("platformer", long).ticks > 1400
    assert botcade.check("platformer", long, seconds=30).blocked_by == "clock"
    assert botcade.check("platformer", long, seconds=45).verdict == "winnable"


@pytest.mark.parametrize(("start", "flag", "side"), [(-2, 1, "below"), (0, -2, "above")])
def test_passing_the_flags_column_far_from_the_flag_is_not_called_a_win(start, flag, side):
    tower = np.full((30, 12), "-")
    tower[start + 1], tower[flag + 1, 5:] = "X", "X"
    tower[start, 1], tower[flag, 8] = "M", "F"
    verdict = botcade.check("platformer", tower)
    assert verdict.verdict == "unknown" and side in verdict.reason


def test_a_win_in_mid_air_says_so():
    verdict = botcade.check("platformer", ["-" * 14] * 4 + ["M----------F--", "XXXXXXX-------"])
    assert verdict.over_pit and "mid-air" in verdict.reason
    assert not botcade.check("platformer", course()).over_pit


def test_an_enclosed_default_start_is_named():
    verdict = botcade.check("platformer", ["--------", "XX------", "-X------", "XXXXXXXX"])
    assert (verdict.verdict, verdict.blocked_by) == ("unwinnable", "start")


def test_flat_ground_needs_no_jump_and_forgives_everything():
    verdict = botcade.check("platformer", course())
    assert (verdict.jumps, verdict.forgiveness, verdict.deaths) == (0, 1.0, [])


def test_the_sloppy_player_dies_at_the_hard_jump():
    easy, hard = (botcade.check("platformer", course(pit=pit), trials=100) for pit in (2, 10))
    assert 0 < hard.forgiveness < easy.forgiveness and easy.forgiveness > 0.85
    assert all(30 <= it["column"] <= 44 and it["cause"] == "pit" for it in hard.deaths)
    low, high = hard.forgiveness_interval
    assert low < hard.forgiveness < high < low + 0.2
    assert len(hard.deaths) == round(100 * (1 - hard.forgiveness))


def test_the_routes_coins_and_kills_are_counted():
    verdict = botcade.check("platformer", ["#" * 12, "M--oo-o----F", "X" * 12])
    assert (verdict.coins, verdict.kills) == (3, 0) and "3 coins and 0 kills" in verdict.reason


@pytest.mark.parametrize(("pit", "cause", "column"), [(2, "wall", 32), (14, "pit", 30)])
def test_of_a_pit_and_a_wall_the_one_that_stops_the_player_is_named(pit, cause, column):
    level = course(pit=pit)
    level[3:14, 30 + pit] = "#"
    verdict = botcade.check("platformer", level)
    assert (verdict.blocked_by, verdict.blocked_column) == (cause, column)


def test_the_furthest_column_is_how_far_the_clock_lets_the_player_run():
    assert botcade.check("platformer", course()[:, :39], seconds=2).verdict == "winnable"
    verdict = botcade.check("platformer", course()[:, :44], seconds=2)
    assert verdict.blocked_by == "clock" and 38 <= verdict.furthest_column <= 41
    state = verdict.game.first_state()
    buttons = np.packbits(verdict.furthest_actions, axis=1, bitorder="little")[:, 0]
    search.follow(verdict.game.rules, state, buttons)
    assert players(state)["x"] // 16 == verdict.furthest_column


def test_a_route_is_found_from_the_middle_of_an_episode():
    game = botcade.make_game("platformer", level="orchard")
    state = game.first_state()
    search.follow(game.rules, state, game.find_route().buttons[:50])
    before = state.copy()
    route = game.find_route(state)
    assert route.arrives and (state == before).all() and route.actions.shape[1] == 5
    search.follow(game.rules, state, route.buttons)
    assert worlds(state)["status"] == WON
    with pytest.raises(botcade.InputError, match="state"):
        game.find_route(np.zeros_like(state))


def test_the_search_bot_wins_even_when_the_route_outlasts_its_memory():
    result = botcade.evaluate("platformer", "search", episodes=2, columns=2000, difficulty="hard")
    assert result.metrics["won"] == 1 and result.metrics["ticks"] > 2048


def test_a_verdict_survives_pickling_with_its_details_still_to_come():
    verdict = botcade.check("platformer", "meadow")
    copy = pickle.loads(pickle.dumps(verdict))
    assert copy.to_json() == verdict.to_json() and wins_when_replayed(copy)


def test_reports_draw_each_level_whole_and_keep_names_as_text(tmp_path):
    (tmp_path / "<b>.txt").write_text("\n".join(map("".join, course(wall=9))))
    (tmp_path / "ragged.txt").write_text("--\n---\nXXX")
    botcade.check("platformer", levels=[tmp_path, "meadow"], report=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert page.count("data:image/png") == 2 and "&lt;b&gt;.txt" in page and "<b>.txt" not in page
    assert "wall at column 30" in page and "line 1, column 3" in page

    botcade.check("platformer", tmp_path / "<b>.txt", report=tmp_path / "level.png")
    picture = pygame.image.load(tmp_path / "level.png")
    assert picture.width == RULER[0] + 70 * 16
    near, wall, far = (picture.get_at((RULER[0] + x, 250)) for x in (100, 30 * 16 - 2, 900))
    assert wall.r > 200 and wall.g < 80 and far.b < 0.8 * near.b


def test_a_long_report_draws_the_failures_first_and_lists_the_rest(tmp_path):
    wide = [row + row[-1] * 5000 for row in map("".join, course())]
    levels = [wide] * 6 + [course(wall=9)]
    botcade.check("platformer", levels=levels, trials=0, report=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert page.count("data:image/png") == 5 and "Level 7: unwinnable" in page
    assert "Not drawn: winnable" in page and "6. Level 6" in page


def test_keys_become_buttons():
    view = botcade.make_game("platformer").view()
    controls = Controls(held={pygame.K_RIGHT, pygame.K_LSHIFT}, pressed={pygame.K_SPACE})
    assert view.control(controls) == [0, 1, 0, 1, 1]


def test_features_measure_the_way_ahead():
    level = course(wall=3, g=(27, 13), M=(24, 13))
    level[14:, 25:27] = "-"
    game = botcade.make_game("platformer", level=level)
    batch = game.start(random_bot(game.actions), [0])
    obs = dict(zip(game.observations["features"].features, batch.observe()[0, 0], strict=True))
    assert (obs["wall_distance"], obs["wall_height"]) == (5.5 / 8, 3 / 6)
    assert (obs["pit_distance"], obs["pit_width"]) == (0.5 / 8, 2 / 8)
    assert (obs["enemy_1_dx"], obs["enemy_2_dx"]) == ((48 - 1.75) / 128, 1)
    grid = dict(zip(game.observations["grid"].features, batch.observe("grid")[0, 0], strict=True))
    assert (len(grid), grid["tile_6_-2"], grid["tile_1_1"], grid["pit_1"]) == (142, 1, 0, 1)
    assert (grid["tile_2_0"], grid["tile_3_0"]) == (-1.75 / 16, 1.75 / 16 - 1)


def test_the_example_breeds_a_winnable_level(tmp_path):
    done = run_python(ROOT / "examples" / "level_generator.py", 2, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert botcade.check("platformer", tmp_path / "bred.txt").verdict == "winnable"
