"""One seat of a game for several as a Gymnasium environment, with a bot in the others."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np

from botcade.api.bots import BotSpec, find_bot
from botcade.core.batch import Batch
from botcade.core.bot import PUPPET
from botcade.core.errors import InputError
from botcade.core.matches import facing
from botcade.core.seats import results
from botcade.core.types import Array
from botcade.envs.masks import MoveGuard
from botcade.envs.options import RENDER_MODES, Setup

if TYPE_CHECKING:
    from botcade.envs.camera import Camera


class VersusEnv(gymnasium.Env[Any, Any]):
    """Each episode draws the agent's seat. A step lasts until the agent is to move again."""

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 60}  # noqa: RUF012

    def __init__(self, game: Any, against: BotSpec, nodes: int | None = None, **options: Any):
        self.setup = setup = Setup(game, **options)
        if setup.pixels:
            raise InputError("with against, the agent sees features; for pictures use render_mode")
        rival, seats = find_bot(setup.game, against, nodes), range(setup.game.players)
        self._lineups = [facing(setup.game, PUPPET, rival, seat) for seat in seats]
        self._guard = MoveGuard(setup.game, setup.on_illegal)
        self.action_space, self.observation_space = setup.action_space(()), setup.feature_space(())
        self.render_mode, self._running = setup.render_mode, False
        if self.render_mode:
            self.metadata = self.metadata | {"render_fps": self._camera.view.fps}

    @cached_property
    def _camera(self) -> "Camera":
        from botcade.envs.camera import Camera

        return Camera(self.setup.game)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        for _ in range(1000):  # The opponent may end an episode before the agent has moved.
            own, seat = self.np_random.integers([2**63, len(self._lineups)]).tolist()
            self.game, self._seat = self.setup.game.for_episode(own, own), seat
            self._batch, self._paid = Batch(self.game, self._lineups[seat], [own]), 0.0
            self._play_others()
            if self._running:
                return self._report()
        raise InputError("the opponent always ends the episode before the agent can move")

    def _play_others(self) -> None:
        batch, limit = self._batch, self.setup.limit(self.game)
        while not (batch.over or batch.tick >= limit or batch.acting()[0, self._seat]):
            batch.advance()
        self._running = not (batch.over or batch.tick >= limit)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise gymnasium.error.ResetNeeded("call reset() to begin an episode")
        batch, rows = self._batch, self.game.actions.checked(action)
        if len(rows) != 1:
            raise self.game.actions.refusal(action)
        if self.game.legal:
            self._guard(self._mask[None, None], rows[None], np.zeros(1, np.int64))
        batch.episodes.actions[0, self._seat] = rows[0]
        batch.advance()
        self._play_others()
        before, self._paid = self._paid, float(batch.episodes.returns[0, self._seat])
        obs, info = self._report()
        return obs, self._paid - before, batch.over, not (self._running or batch.over), info

    def _report(self) -> tuple[Array, dict[str, Any]]:
        batch, seat = self._batch, self._seat
        info = {
            name: values.item() for name, values in self.game.info(batch.episodes.states).items()
        }
        info |= {"seat": seat, "result": int(results(batch.episodes.returns[0])[seat])}
        masks = batch.legal() if self._running else None
        self._mask = (
            np.ones(len(self.game.actions.names), bool) if masks is None else masks[0, seat]
        )
        if self.game.legal:
            info["action_mask"] = self._mask.astype(np.int8)
        if self.render_mode == "human":
            self.render()
        return batch.observe(self.setup.observation)[0, seat].astype(np.float32), info

    def action_masks(self) -> Array:
        return self._mask.copy()

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        if "_batch" not in vars(self):
            raise gymnasium.error.ResetNeeded("call reset() before render()")
        draw = self._camera.show if self.render_mode == "human" else self._camera.picture
        return draw(self.game, self._batch.episodes.states[0], self._batch.tick)

    def close(self) -> None:
        if "_camera" in vars(self):
            self._camera.close()
