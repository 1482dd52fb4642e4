"""Routes, coins, traps and margins, beside a slow search of every exact state."""

import itertools

import numpy as np

from botcade.core.bot import PUPPET
from botcade.games.tilemap.bound import Bound
from botcade.games.tilemap.rules import BODY_WORDS, WON, bodies

# Every speed is a whole number of pixels a step, so that there are few states.
COARSE = {
    "fps": 8, "gravity": 512, "jump_speed": 192, "run_speed": 32, "width": 8, "height": 12,
    "climb_speed": 32, "spring_speed": 256, "max_fall": 128, "jump_height": None,
}  # fmt: skip
ABILITIES = [
    {}, {}, {"air_jumps": 1}, {"wall_jump": True}, {"coyote_time": 0.25}, {"acceleration": 128},
    {"drop_through": True}, {"dash_speed": 64, "dash_time": 0.25}, {"jump_cut": 0},
]  # fmt: skip


def random_level(seed):
    random = np.random.default_rng(seed)
    cells = random.choice(list(".#="), (7, 9), p=[0.7, 0.26, 0.04])
    cells[np.arange(7)[:, None] >= random.integers(2, 7, 9)] = "#"
    things = "PEoo" + "".join(random.choice(["", "", "^", "kD", "kDD", "HH", "s"], 2))
    for thing, at in zip(things, random.permutation(np.argwhere(cells != "#")), strict=False):
        cells[tuple(at)] = thing
    return " ".join(map("".join, cells))


def keys_of(states):
    """Without the coins and the counts, which change nothing that follows."""
    states = states[:, :BODY_WORDS].copy()
    for name in ("steps", "nearest", "coins"):
        bodies(states)[name] = 0
    return states.view(f"V{8 * BODY_WORDS}").ravel().tolist()


def every_state(game):
    """Breadth first, with every mix of buttons.

    Returns the fewest steps to win, the coins touched, the states, and those that cannot end.
    """
    ways = [(0, 0), (1, 0), (0, 1)]
    presses = itertools.product(ways, ways, (0, 1), range(1 + bool(game.settings.dash_speed)))
    moves = np.array([[*across, *upward, *rest] for across, upward, *rest in presses], float)
    layer = game.start(PUPPET, [0]).episodes.states
    sources, fewest, coins = {keys_of(layer)[0]: set(), "end": set()}, None, np.uint64(0)
    for steps in itertools.count(1):
        batch = game.start(PUPPET, np.zeros(len(layer) * len(moves)))
        states = batch.episodes.states
        states[:] = layer.repeat(len(moves), 0)
        batch.episodes.actions[:, 0] = np.tile(moves, (len(layer), 1))
        batch.advance()
        status, parents, fresh = bodies(states)["status"], keys_of(layer), []
        fewest = fewest or (steps if WON in status else None)
        coins |= np.bitwise_or.reduce(states[:, BODY_WORDS])
        for at, (key, is_over) in enumerate(zip(keys_of(states), status.tolist(), strict=True)):
            fresh += [at] * (not is_over and key not in sources)
            sources.setdefault("end" if is_over else key, set()).add(parents[at // len(moves)])
        if not len(layer := states[fresh]):
            break
    can_end = set()
    for key in (queue := ["end"]):
        queue += sources[key] - can_end
        can_end |= sources[key]
    everything = sources.keys() - {"end"}
    return fewest, int(coins).bit_count(), everything, everything - can_end


def agrees_with_slow_search(check, seed):
    """Returns the verdict, and whether it has a trap."""
    verdict = check(random_level(seed), **COARSE | ABILITIES[seed % len(ABILITIES)])
    game = verdict.game
    fewest, coins, states, trapped = every_state(game)
    assert (verdict.verdict == "winnable") == bool(fewest), seed
    assert verdict.coins_reached == coins, seed
    if fewest:
        assert verdict.steps >= fewest and bool(verdict.traps) == bool(trapped), seed
    for replay in verdict.replays.values():
        *_, end = replay.play(game)
        assert keys_of(end.episodes.states)[0] in trapped, seed
    everywhere = bodies(np.frombuffer(b"".join(states), np.uint64).reshape(len(states), -1))
    bound = Bound(game.rules, bodies(game.start(PUPPET, [0]).episodes.states[0]))
    assert all(bound.covers(x, y) for x, y in set(everywhere[["x", "y"]].tolist())), seed
    return verdict.verdict, bool(verdict.traps)


def test_small_random_levels_agree_with_a_slow_search(check):
    # Air jumps and dashes make many states, so each has one level.
    seeds = 11, 16, *(seed for seed in range(27, 63) if seed % len(ABILITIES) not in (2, 7))
    outcomes = {agrees_with_slow_search(check, seed) for seed in seeds}
    assert outcomes >= {("winnable", True), ("winnable", False), ("unwinnable", False)}


def places(found):
    return [(it["column"], it["row"]) for it in found]


def test_a_pit_is_one_trap_unless_it_kills(check):
    level = "......... kP......E ###.##### ###.##### ###.##### ###{}##### #########"
    verdict = check(level.format("."))
    assert verdict.verdict == "winnable" and not verdict.passed
    assert places(verdict.traps) == [(3, 5)] and verdict.traps[0]["proved"]
    *_, end = verdict.replays["trap-1"].play(verdict.game)
    assert not end.over and end.game.info(end.episodes.states)["y"] == 6 * 16 - 14
    assert check(level.format("^")).passed


def test_a_key_used_on_the_wrong_door_is_a_trap_at_that_door(check):
    verdict = check("########## o.D.Pk.D.E ##########")
    assert places(verdict.traps) == [(2, 1)] and verdict.traps[0]["door"]
    assert "a trap at the door in column 2, row 1" in verdict.reason
    assert check("########## k.D.Pk.D.E ##########").passed


def test_a_coin_out_of_reach_is_named(check):
    verdict = check("..o... ...... ...... ...... ...... Po...E ######")
    assert (verdict.coins, verdict.coins_reached) == (2, 1) and not verdict.passed
    assert verdict.unreached == [{"column": 2, "row": 0, "proved": True}]


def test_with_no_exit_one_run_must_take_every_coin(check):
    level = "..P.....o #.####### #.####### #.####### #o####### #########"
    verdict = check(level)  # The nearer coin is in a pit, and must be left until last.
    *_, end = verdict.replay.play(verdict.game)
    assert end.metrics()["coins"] == 2 and places(verdict.traps) == [(1, 4)]
    two_pits = check("..P.. #.#.# #.#.# #.#.# #o#o# #####", nodes=100_000)
    assert two_pits.verdict != "winnable" and two_pits.coins_reached == 2


def test_the_margin_is_how_much_weaker_the_jump_could_be(check):
    step = "....E. ...### .P.### ######"  # 32 pixels
    assert check(step, jump_height=50).margin == 0.36
    assert check(step, jump_height=None, jump_speed=300).margin in (0.19, 0.2)  # 240 just does
    assert check("P..E ####").margin == 1
    assert check(step, jump_height=30).margin is None


def test_past_the_budget_nothing_is_claimed(check):
    verdict = check(f"P{'.' * 200}E {'#' * 202}", nodes=500)
    assert verdict.verdict == "unknown" and verdict.states <= 500 and not verdict.exhausted
    assert "--nodes" in verdict.reason
