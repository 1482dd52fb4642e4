"""Recorded play, as examples to learn from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from botcade.core.errors import InputError
from botcade.core.game import Game, NotARule
from botcade.core.replay import Replay
from botcade.core.seats import results
from botcade.core.types import Array
from botcade.search.tree_search import MAX_PLAYERS


class Demonstration(NamedTuple):
    obs: Array  # [step, feature], before the step
    actions: Array  # [step, :]


def check_teachable(game: Game) -> None:
    if game.actions.kind == "continuous" or game.players > MAX_PLAYERS:
        raise InputError(
            f"{game.name} cannot be learned from demonstrations, which need discrete actions and "
            f"at most {MAX_PLAYERS} players; choose another --method"
        )


def demonstration(game: Game, replay: Replay, observation: str, source: str) -> Demonstration:
    """What was seen and done, if the replay is a whole episode under this game's rules.

    Of several players, those who lost are left out.
    """
    if replay.game != game.name:
        raise InputError(f"{source}: is a recording of {replay.game}, not of {game.name}")
    settings = game.settings_type.from_saved(replay.settings, source)
    for name in game.settings_type.model_fields:
        ours = getattr(game.settings, name)
        is_rule = NotARule not in type(settings).model_fields[name].metadata
        if is_rule and (theirs := getattr(settings, name)) != ours:
            raise InputError(
                f"{source}: was recorded with other rules: {name} = {theirs}, but this run has "
                f"{name} = {ours}; record it again, or train with the same --rules and --set"
            )
    try:
        level = type(game)(settings, replay.level)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    actions, obs, acting = replay.tape(level, source), [], []
    for batch in replay.play(level):
        obs.append(batch.observe(observation)[0])
        acting.append(batch.acting()[0])
    if batch.tick < len(actions):
        raise InputError(
            f"{source}: its episode ends at step {batch.tick:,} of {len(actions):,}, so it was "
            "recorded with other rules or has been edited; record it again"
        )
    # In an endless game, play that has not yet failed is as whole as it can be.
    unfailed = level.succeeded(batch.metrics())
    if not (batch.over or batch.tick >= level.max_steps or (unfailed is not None and unfailed[0])):
        raise InputError(
            f"{source}: is cut short: it stops after {batch.tick:,} step(s), before its episode "
            "ends; leave it out, or record it again to the end"
        )
    shown = np.array(acting[:-1]) & (results(batch.episodes.returns[0]) >= 0)
    return Demonstration(
        np.array(obs[:-1]).swapaxes(0, 1)[shown.T], actions.swapaxes(0, 1)[shown.T]
    )


def pooled(demonstrations: Sequence[tuple[Array, Array]]) -> Demonstration:
    return Demonstration(*map(np.concatenate, zip(*demonstrations, strict=True)))
