"""A designer's job on the command line, with the packaged Tiled example."""

import re
import sys
import tomllib
from pathlib import Path

import pygame
import pytest

import botcade

CHECK = "check", "tilemap", "maps", "--rules", "rules.toml"


@pytest.fixture(autouse=True)
def example(cli):
    botcade.write_example("tiled")


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def test_flaws_are_named_drawn_and_replayed(cli):
    done = cli(*CHECK, "--json", "--report", "report.html", "--replays", "replays")
    meadow, vault = done.results
    assert done.status == 1 and meadow["verdict"] == vault["verdict"] == "winnable"
    assert (meadow["coins_reached"], meadow["traps"], meadow["margin"]) == (6, [], 0.14)
    assert [(it["column"], it["row"]) for it in vault["unreached"]] == [(26, 1)]
    assert sorted((it["row"], it["door"]) for it in vault["traps"]) == [(9, True), (14, False)]
    page = Path("report.html").read_text()
    assert page.count("data:image/png") == 2 and "winnable with flaws" in page
    # A replay needs neither the map nor the rules, and is drawn with the map's tiles if it can be.
    colours = []
    for _ in range(2):
        cli("watch", "tilemap", "--replay", "replays/2-vault.trap-1.json", "--record", "end.png")
        colours.append(pygame.transform.average_color(pygame.image.load("end.png")))
        Path("maps/2-vault.tmx").unlink(missing_ok=True)
        Path("end.png").unlink()
    assert colours[0] != colours[1]
    assert cli(*CHECK).status == 0


def test_with_no_legend_one_draft_serves_all_the_maps(cli):
    done = cli("check", "tilemap", "maps")
    assert done.status == 2 and done.err.count("[legend]") == 1
    draft = tomllib.loads(done.err[done.err.index("[legend]") :])["legend"]
    assert draft == tomllib.loads(Path("rules.toml").read_text())["legend"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("gravity = 900", "gravity = -900", "gravity"),
        ("gravity = 900", "gravty = 900", "gravity"),
        ("jump_cut = 0.5", "jump_speed = 300", "not both"),
        ("width = 10", "width = 700", "does not fit at the start"),
        ('ignore = ["Decoration"]', "", "does not cover 'Decoration'"),
        ('ignore = ["Decoration"]', 'slope = ["Decoration"]', "slopes are not supported"),
        ('ignore = ["Decoration"]', "fps = 30", "move it above"),
        ('"player"', '"player", "@48,3"', "outside its 48 columns"),
        ('"spikes"', '"spike"', "did you mean 'spikes'"),
        ('start = ["player"]', 'start = ["player", "Things:coin"]', "start_number"),
    ],
)
def test_mistakes_in_the_rules_are_named(cli, old, new, words):
    edit("rules.toml", old, new)
    assert cli("check", "tilemap", "maps/1-meadow.tmx", "--rules", "rules.toml").refused(words)


@pytest.mark.parametrize(
    ("thing", "words"),
    [
        ('><polygon points="0,0 16,0 16,-16"/></object>', "slopes"),
        ('width="32" height="8" rotation="30"/>', "slopes"),
        ('name="lift" width="32" height="8"/>', "moving platforms"),
        ('width="9"><properties><property name="speed" value="3"/></properties></object>',
         "moving platforms"),
    ],
)  # fmt: skip
def test_slopes_and_moving_platforms_are_refused_by_name(cli, thing, words):
    added = f'<object type="plank" x="64" y="64" {thing}</objectgroup>'
    edit("maps/1-meadow.tmx", "</objectgroup>", added)
    assert cli("check", "tilemap", "maps/1-meadow.tmx", "--rules", "rules.toml").refused(words)


def test_a_tiles_own_slope_is_refused_unless_tiles_count_whole(cli):
    slope = '<objectgroup><object x="0" y="0"><polygon points="0,16 16,0 16,16"/></object>'
    edit("maps/tiles.tsx", "</tileset>", f'<tile id="0">{slope}</objectgroup></tile></tileset>')
    level = "check", "tilemap", "maps/1-meadow.tmx", "--rules", "rules.toml"
    assert cli(*level).refused("'Ground:0'", "slopes", "tile_shapes = false")
    assert cli(*level, "--set", "tile_shapes=false").status == 0


def test_a_start_and_an_exit_may_be_given_as_cells(cli):
    edit(
        "rules.toml", 'start = ["player"]\nexit = ["flag"]', 'start = "@1,10"\nexit = "@5, 0:5,10"'
    )
    edit("rules.toml", '"Decoration"', '"Decoration", "player", "flag"')
    verdict = botcade.check("tilemap", "maps/1-meadow.tmx", rules="rules.toml")
    assert verdict.game.layout.of("exit").tolist() == [[80, 0, 16, 176]] and verdict.steps < 40


def test_a_terminal_shows_progress_and_is_left_clean(cli, monkeypatch):
    Path("flat.txt").write_text("M---------\nXXXXXXXXXX\n")
    levels = "check", "platformer", "flat.txt", "flat.txt", "flat.txt"
    assert "\r" not in cli(*levels).err
    monkeypatch.setattr(type(sys.stderr), "isatty", lambda self: True)
    done = cli(*levels)
    assert re.findall(r"(#*)\.+ (\d) of 3", done.err) == [
        ("#" * 10 * it, str(it)) for it in range(3)
    ]
    assert not done.err.split("\r")[-2].strip() and "\r" not in done.out


def test_it_can_be_trained_on():
    level = {
        "level": ["..........", "P...#....E", "##########"],
        "legend": {"start": "P", "exit": "E", "solid": "#"},
    }
    assert botcade.train("tilemap", generations=20, report=False, **level).solved
