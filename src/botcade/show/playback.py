"""Bots playing one episode in view: what the window and the recorder both show."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pygame

from botcade.core import rng
from botcade.core.batch import Batch
from botcade.core.bot import Bot
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.matches import facing
from botcade.core.seats import results
from botcade.show.network_panel import NetworkPanel
from botcade.show.paint import BACKDROP, text_width, write
from botcade.show.view import Scene, View

STRIP, STRIP_TEXT = 30, 22  # the height of the strip below a game, and of its text
TRIAL_EPISODES, TRIAL_STEPS = 8, 60  # to see whether a game's seeds make any difference
STARTING_SECONDS = 6  # from the first copy's start to the last's
RESULT_SECONDS = 2  # that the end of a match stays on screen


def view_of(game: Game, make_view: Callable[[], View | None]) -> View:
    view = make_view()
    if view is None:
        raise InputError(f"{game.name} has no view, so there is nothing to show")
    return view


def _play_alike(batch: Batch) -> bool:
    batch.advance(TRIAL_STEPS)
    obs = batch.observe()
    return bool((obs == obs[0]).all())


@dataclass(frozen=True)
class Opponent:
    name: str
    bot: Bot


@dataclass
class Playback:
    """Each of `bots` plays the episode of `seed`, `count` times at once with its brains in turn.

    Against an `opponent` it has only the one `seat`. Copies of a trained bot would all do the
    same, so where the view allows it they play other seeds, or else start one after another.
    """

    game: Game
    make_view: Callable[[], View | None]
    bots: Mapping[str, Bot]
    seed: int
    count: int = 1
    max_steps: int | None = None
    overlay: bool = False
    network: bool = False
    captions: dict[str, str] = field(default_factory=dict)
    opponent: Opponent | None = None
    seat: int = 0

    def __post_init__(self) -> None:
        self.view = view_of(self.game, self.make_view)
        self.batches = [self._start(bot) for bot in self.bots.values()]
        for batch in self.batches:
            batch.advance(0)  # compiles now, so that the picture does not freeze at the first step
        self.tick = 0
        self.linger = max(self.view.linger, RESULT_SECONDS * self.view.fps * bool(self.opponent))
        self._ended_at: int | None = None
        self._views = [self.view]
        if not self.view.ghosts:
            self._views += [view_of(self.game, self.make_view) for _ in self.batches[1:]]
        captioned = not self.view.draws_captions and (self.captions or len(self.bots) > 1)
        self._strip = STRIP if captioned or self.opponent else 0

    def _start(self, bot: Bot) -> Batch:
        brains, players = np.arange(self.count) % bot.brains, bot
        if self.opponent:
            players = facing(self.game, bot, self.opponent.bot, self.seat)
            cast = np.tile(players.seating, (self.count, 1))
            cast[:, self.seat] = brains
            brains = cast
        elif self.count == 1:
            return Batch(self.game, bot, [self.seed])
        own = [self.seed, *rng.seeds(self.seed, rng.Stream.BOTS, self.count - 1).tolist()]
        if self.view.ghosts or bot.brains > 1 or bot.saved is None or self.count == 1:
            return Batch(self.game, players, [self.seed] * self.count, brains, own)
        batch = Batch(self.game, players, own, brains)
        if _play_alike(Batch(self.game, players, own[:TRIAL_EPISODES], brains[:TRIAL_EPISODES])):
            gap = math.ceil(STARTING_SECONDS * self.view.fps / self.count / bot.every) * bot.every
            # An episode that seems to be ahead waits until the batch has caught up.
            batch.episodes.steps[:] = gap * np.arange(self.count)
        return batch

    @cached_property
    def _panel(self) -> NetworkPanel | None:
        first = next(iter(self.bots.values()))
        height = self.view.size[1] + self._strip
        return NetworkPanel(first, height) if first.diagram and first.saved else None

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.view.size[0] * len(self._views), self.view.size[1] + self._strip
        if self.network and self._panel:
            return width + self._panel.size[0], self._panel.size[1]
        return width, height

    @property
    def ended(self) -> bool:
        """Whether play has stopped, though the ending may still be on screen."""
        return self._ended_at is not None

    @property
    def finished(self) -> bool:
        return self._ended_at is not None and self.tick >= self._ended_at + self.linger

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

    def result(self, batch: Batch) -> int:
        """1 if `seat` has won the batch's first episode, 0 for a draw and -1 if it has lost."""
        return int(results(batch.episodes.returns)[0, self.seat])

    def _scenes(self) -> list[Scene]:
        names = list(self.bots) if len(self.bots) > 1 else []
        if self.view.ghosts:
            states = np.concatenate([batch.episodes.states for batch in self.batches])
            colours = np.arange(len(states)) // (self.count if names else 1)
            return [Scene(states, self.tick, colours, names, self.captions, self.overlay)]
        scenes = []
        for index, batch in enumerate(self.batches):
            run = batch.episodes
            leader = int(np.lexsort((-run.returns[:, self.seat], run.done))[0])
            scene = Scene(
                run.states, self.tick, labels=names[index : index + 1], captions=self.captions,
                overlay=self.overlay, ended=run.done, leader=leader,
            )  # fmt: skip
            scenes.append(scene)
        return scenes

    def _status(self, name: str, batch: Batch) -> str:
        """What the strip below a bot's game says."""
        parts = [f"{caption} {value}" for caption, value in self.captions.items()]
        if self.count > 1:
            parts.append(f"{np.count_nonzero(~batch.episodes.done)} of {self.count} playing")
        if self.opponent and self.ended and self.count == 1:
            verb = ("drew with", "beat", "lost to")[self.result(batch)]
            parts.append(f"{name} {verb} {self.opponent.name}")
        elif self.opponent:
            parts.append(f"{name} (player {self.seat + 1}) against {self.opponent.name}")
        elif len(self.bots) > 1:
            parts.insert(0, name)
        return "    ".join(parts)

    def draw(self, surface: pygame.Surface) -> None:
        width, height = self.view.size
        panel = self._panel if self.network else None
        if self._strip or panel:
            surface.fill(BACKDROP)
        panes = zip(self._views, self._scenes(), self.bots, self.batches, strict=False)
        for index, (view, scene, name, batch) in enumerate(panes):
            view.draw(surface.subsurface((index * width, 0), view.size), scene)
            if self._strip:
                text = self._status(name, batch)
                size = min(STRIP_TEXT, STRIP_TEXT * (width - 16) // text_width(text, STRIP_TEXT))
                write(surface, text, max(size, 8), midleft=(index * width + 8, height + STRIP // 2))
        if panel:
            run, copies = self.batches[0].episodes, next(iter(self.bots.values())).brains == 1
            memory = run.memory[np.argmin(run.done) if copies else 0, self.seat]
            panel.draw(surface, width * len(self._views), memory)
