"""From the options of `train` to a recipe, and from a recipe to its game and learner."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from botcade.api.bots import find_bot
from botcade.api.demos import DemosSpec, bot_demos, given_demos
from botcade.api.registry import assemble
from botcade.api.runs import Recipe
from botcade.core import rng
from botcade.core.bot import Bot, Interface
from botcade.core.documents import validate
from botcade.core.errors import InputError
from botcade.core.files import PathLike
from botcade.core.game import Game
from botcade.core.settings import read_toml
from botcade.learn.demonstrations import demonstration
from botcade.learn.dense import DenseNetwork
from botcade.learn.learner import Learner, Pupil
from botcade.learn.methods import learner_type
from botcade.learn.tuner import Tuner
from botcade.neat.config_file import read_config

ConfigSpec = PathLike | Mapping[str, Any] | None


def config_source(config: ConfigSpec) -> str:
    return os.fspath(config) if isinstance(config, str | os.PathLike) else "config"


def suited(game: Game, method: str | None) -> Game:
    """The game with the `settings` among its options for a method, where the user chose none."""
    usual = game.training.options.get((method or game.training.method).lower(), {})
    chosen = game.settings.model_fields_set
    changes = {key: value for key, value in usual.get("settings", {}).items() if key not in chosen}
    return game.with_settings(**changes) if changes else game


def write_recipe(
    game: Game, method: str | None, config: ConfigSpec, observation: str | None, seed: int
) -> Recipe:
    method = (method or game.training.method).lower()
    learner_type(method)
    if config is None or isinstance(config, Mapping):
        given = dict(config or {})
    elif method == "neat" and Path(config).suffix.lower() != ".toml":
        given = read_config(config)
    else:
        given = read_toml(config)
    if isinstance(given.get("start"), str | os.PathLike | Bot):
        given = _starting_from_bot(game, given, config)
    options = dict(game.training.options.get(method, {}))
    options.pop("settings", None)
    options |= given
    # A config made for another program says which observation it wants by its size.
    sizes = {str(sight.size): name for name, sight in reversed(list(game.observations.items()))}
    usual = options.pop("observation", None) or next(iter(game.observations))
    if observation is None and "num_inputs" in given:
        observation = sizes.get(str(given["num_inputs"]))
    levels = [level.level for level in game.levels or [game] if level.level is not None]
    values = {
        "game": game.name,
        "settings": game.settings.model_dump(mode="json"),
        "levels": levels,
        "method": method,
        "options": {key: _storable(value) for key, value in options.items()},
        "observation": observation or usual,
        "seed": seed,
    }
    return validate(Recipe, values, config_source(config))


def with_demos(game: Game, recipe: Recipe, demos: DemosSpec) -> Recipe:
    """The recipe with the recordings themselves, so a resume needs no file."""
    if not issubclass(learner_type(recipe.method), Pupil):  # type: ignore[arg-type]
        if demos is not None:
            raise InputError(
                f"{recipe.method} does not learn from --demos; use --method mimic or hybrid"
            )
        return recipe
    if demos is not None:
        return recipe.model_copy(update={"demos": given_demos(game, demos)})
    made = {"demos": bot_demos(game, recipe.seed), "demonstrator": game.featured_bot}
    return recipe.model_copy(update=made)


def _starting_from_bot(game: Game, given: dict[str, Any], config: ConfigSpec) -> dict[str, Any]:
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


def game_of(kind: type[Game], recipe: Recipe, source: str) -> Game:
    if recipe.game != kind.name:
        raise InputError(f"{source}: is a run of {recipe.game}, not of {kind.name}")
    return assemble(kind, kind.settings_type.from_saved(recipe.settings, source), recipe.levels)


def learner_of(game: Game, recipe: Recipe, source: str) -> tuple[Learner, int]:
    """The learner, and the generations that it runs for unless the user says otherwise."""
    features = tuple(game.observation(recipe.observation).features)
    interface = Interface(recipe.observation, features, game.actions)
    seed = int(rng.seeds(recipe.seed, rng.Stream.LEARNER, 1)[0])
    kind, extras = learner_type(recipe.method), {}
    if Tuner in getattr(kind, "__mro__", ()):
        policy = game.policies.get(recipe.observation, DenseNetwork)
        extras = {"policy": policy, "players": game.players}
    learner = kind(interface, recipe.options, seed, source, **extras)
    if not isinstance(learner, Pupil):
        return learner, game.training.generations
    if not recipe.demos:
        raise InputError(f"{source}: is damaged: it has lost its demonstrations")
    shown = [demonstration(game, replay, recipe.observation, source) for replay in recipe.demos]
    return learner, learner.prepare(game, shown)
