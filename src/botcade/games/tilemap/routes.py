"""Ways to win a level: to its exit or, if it has none, past every coin; and with a weaker jump."""

import numpy as np

from botcade.core.types import Array
from botcade.games.tilemap import terrain as t
from botcade.games.tilemap.bound import Bound
from botcade.games.tilemap.exploring import Explorer, Survey, first_win
from botcade.games.tilemap.game import Tilemap
from botcade.games.tilemap.rules import WON, bodies, coins_taken

MARGIN_STEPS = 100


def route_in(explorer: Explorer, survey: Survey) -> Array | None:
    if explorer.game.rules.has_exit:
        return survey.route
    return _tour(explorer, survey) if survey.is_whole and survey.coins.all() else None


def _tour(explorer: Explorer, survey: Survey) -> Array | None:
    """Each leg goes to the nearest coin from which all the rest can still be reached."""
    state, actions = explorer.start, explorer.whole.moves[:0]
    while bodies(state)["status"] != WON:
        leg = _leg(explorer, survey, state)
        if leg is None:
            return None
        actions = np.concatenate([actions, leg])
        state = explorer.after(actions)
    return actions[: bodies(state)["steps"]]


def _leg(explorer: Explorer, survey: Survey, state: Array) -> Array | None:
    wanted = ~coins_taken(state, len(survey.coins))
    walk = explorer.walk(survey.halvings, state)
    for layer, _ in explorer.layers(walk):
        indexes, coins = explorer.touches(bodies(layer["state"]))
        for index in np.unique(indexes[wanted[coins]]):
            row, left = layer[index], wanted.copy()
            left[coins[indexes == index]] = False
            node = survey.walk.visited.find(int(row["low"]), int(row["high"]))
            if not left.any() or (node is not None and survey.coins_ahead(node)[left].all()):
                return walk.actions_to(row)
    return None


def is_refuted(game: Tilemap, bound: Bound) -> bool:
    """Whether the bound from the start proves that there is no win."""
    if game.rules.has_exit:
        return not bound.touches(t.EXIT).any()
    return not bound.touches(t.COIN).all()


def find_route(explorer: Explorer, halvings: int) -> Array | None:
    """At one grain, looking no further than it must."""
    if not explorer.game.rules.has_exit:
        return route_in(explorer, Survey(explorer, halvings))
    walk = explorer.walk(halvings)
    for _, endings in explorer.layers(walk):
        if (win := first_win(endings)) is not None:
            return walk.actions_to(win)
    return None


def margin(game: Tilemap, halvings: int, nodes: int) -> float:
    """The largest share, in hundredths, by which a weaker jump was seen to win, by bisection."""

    def wins(hundredths: int) -> bool:
        settings = game.settings.with_weaker_jump(hundredths / MARGIN_STEPS)
        rules = game.rules._replace(physics=t.physics_of(settings))
        weaker = game.altered(settings=settings, rules=rules)
        explorer = Explorer(weaker, nodes, 0)
        if is_refuted(weaker, Bound(weaker.rules, bodies(explorer.start))):
            return False
        return find_route(explorer, halvings) is not None

    won, lost = 0, MARGIN_STEPS + 1
    while lost - won > 1:
        middle = (won + lost) // 2
        won, lost = (middle, lost) if wins(middle) else (won, middle)
    return won / MARGIN_STEPS
