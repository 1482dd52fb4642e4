"""Making replays, and opening them on the game that they name."""

from typing import Any, Self

from botcade.api.bots import BotSpec, find_bot
from botcade.api.catalogue import GAMES
from botcade.api.registry import GameSpec, find_game, make_game
from botcade.core import replay as replays
from botcade.core import rng
from botcade.core.errors import InputError, whole_number
from botcade.core.files import PathLike
from botcade.core.replay import Replay
from botcade.games.entry import Entry

CLIP_SECONDS, CLIP_SIDE, CLIP_FPS = 20, 480, 20


class Recording(Replay):
    """A replay that knows its game, and so can show itself in a notebook."""

    _game: Entry

    @classmethod
    def on(cls, game: Any, replay: Replay) -> Self:
        recording = cls.model_construct(**dict(replay))
        recording._game = game
        return recording  # type: ignore[return-value]

    def __repr__(self) -> str:
        return f"<replay of {self.game}: seed {self.seed}, {len(self.actions):,} steps>"

    def _repr_html_(self) -> str | None:
        from botcade.show.pages import embedded
        from botcade.show.playback import Playback
        from botcade.show.recorder import gif

        if not (view := self._game.view()):
            return None
        bots = {"replay": self.bot(self._game)}
        playback = Playback(self._game, lambda: view, bots, self.seed, max_steps=len(self.actions))
        clip = embedded(gif(playback, CLIP_SECONDS, CLIP_SIDE, CLIP_FPS), "gif")
        return f'<img alt="a replay" src="{clip}">'


def record(
    game: GameSpec,
    bot: BotSpec,
    *,
    seed: int = 0,
    max_steps: int | None = None,
    **game_options: Any,
) -> Recording:
    """The replay of the first episode that `evaluate` plays with this seed."""
    own = int(rng.seeds(rng.check_seed(seed), rng.Stream.EVALUATION, 1)[0])
    level = make_game(game, **game_options).for_episode(0, own)
    if max_steps is not None:
        max_steps = whole_number("max_steps", max_steps, 1, 2**62)
    return Recording.on(level, replays.record(level, find_bot(level, bot), own, max_steps))


def load_replay(path: PathLike, game: GameSpec | None = None) -> Recording:
    """A saved replay. One of your own game needs that `game`, as a file never imports code."""
    return Recording.on(*open_replay(game, path))


def open_replay(game: GameSpec | None, replay: PathLike | Replay) -> tuple[Entry, Replay]:
    """A replay, checked, and the game with the settings and level that it was made with."""
    source = "the replay" if isinstance(replay, Replay) else str(replay)
    replay = replay if isinstance(replay, Replay) else Replay.load(replay)
    if game is None and replay.game not in GAMES:
        raise InputError(f"{source}: is a replay of {replay.game}; give that as the game")
    kind = find_game(game or replay.game)
    if replay.game != kind.name:
        raise InputError(f"{source}: is a replay of {replay.game}, not of {kind.name}")
    made = kind(kind.settings_type.from_saved(replay.settings, source), replay.level)
    replay.tape(made, source)
    if not (replay.fingerprint or made.name in GAMES):
        # An older file has only its ending to show whether the rules are still the same.
        *_, end = replay.play(made)
        if end.tick < len(replay.actions):
            raise InputError(
                f"{source}: its episode now ends at step {end.tick:,} of {len(replay.actions):,}, "
                f"so {made.name} has been edited; undo the edit, or record it again"
            )
    return made, replay
