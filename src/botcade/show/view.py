"""What a game gives to be seen and played: a view."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pygame

from botcade.core.types import Array
from botcade.show.paint import PALETTE, Colour, write

FASTER_KEYS = {pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS}
SLOWER_KEYS = {pygame.K_MINUS, pygame.K_KP_MINUS}
WINDOW_KEYS = FASTER_KEYS | SLOWER_KEYS | {pygame.K_ESCAPE, *map(ord, "pnoq")}


@dataclass(frozen=True)
class Scene:
    """What to draw: one or more episodes that began with the same seed, such as a generation's."""

    states: Array  # [episode, :]; those that ended stay as they ended
    tick: int  # steps since the start, which goes on a little after every episode has ended
    colours: Array = field(default_factory=lambda: np.zeros(1, int))  # an index for each episode
    labels: Sequence[str] = ()  # the name that goes with each colour, when bots are compared
    captions: Mapping[str, str] = field(default_factory=dict)
    overlay: bool = False
    ended: Array = field(default_factory=lambda: np.zeros(1, bool))  # for each episode
    leader: int = 0  # the episode that is doing best


@dataclass
class Controls:
    """A person's input since the last step. Keys are pygame's key codes."""

    held: set[int] = field(default_factory=set)
    pressed: set[int] = field(default_factory=set)
    clicks: set[int] = field(default_factory=set)  # mouse buttons
    pointer: tuple[int, int] = (0, 0)
    motion: tuple[int, int] = (0, 0)


class View:
    """Draws a game's states, and never changes them. P, N, O, Q, + and - belong to the window."""

    size: tuple[int, int]
    fps: int  # the game's steps a second
    linger = 0  # steps that the ending stays on screen
    keys = ""  # how to play, in a line
    captures_mouse = False  # in `play`, until Esc frees it
    ghosts = True  # whether it can draw several bots at once; if not, they go side by side
    only_blits = False  # whether, overlay apart, it only blits sprites that never change
    copies = 1  # that `train --watch` shows of a learner's one network
    draws_captions = True  # if not, they go in a strip below it
    waits = False  # in `play`, for the person to choose each move
    takes_clicks = True  # if not, a game that waits gets a button for each move

    def draw(self, surface: pygame.Surface, scene: Scene) -> None:
        raise NotImplementedError

    def control(self, controls: Controls) -> Sequence[float]:
        """The action that a person's input asks of their player."""
        raise NotImplementedError

    def choose(self, controls: Controls, state: Array, legal: Any) -> Sequence[float] | None:
        """`control`, for a view that needs the state or the mask of moves. None is no move yet."""
        return self.control(controls)

    def react(self, controls: Controls) -> None:
        """Input that changes only what is shown, in `watch` too."""

    def draw_captions(
        self,
        surface: pygame.Surface,
        scene: Scene,
        own: Mapping[str, str],
        palette: Sequence[Colour] = PALETTE,
    ) -> None:
        """The scene's captions and the view's `own`, then the bots' names in their colours."""
        size = max(16, min(self.size) // 17)
        corner = size // 3, size // 3
        for name, value in {**scene.captions, **own}.items():
            corner = write(surface, f"{name} {value}", size, topleft=corner).bottomleft
        for index, label in enumerate(scene.labels):
            colour = palette[index % len(palette)]
            corner = write(surface, label, size, colour, topleft=corner).bottomleft
