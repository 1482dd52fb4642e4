"""Each ability wins a level that cannot be won without it, and the numbers mean what they say."""

import numpy as np
import pytest

import botcade
from botcade.core.bot import PUPPET
from botcade.games.tilemap.rules import BUTTONS, bodies

WALL = "...E ...# ...# ...# ...# .P.# ####"  # five tiles high
GAP = "............ ............ ............ .P........E. ###......###"  # six tiles wide
NEEDS = {
    "air_jumps": ("...E ...# ...# ...# .P.# ####", {"air_jumps": 1}),
    "air_jump_speed": (".... ...E ...# ...# ...# ...# ...# .P.# ####", {"air_jump_speed": 400}),
    "coyote_time": ("........... " * 3 + ".P.......E. ###.....###", {"coyote_time": 0.15}),
    "dash": (GAP, {"dash_speed": 400}),
    "wall_jump": (".... " + WALL, {"wall_jump": True}),
    "climbing": ("...E ..H# ..H# ..H# ..H# .PH# ####", {"climb_speed": 60}),
    "spring": (".... ...E ...# ...# ...# ...# P.s# ####", {"spring_speed": 450}),
    "drop_through": (".P.. ==== ...E ####", {"drop_through": True}),
    "jump_cut": ("^^^^^^^^ ........ ........ .P....E. ###..###", {"jump_cut": 0.3}),
    "air_control": ("#E.# ##.# ##P# ####", {"air_control": 1}),
    "max_fall": (GAP, {"max_fall": 40}),
    "fall_gravity": (GAP, {"fall_gravity": 100}),
    "keep_keys": ("######## PkD..D.E ########", {"keep_keys": True}),
}
OTHERWISE = {"air_jump_speed": {"air_jumps": 1}, "air_control": {"air_control": 0}}


@pytest.mark.parametrize("ability", NEEDS)
def test_a_level_is_won_with_an_ability_and_not_without(check, ability):
    (level, settings), usual = NEEDS[ability], OTHERWISE.get(ability, {})
    verdict = check(level, **usual | settings)
    assert verdict.verdict == "winnable"
    *_, end = verdict.replay.play(verdict.game)
    assert end.metrics()["won"]
    assert check(level, nodes=100_000, **usual).verdict != "winnable"


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        ("###### PkD..E ######", "winnable"),
        ("###### P.Dk.E ######", "unwinnable"),
        ("###### PrR..E ######", "winnable"),
        ("###### PkR..E ######", "unwinnable"),  # a key of another kind
        ("###### PkDrRE ######", "winnable"),
        ("###### PrDkRE ######", "unwinnable"),
        ("E..... ##..## ...... ==..== ....P. ######", "winnable"),  # up and to the left
        ("...E ==== .... ==== .P.. ####", "winnable"),  # through platforms from below
        ("...E #### .... ==== .P.. ####", "unwinnable"),
        ("..E.. ..... ..... ..... ..... P.... #####", "unwinnable"),  # The exit must be touched.
    ],
)
def test_the_roles(check, level, expected):
    assert check(level).verdict == expected


def path_of(legend, presses, **settings):
    rows = ["." * 40] * 12 + ["P" + "." * 38 + "E", "#" * 40]
    batch = botcade.make_game("tilemap", level=rows, legend=legend, **settings).start(PUPPET, [0])
    places = []
    for pressed in ["", *presses]:
        batch.episodes.actions[0, 0] = [button in pressed for button in BUTTONS]
        batch.advance()
        places.append(bodies(batch.episodes.states)[["x", "y"]].item())
    return np.subtract(places, places[0])


@pytest.mark.parametrize("fps", [20, 60, 144])
def test_the_numbers_are_in_pixels_and_seconds(legend, fps):
    jump = ["jump"] + [""] * fps
    assert 50 <= -path_of(legend, jump, fps=fps, jump_height=50)[:, 1].min() < 50.5
    by_speed = path_of(legend, jump, fps=fps, gravity=600, jump_speed=190)
    assert -by_speed[:, 1].min() == pytest.approx(190**2 / 1200, abs=0.2)
    run = path_of(legend, ["right"] * 2 * fps, fps=fps, run_speed=80, acceleration=160)
    assert run[-1, 0] == pytest.approx(20 + 1.5 * 80, abs=41 / fps)
