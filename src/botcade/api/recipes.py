"""From the options of `train` to a recipe, and from a recipe to its game and learner."""

import importlib
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from botcade.api.bots import BUILT_IN, KINDS, BotSpec, find_bot, fitted, name_of
from botcade.api.demos import (
    DemosSpec,
    bot_demos,
    given_demos,
    teacher_named,
    teacher_of,
    usual_options,
)
from botcade.api.runs import Recipe
from botcade.core import rng
from botcade.core.bot import Bot, Interface
from botcade.core.documents import validate
from botcade.core.errors import InputError
from botcade.core.files import PathLike
from botcade.core.matches import check_has_opponents
from botcade.core.settings import read_toml
from botcade.games.entry import SEARCH, Entry
from botcade.learn.defaults import MethodDefaults
from botcade.learn.demonstrations import demonstration
from botcade.learn.league import OPPONENTS, League
from botcade.learn.methods import FROM_DEMONSTRATIONS, METHODS, check_method, revive
from botcade.learn.stages import Setup, Stage
from botcade.learn.validation import Validation
from botcade.neat.config_file import read_config
from botcade.neat.sections import Parameters

ConfigSpec = PathLike | Mapping[str, Any] | None
FROM_PYTHON = "Python's "
RIVAL_EPISODES = 200  # that a champion must all win to end a run; a good one may win 20 by luck


def config_source(config: ConfigSpec) -> str:
    return os.fspath(config) if isinstance(config, str | os.PathLike) else "config"


def choose_method(game: Entry, method: str | None, config: ConfigSpec, watched: bool) -> str:
    if watched and method is None and config is None and game.respawns and game.players > 1:
        return "live"  # the better show, wherever it can run
    if method is None and game.training.method == "ppo" and _is_for_neat(config):
        return "neat"
    return check_method(method or game.training.method)


def _is_for_neat(config: ConfigSpec) -> bool:
    if config is not None and not isinstance(config, Mapping):
        return Path(config).suffix.lower() != ".toml" or _is_for_neat(read_toml(config))
    return not Parameters.model_fields.keys().isdisjoint(config or ())


def suited(game: Entry, method: str) -> Entry:
    """The game with the settings that it suggests for a method, where the user chose none."""
    usual = game.training.methods.get(method, MethodDefaults())
    chosen = game.settings.model_fields_set
    changes = {key: value for key, value in usual.settings.items() if key not in chosen}
    return game.with_settings(**changes) if changes else game


def write_recipe(
    game: Entry,
    method: str,
    config: ConfigSpec,
    observation: str | None,
    seed: int,
    begun_with: Mapping[str, Any] | None = None,
) -> Recipe:
    """A run keeps the options that it has `begun_with`, though the game's defaults may change."""
    if config is None or isinstance(config, Mapping):
        given = dict(config or {})
    elif method == "neat" and Path(config).suffix.lower() != ".toml":
        given = read_config(config)
    else:
        given = read_toml(config)
    if isinstance(given.get("start"), str | os.PathLike | Bot):
        given = _starting_from_bot(game, given, config)
    defaults = game.training.methods.get(method, MethodDefaults())
    usual = given.pop("observation", defaults.observation) or next(iter(game.observations))
    options = {**(defaults.options if begun_with is None else begun_with), **given}
    # A config made for another program says which observation it wants by its size.
    sizes = {str(sight.size): name for name, sight in reversed(list(game.observations.items()))}
    if observation is None and "num_inputs" in given:
        observation = sizes.get(str(given["num_inputs"]))
    values = {
        "game": game.name,
        "settings": game.settings.model_dump(mode="json"),
        "levels": game.given_levels,
        "fingerprints": game.fingerprints,
        "method": method,
        "options": {key: _storable(value) for key, value in options.items()},
        "observation": observation or usual,
        "seed": seed,
    }
    return validate(Recipe, values, config_source(config))


def with_demos(game: Entry, recipe: Recipe, demos: DemosSpec) -> Recipe:
    """The recipe with the recordings themselves, so a resume needs no file."""
    if recipe.method not in FROM_DEMONSTRATIONS:
        if demos is not None:
            raise InputError(
                f"{recipe.method} does not learn from --demos; use --method mimic or hybrid"
            )
        return recipe
    if (teacher := teacher_named(game, demos)) is None:
        return recipe.model_copy(update={"demos": given_demos(game, demos)})
    made = {"demos": bot_demos(game, teacher, recipe.seed), "demonstrator": teacher}
    return recipe.model_copy(update=made)


def with_rival(
    game: Entry, recipe: Recipe, against: BotSpec | None, nodes: int | None
) -> tuple[Recipe, Bot | None]:
    """The recipe with a note of the opponent that the user gave, and that opponent."""
    if against is None:
        return recipe, None
    check_has_opponents(game)
    if not game.competitive:
        raise InputError(f"the players of {game.name} do not compete; leave out --against")
    rival, name = find_bot(game, against, nodes), name_of(against)
    if nodes is not None and name.lower().removeprefix(BUILT_IN) == SEARCH:
        name = f"{SEARCH}:{nodes}"
    if callable(against) and not rival.saved:
        name = f"{FROM_PYTHON}{name}"
    return recipe.model_copy(update={"against": name, "against_bot": rival.saved}), rival


def rival_of(game: Entry, recipe: Recipe, source: str) -> Bot | None:
    if recipe.against_bot:
        return fitted(game, revive(recipe.against_bot, source, KINDS), source)
    if recipe.against.startswith(FROM_PYTHON):
        raise InputError(f"{source}: this run is against {recipe.against}; give it again to resume")
    return (
        find_bot(game, BUILT_IN + recipe.against.removeprefix(BUILT_IN)) if recipe.against else None
    )


def _starting_from_bot(game: Entry, given: dict[str, Any], config: ConfigSpec) -> dict[str, Any]:
    """The options with the bot's numbers and shape for its name, so a resume needs no file."""
    start = given["start"]
    if isinstance(config, str | os.PathLike) and (Path(config).parent / start).exists():
        start = Path(config).parent / start
    saved = find_bot(game, start).saved
    if saved is None or "parameters" not in saved.brain:
        raise InputError(
            f"{config_source(config)}: start must be a network of fixed topology, such as ga trains"
        )
    shape = {key: value for key, value in saved.brain.items() if key != "parameters"}
    return shape | {"observation": saved.observation} | given | {"start": saved.brain["parameters"]}


def _storable(value: Any) -> Any:
    """A value as it will read back from JSON, which has no tuples and no infinity."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_storable(item) for item in value]
    return str(value) if isinstance(value, float) and value - value != 0 else value


def game_of(kind: type[Entry], recipe: Recipe, source: str) -> Entry:
    if recipe.game != kind.name:
        raise InputError(f"{source}: is a run of {recipe.game}, not of {kind.name}")
    game = kind.on_levels(kind.settings_type.from_saved(recipe.settings, source), recipe.levels)
    for part, saved in recipe.fingerprints.items():
        if saved != game.fingerprints.get(part):
            raise InputError(
                f"{source}: the {part} of {game.name} changed after this run began, so its scores "
                "no longer hold; undo the edit, or leave out --resume to start a new run"
            )
    return game


def stages_of(
    game: Entry, recipe: Recipe, source: str, rival: Bot | None = None
) -> tuple[Setup, list[Stage]]:
    method, name = check_method(recipe.method), recipe.observation
    if method in FROM_DEMONSTRATIONS and not recipe.demos:
        raise InputError(f"{source}: is damaged: it has lost its demonstrations")
    seed = int(rng.seeds(recipe.seed, rng.Stream.LEARNER, 1)[0])
    shown = [demonstration(game, replay, name, source) for replay in recipe.demos]
    teacher = teacher_of(game, recipe.demonstrator) if recipe.demonstrator else None
    afresh = teacher and not recipe.options.get("start")
    usual = usual_options(game, method, recipe.demonstrator) if afresh else {}
    training = replace(
        game.training, **game.training.methods.get(method, MethodDefaults()).training
    )
    league = League(game, rival) if game.competitive else None
    if league:
        # Each episode is played from each seat, and in self-play against several opponents.
        most_episodes = training.most_episodes // (game.players * (1 if rival else OPPONENTS))
        validation = Validation(RIVAL_EPISODES, every=training.validation.every)
        training = replace(training, validation=validation, most_episodes=most_episodes)
    setup = Setup(
        game,
        training,
        Interface.of(game, name),
        usual | recipe.options,
        seed,
        source,
        shown,
        teacher,
        league,
    )
    return setup, importlib.import_module(METHODS[method]).stages(setup)
