"""A game file that began as a pygame program, and opens a window of its own as it loads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def off_screen(source: str, imported: list[Path]) -> Iterator[list[Any]]:
    """While it loads, `set_mode` gives a surface in memory, which is added to the list.

    The real one would leave a dead window, and change its size when botcade opens its own.
    """
    screens: list[Any] = []
    texts = [source.encode(), *(path.read_bytes() for path in imported)]
    if not any(b"set_mode" in text for text in texts):
        yield screens
        return
    from unittest.mock import patch

    import pygame

    def set_mode(size: Any = (0, 0), *more: Any, **named: Any) -> Any:
        with patch.object(pygame.display, "set_mode", real):
            keep_display()
        screens.append(pygame.Surface(size if all(size) else (640, 360), depth=32))
        return screens[-1]

    def main_loop(*given: Any, **named: Any) -> None:
        raise RuntimeError(
            'its main loop runs as it loads; put that under `if __name__ == "__main__":`'
        )

    real = pygame.display.set_mode
    with (
        patch.object(pygame.display, "set_mode", set_mode),
        patch.multiple(pygame.event, get=main_loop, poll=main_loop, wait=main_loop),
    ):
        yield screens


def keep_display() -> None:
    """`convert` and `flip` need a window, even if it is hidden."""
    import pygame

    if pygame.display.get_surface() is None:
        pygame.display.set_mode((1, 1), pygame.HIDDEN)


def draws_on(screen: Any, draw: Callable[[], None]) -> bool:
    """A program's objects may go on drawing on its `screen`, whatever `draw` is handed."""
    before = screen.copy()
    screen.fill((1, 2, 3))
    blank = screen.get_buffer().raw
    draw()
    changed = screen.get_buffer().raw != blank
    screen.blit(before, (0, 0))
    return bool(changed)
