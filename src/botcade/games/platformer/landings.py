"""The `landings` observation: the grid, where eight flights would end, and time spent stuck."""

from typing import Any

from botcade.core.game import Observation
from botcade.core.jit import helper, inline
from botcade.core.types import Array
from botcade.games.platformer.observations import AHEAD, OBSERVATIONS, SHARE, SIGNED, TALLEST, clip
from botcade.games.platformer.reckoning import HARM, LONGEST_FLIGHT, SAFE, flight
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.state import JUMP, LEFT, RIGHT, SPEED, body_at, world_of

WAYS = {"run": RIGHT | SPEED, "walk": RIGHT, "still": 0, "back": LEFT | SPEED}
ENDING = {"harm": SHARE, "safe": SHARE, "dx": SIGNED, "dy": SIGNED, "ticks": SHARE}
# A network has no memory, so a clock is its only way to try something else when it is stuck.
STUCK = dict.fromkeys(("behind", "just_stuck", "stuck_clock"), SHARE)
JUST_STUCK, STUCK_PERIOD = 24, 150  # ticks without new ground

_GRID = OBSERVATIONS["grid"]
_see_grid, _BUTTONS, _ENDING = _GRID.observe, tuple(WAYS.values()), len(ENDING)
_STUCK, _FLIGHTS = _GRID.size, _GRID.size + len(STUCK)


@helper
def _see_flight(cells: Array, state: Array, buttons: int, obs: Array, at: int) -> None:
    player, (ending, x, y, ticks) = body_at(state, 0), flight(cells, state, buttons)
    obs[at], obs[at + 1] = ending == HARM, ending == SAFE
    obs[at + 2] = clip((x - player["x"]) / (AHEAD * t.TILE))
    obs[at + 3] = clip((y - player["y"]) / (TALLEST * t.TILE))
    obs[at + 4] = ticks / LONGEST_FLIGHT


@inline
def _observe(rules: t.Rules, state: Array, scratch: Any, out: Array) -> None:
    _see_grid(rules, state, scratch, out)
    obs, world, player = out[0], world_of(state), body_at(state, 0)
    obs[_STUCK] = clip(max(0.0, world["furthest"] - player["x"]) / (AHEAD * t.TILE))
    obs[_STUCK + 1] = clip(world["idle"] / JUST_STUCK)
    obs[_STUCK + 2] = world["idle"] % STUCK_PERIOD / STUCK_PERIOD
    at = _FLIGHTS
    for buttons in _BUTTONS:
        _see_flight(rules.cells, state, buttons, obs, at)
        if player["on_ground"] or world["jump"]:
            _see_flight(rules.cells, state, buttons | JUMP, obs, at + _ENDING)
        else:  # The button would make no difference.
            for index in range(at, at + _ENDING):
                obs[index + _ENDING] = obs[index]
        at += 2 * _ENDING


LANDINGS = Observation(
    _observe,
    {**_GRID.features, **STUCK}
    | {
        f"{way}_{how}_{name}": bounds
        for way in WAYS
        for how in ("drop", "jump")
        for name, bounds in ENDING.items()
    },
)
