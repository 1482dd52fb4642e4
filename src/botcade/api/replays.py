"""Opening a replay on the game that it names."""

from botcade.api.registry import GameSpec, find_game
from botcade.core.documents import validate
from botcade.core.errors import InputError
from botcade.core.files import PathLike
from botcade.core.game import Game
from botcade.core.replay import Replay


def open_replay(game: GameSpec, replay: PathLike | Replay) -> tuple[Game, Replay]:
    """A replay, checked, and the game with the settings and level that it was made with."""
    kind = find_game(game)
    source = "the replay" if isinstance(replay, Replay) else str(replay)
    replay = replay if isinstance(replay, Replay) else Replay.load(replay)
    if replay.game != kind.name:
        raise InputError(f"{source}: is a replay of {replay.game}, not of {kind.name}")
    made = kind(validate(kind.settings_type, replay.settings, source), replay.level)
    replay.tape(made, source)
    return made, replay
