"""The voxel sandbox on the game contract. Its players are the mobs."""

from typing import Any

import numpy as np

from botcade import nav
from botcade.core.game import Game
from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.games.voxel import levels, worlds
from botcade.games.voxel.observations import OBSERVATIONS
from botcade.games.voxel.rules import episode, person, scripts, state
from botcade.games.voxel.settings import VoxelSettings
from botcade.nav.landmarks import FAR

SUMMONS = 15  # the mobs that a person can add
EDIT_SLOTS = {"person": 1 << 15, "build": 1 << (2 * scripts.WALL_BLOCKS).bit_length()}
MODES = {"follow": state.FOLLOWING, "flee": state.FLEEING}
_SCRIPTS = {"wander": state.WANDERS, "build": state.BUILDS}
_MOVERS = {"person": person.obey, "chase": scripts.chase}


class Voxel(Game):
    name = "voxel"
    settings_type = VoxelSettings

    settings: VoxelSettings
    rules: state.Rules
    observations = OBSERVATIONS
    state_dtype = np.dtype(np.int64)

    def __init__(self, settings: VoxelSettings, level: Any = None) -> None:
        super().__init__(settings, level)
        self.arena = (
            worlds.generate(settings.world, settings.size, settings.world_seed)
            if level is None
            else levels.arena_of(level)
        )
        usual = "wander" if settings.task == "follow" else "chase"
        self._player = usual if settings.player == "auto" else settings.player
        self._chased = self._player == "chase"
        self._walkways = nav.Terrain(self.arena.blocks, landmarks=None if self._chased else 1)
        self.rules = self._make_rules()
        self.reset = episode.reset
        self.step = episode.stepper(_MOVERS.get(self._player, scripts.potter))
        self.actions = person.ACTIONS if self.rules.first_mob else Actions.choice(*state.MOVE_NAMES)
        self.players = self.rules.first_mob + self.rules.mob_room
        self.state_size = state.state_size(self.rules)
        self.max_steps = self.steps_in(settings.seconds)

    def steps_in(self, seconds: int) -> int:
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
            mode=state.IDLE if in_person else MODES[settings.task],
            script=_SCRIPTS.get(self._player, state.STANDS),
            speed=settings.player_speed / state.TICKS_A_SECOND,
            distance=float(settings.distance),
            mobs=settings.mobs,
            mob_room=settings.mobs + SUMMONS * in_person,
            edit_slots=EDIT_SLOTS.get(self._player, 0),
            ticks_per_step=settings.ticks_per_step,
            first_mob=int(in_person),
        )

    def new_scratch(self) -> Any:
        if self._chased:
            return scripts.Hunt(self._walkways.new_workspace(), np.zeros((1, 3), np.int64))
        return super().new_scratch()

    def metrics(self, states: Array) -> dict[str, Array]:
        contact_at = states[:, state.WORD_OF["contact_at"]]
        caught = contact_at > 0
        apart = np.where(caught, contact_at, states[:, state.WORD_OF["tick"]])
        return {
            "caught": caught,
            "seconds_to_contact": apart / state.TICKS_A_SECOND,
            "hearts": states[:, state.WORD_OF["hearts"]].view(np.float64).copy(),
        }
