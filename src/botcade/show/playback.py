"""Bots playing one episode in view: what the window and the recorder both show."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pygame

from botcade.core import rng
from botcade.core.batch import Batch
from botcade.core.bot import Bot
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.show.network_panel import NetworkPanel
from botcade.show.view import Scene, View


def view_of(game: Game, make_view: Callable[[], View | None]) -> View:
    view = make_view()
    if view is None:
        raise InputError(f"{game.name} has no view, so there is nothing to show")
    return view


@dataclass
class Playback:
    """Each of `bots` plays the episode of `seed`, `count` times at once with its brains in turn."""

    game: Game
    make_view: Callable[[], View | None]
    bots: Mapping[str, Bot]
    seed: int
    count: int = 1
    max_steps: int | None = None
    overlay: bool = False
    network: bool = False
    captions: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.view = view_of(self.game, self.make_view)
        self.batches = [self._start(bot) for bot in self.bots.values()]
        for batch in self.batches:
            batch.advance(0)  # compiles now, so that the picture does not freeze at the first step
        self.tick = 0
        self._ended_at: int | None = None
        self._views = [self.view]
        if not self.view.ghosts:
            self._views += [view_of(self.game, self.make_view) for _ in self.batches[1:]]
        self.size = self.view.size[0] * len(self._views), self.view.size[1]
        first = self.batches[0].bot
        self._panel = NetworkPanel(first, self.view.size) if first.diagram and first.saved else None

    def _start(self, bot: Bot) -> Batch:
        if self.count == 1:
            return Batch(self.game, bot, [self.seed])
        own = [self.seed, *rng.seeds(self.seed, rng.Stream.BOTS, self.count - 1).tolist()]
        brains = np.arange(self.count) % bot.brains
        return Batch(self.game, bot, [self.seed] * self.count, brains, own)

    @property
    def ended(self) -> bool:
        """Whether play has stopped, though the ending may still be on screen."""
        return self._ended_at is not None

    @property
    def finished(self) -> bool:
        return self._ended_at is not None and self.tick >= self._ended_at + self.view.linger

    def advance(self, steps: int = 1) -> None:
        if steps == 0:
            return
        if self.max_steps is not None and not self.ended:
            steps = min(steps, self.max_steps - self.tick)
        self.tick += steps
        if not self.ended:
            for batch in self.batches:
                batch.advance(steps)
            if self.tick == self.max_steps or all(batch.over for batch in self.batches):
                self._ended_at = self.tick

    def draw(self, surface: pygame.Surface) -> None:
        names = list(self.bots) if len(self.bots) > 1 else []
        if len(self._views) == 1:
            states = np.concatenate([batch.episodes.states for batch in self.batches])
            colours = np.arange(len(states)) // (self.count if names else 1)
            scenes = [Scene(states, self.tick, colours, names, self.captions, self.overlay)]
        else:
            scenes = [
                Scene(batch.episodes.states, self.tick, labels=[name], overlay=self.overlay)
                for name, batch in zip(names, self.batches, strict=True)
            ]
        for index, (view, scene) in enumerate(zip(self._views, scenes, strict=True)):
            view.draw(surface.subsurface((index * view.size[0], 0), view.size), scene)
        if self.network and self._panel:
            run = self.batches[0].episodes
            self._panel.draw(surface, run.memory[np.argmin(run.done), 0])
