"""The voxel sandbox's presets, world files, bots and training."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

from botcade import nav
from botcade.core.bot import PUPPET, Bot
from botcade.games.entry import Entry
from botcade.games.voxel import levels
from botcade.games.voxel.bots import GREEDY, route_finder
from botcade.games.voxel.game import MODES, Voxel
from botcade.games.voxel.rules import state
from botcade.games.voxel.settings import PRESETS, VoxelSettings
from botcade.learn.defaults import Training
from botcade.learn.validation import Validation
from botcade.nav.worlds.reading import SUFFIXES

if TYPE_CHECKING:
    from botcade.show.view import View

TRAINING_SECONDS = 15


class VoxelEntry(Voxel, Entry):
    summary = "Mobs follow or flee a player in a world of blocks"
    presets = PRESETS
    bots: ClassVar[Mapping[str, str]] = {
        "random": "steps anywhere",
        "greedy": "steps straight towards or away from the player, and sticks at walls",
        "follow": "takes the shortest route to the player",
        "flee": "keeps its walking distance from the player",
    }
    level_suffixes = SUFFIXES
    count_setting = "mobs"

    def __init__(self, settings: VoxelSettings, level: Any = None) -> None:
        super().__init__(settings, level)
        self.featured_bot, self.episodes = settings.task, max(4, 40 // settings.mobs)
        self.training = Training(
            generations=50,
            episodes=max(1, 6 // settings.mobs),
            first_steps=self.steps_in(min(TRAINING_SECONDS, settings.seconds)),
            validation=Validation(max(2, 24 // settings.mobs)),
        )

    @classmethod
    def read_level(cls, source: Any, settings: Any) -> Any:
        return levels.read_level(source)

    def make_bot(self, name: str) -> Bot:
        if name in MODES:
            return route_finder(MODES[name])
        return GREEDY if name == "greedy" else super().make_bot(name)

    def for_play(self) -> tuple[Self, Bot]:
        bot = GREEDY if self.settings.play_bot == "greedy" else route_finder(None)
        game = self.with_settings(player="person", ticks_per_step=1)
        # Compile now whatever the keys can ask for, or the first game would freeze at each.
        rehearsal = game.start([PUPPET] + [bot] * (game.players - 1), [0])
        for mode in MODES.values():
            state.worlds(rehearsal.episodes.states)["mode"] = mode
            rehearsal.advance(state.MOVE_TICKS)
        plot = nav.Terrain([[[False]]])
        plot.edit((0, 0, 0), solid=True)
        plot.path((0, 1, 0), (0, 1, 0))
        return game, bot

    def view(self) -> "View":
        from botcade.games.voxel.view import VoxelView

        return VoxelView(self)
