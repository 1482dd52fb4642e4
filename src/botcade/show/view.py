"""What a game gives to be seen and played: a view."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pygame

from botcade.core.types import Array
from botcade.show.paint import PALETTE, Colour, write


@dataclass(frozen=True)
class Scene:
    """What to draw: one or more episodes that began with the same seed, such as a generation's."""

    states: Array  # [episode, :]; those that ended stay as they ended
    tick: int  # steps since the start, which goes on a little after every episode has ended
    colours: Array = field(default_factory=lambda: np.zeros(1, int))  # an index for each episode
    labels: Sequence[str] = ()  # the name that goes with each colour, when bots are compared
    captions: Mapping[str, str] = field(default_factory=dict)
    overlay: bool = False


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
    ghosts = True  # whether it can draw several episodes at once; if not, bots go side by side

    def draw(self, surface: pygame.Surface, scene: Scene) -> None:
        raise NotImplementedError

    def control(self, controls: Controls) -> Sequence[float]:
        """The action that a person's input asks of player 0."""
        raise NotImplementedError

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
