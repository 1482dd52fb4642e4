"""botcade list"""

from typing import Annotated, Any

from typer import Argument

from botcade.cli import options
from botcade.cli.output import print_json, print_table


def command(
    game: Annotated[str | None, Argument(metavar="[GAME]", help="Show this game in full.")] = None,
    rules: options.Rules = None,
    as_json: options.Json = False,
) -> None:
    """List the games, or one game's settings, observations and bots."""
    from botcade.api.catalogue import GAMES
    from botcade.api.registry import find_game, make_game

    kinds = [find_game(name) for name in ([game] if game else GAMES)]
    if as_json:
        for kind in kinds:
            names = {
                "presets": kind.presets,
                "bots": kind.bots,
                "settings": kind.settings_type.model_fields,
            }
            print_json(
                {"game": kind.name, "summary": kind.summary}
                | {key: list(value) for key, value in names.items()}
            )
    elif game:
        _describe(make_game(game, rules=rules))
    else:
        rows = [(k.name, k.summary, ", ".join(k.presets), ", ".join(k.bots)) for k in kinds]
        print_table(("game", "what it is", "presets", "bots"), rows)
        print("`botcade list GAME` shows a game's settings.")


def _describe(game: Any) -> None:
    print(
        f"{game.name}: {game.summary}\nPresets: {', '.join(game.presets)}\nAction: {game.actions}"
    )
    values, fields = game.settings.model_dump(mode="json"), game.settings_type.model_fields
    rows = [(name, str(values[name]), field.description or "") for name, field in fields.items()]
    print_table(("setting", "value", "meaning"), rows)
    sights = [
        (name, str(sight.size), ", ".join(list(sight.features)[:12]) + ", ..." * (sight.size > 12))
        for name, sight in game.observations.items()
    ]
    print_table(("observation", "size", "features"), sights)
    print_table(("bot", "what it does"), game.all_bots.items())
