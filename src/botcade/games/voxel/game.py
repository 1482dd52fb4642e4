"""The voxel sandbox on the game contract. Its players are the mobs."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from botcade import nav
from botcade.core.bot import Bot, with_person
from botcade.core.game import Game, Training
from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.games.voxel import levels, worlds
from botcade.games.voxel.bots import GREEDY, route_finder
from botcade.games.voxel.observations import OBSERVATIONS
from botcade.games.voxel.routes import mob_terrain
from botcade.games.voxel.rules import episode, person, scripts, state
from botcade.games.voxel.rules import layout as at
from botcade.games.voxel.settings import PRESETS, VoxelSettings
from botcade.nav.landmarks import FAR
from botcade.nav.worlds.reading import SUFFIXES

if TYPE_CHECKING:
    from botcade.show.view import View

SUMMONS = 15  # the mobs that a person can add
EDIT_SLOTS = {"person": 1 << 15, "build": 1 << (2 * scripts.WALL_BLOCKS).bit_length()}
TRAINING_SECONDS = 15
_MODES = {"follow": state.FOLLOWING, "flee": state.FLEEING}
_SCRIPTS = {"wander": state.WANDERS, "build": state.BUILDS}
_MOVERS = {"person": person.obey, "chase": scripts.chase}


class Voxel(Game):
    name = "voxel"
    summary = "Mobs follow or flee a player in a world of blocks"
    settings_type = VoxelSettings
    presets = PRESETS
    bots: ClassVar[Mapping[str, str]] = {
        "random": "steps anywhere",
        "greedy": "steps straight towards or away from the player, and sticks at walls",
        "follow": "takes the shortest route to the player",
        "flee": "keeps its walking distance from the player",
    }
    level_suffixes = SUFFIXES
    count_setting = "mobs"

    settings: VoxelSettings
    rules: state.Rules
    observations = OBSERVATIONS
    state_dtype = np.dtype(np.float64)

    def __init__(self, settings: VoxelSettings, level: Any = None) -> None:
        super().__init__(settings, level)
        self.arena = (
            worlds.generate(settings.world, settings.size, settings.world_seed)
            if level is None
            else levels.arena_of(level)
        )
        usual = "wander" if settings.task == "follow" else "chase"
        self._player = usual if settings.player == "auto" else settings.player
        self._walkways = nav.Terrain(self.arena.blocks, landmarks=None if self._chased else 1)
        self.rules = self._make_rules()
        self.reset = episode.reset
        self.step = episode.stepper(_MOVERS.get(self._player, scripts.potter))
        self.actions = person.ACTIONS if self.rules.first_mob else Actions.choice(*state.MOVE_NAMES)
        self.players = self.rules.first_mob + self.rules.mob_room
        self.state_size = state.state_size(self.rules)
        self.featured_bot = settings.task  # type: ignore[misc]
        self.max_steps = self._steps_in(settings.seconds)
        self.episodes = max(4, 40 // settings.mobs)
        self.training = Training(
            generations=50,
            episodes=max(1, 6 // settings.mobs),
            first_steps=self._steps_in(min(TRAINING_SECONDS, settings.seconds)),
            exam_episodes=max(2, 24 // settings.mobs),
        )

    @property
    def _chased(self) -> bool:
        return self._player == "chase"

    def _steps_in(self, seconds: int) -> int:
        return -(-seconds * state.TICKS_A_SECOND // self.settings.ticks_per_step)

    def _make_rules(self) -> state.Rules:
        settings, arena, atlas = self.settings, self.arena, self._walkways.atlas
        in_person = self._player == "person"
        # A landmark is in the largest connected part, with a way to it and back from all of that.
        anywhere = atlas.graph.cells[(atlas.landmarks[:, :, 0] < FAR).all(1)]
        player_starts, mob_starts = (
            np.ascontiguousarray(anywhere if starts is None else starts, np.int64)
            for starts in (arena.player_starts, arena.mob_starts)
        )
        return state.Rules(
            arena.blocks,
            atlas,
            player_starts,
            mob_starts,
            mode=state.IDLE if in_person else _MODES[settings.task],
            script=_SCRIPTS.get(self._player, state.STANDS),
            speed=settings.player_speed / state.TICKS_A_SECOND,
            distance=float(settings.distance),
            mobs=settings.mobs,
            mob_room=settings.mobs + SUMMONS * in_person,
            edit_slots=EDIT_SLOTS.get(self._player, 0),
            ticks_per_step=settings.ticks_per_step,
            first_mob=int(in_person),
        )

    @cached_property
    def unedited_terrain(self) -> nav.Terrain:
        """The mobs' ways through the world as it starts, shared by all episodes."""
        return mob_terrain(self.rules, landmarks=4)

    @classmethod
    def read_level(cls, source: Any, settings: Any) -> Any:
        return levels.read_level(source)

    def new_scratch(self) -> Any:
        if self._chased:
            return scripts.Hunt(self._walkways.new_workspace(), np.zeros((1, 3), np.int64))
        return super().new_scratch()

    def metrics(self, states: Array) -> dict[str, Array]:
        caught = states[:, at.CONTACT_AT] > 0
        apart = np.where(caught, states[:, at.CONTACT_AT], states[:, at.TICK])
        return {
            "caught": caught,
            "seconds_to_contact": apart / state.TICKS_A_SECOND,
            "hearts": states[:, at.HEARTS].copy(),
        }

    def make_bot(self, name: str) -> Bot:
        if name in _MODES:
            return route_finder(_MODES[name])
        return GREEDY if name == "greedy" else super().make_bot(name)

    def for_play(self) -> tuple[Game, Bot]:
        bot = GREEDY if self.settings.play_bot == "greedy" else route_finder(None)
        game = self.with_settings(player="person", ticks_per_step=1)
        # Compile now whatever the keys can ask for, or the first game would freeze at each.
        rehearsal = game.start(with_person(bot), [0])
        for mode in _MODES.values():
            rehearsal.episodes.states[:, at.MODE] = mode
            rehearsal.advance(state.MOVE_TICKS)
        plot = nav.Terrain([[[False]]])
        plot.edit((0, 0, 0), solid=True)
        plot.path((0, 1, 0), (0, 1, 0))
        return game, bot

    def view(self) -> "View":
        from botcade.games.voxel.view import VoxelView

        return VoxelView(self)
