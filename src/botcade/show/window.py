"""The window: it paces a playback, draws it, and passes on the keys."""

import textwrap
from typing import Self

import pygame

from botcade.core.errors import InputError
from botcade.show.paint import write
from botcade.show.person import PersonPlaying
from botcade.show.playback import Playback
from botcade.show.view import FASTER_KEYS, SLOWER_KEYS, Controls

FRAME_RATE = 60
MOST_SKIPPED = 6  # frames
SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16, 64, 256)
HELP = "P pause   + - speed   N network   O overlay   Q quit"
HELP_FRAMES = 4 * FRAME_RATE
# SDL falls back on these, which show nothing, when there is no display.
BLIND_DRIVERS = ("dummy", "offscreen", "evdev")


class Window:
    """Use it in a `with` block. Speed, pause and the toggles last from one playback to the next."""

    def __init__(self, title: str, needs_display: bool = True) -> None:
        try:
            pygame.display.init()
            blind = pygame.display.get_driver() in BLIND_DRIVERS and needs_display
        except pygame.error:
            blind = True
        if blind:
            raise InputError(
                "there is no display to open a window on; "
                "`botcade watch GAME --record FILE.gif` needs none"
            )
        pygame.display.set_caption(title)
        self.closed = False
        self.paused = False
        self._speed = SPEEDS.index(1)
        self._flipped: set[str] = set()
        self._controls = Controls()
        self._frames_shown = 0
        self._clock = pygame.time.Clock()
        self._canvas: pygame.Surface | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.closed = True
        pygame.display.quit()

    def show(self, playback: Playback) -> None:
        """Run a playback until it finishes, Enter skips it, or the window is closed."""
        for name in self._flipped:
            setattr(playback, name, not getattr(playback, name))
        self._open(playback.size)
        person = playback if isinstance(playback, PersonPlaying) else None
        # A game that runs by the clock waits for the first key.
        owed, unstarted = 0.0, person is not None and not person.waits
        frames = 1  # how many the last picture took
        while not playback.finished:
            controls = self._read_events(playback, playing=person is not None)
            if self.closed or (person is None and pygame.K_RETURN in controls.pressed):
                break
            unstarted = unstarted and not (controls.pressed or controls.clicks)
            if not (self.paused or unstarted):
                pace = frames * SPEEDS[self._speed] * playback.view.fps / FRAME_RATE
                owed = 1.0 if person and person.awaited else owed + pace
            steps, owed = int(owed), owed % 1
            if person is None:
                playback.view.react(controls)
                self._forget_presses()
                playback.advance(steps)
            else:
                for _ in range(steps):
                    playback.view.react(controls)
                    person.step(controls)
                    self._forget_presses()
            canvas = self._open(playback.size)
            playback.draw(canvas)
            self._present(canvas, playback.view.keys if unstarted else None, playback.view.size[1])
            milliseconds = self._clock.tick(FRAME_RATE) or 0
            # A crowd that is slow to draw keeps its pace. A person's game slows down instead.
            if person is None:
                frames = min(max(1, round(milliseconds * FRAME_RATE / 1000)), MOST_SKIPPED)
        self._forget_presses()

    def show_frame(self, frame: pygame.Surface, fps: int) -> None:
        """Show one picture, for a caller that runs the game itself."""
        self._open(frame.get_size())
        self._frames_shown = HELP_FRAMES  # its keys do nothing here
        pygame.event.pump()
        self._present(frame, None, frame.height)
        self._clock.tick(fps)

    def _open(self, size: tuple[int, int]) -> pygame.Surface:
        if self._canvas is None or self._canvas.get_size() != size:
            desktop = pygame.display.get_desktop_sizes()[0]
            room = 0.9 * min(desktop[0] / size[0], desktop[1] / size[1])
            zoom = min(room, 2 if room >= 2 and max(size) < 600 else 1)
            pygame.display.set_mode((int(size[0] * zoom), int(size[1] * zoom)), pygame.RESIZABLE)
            self._canvas = pygame.Surface(size, depth=32)
        return self._canvas

    def _picture_rect(self) -> pygame.Rect:
        screen = pygame.display.get_surface()
        assert self._canvas is not None and screen is not None
        return self._canvas.get_rect().fit(screen.get_rect())

    def _forget_presses(self) -> None:
        self._controls.pressed.clear()
        self._controls.clicks.clear()
        self._controls.motion = (0, 0)

    def _read_events(self, playback: Playback, playing: bool) -> Controls:
        controls, wants_mouse = self._controls, playing and playback.view.captures_mouse
        if not controls.clicks:
            self._point_at(pygame.mouse.get_pos())
        for event in pygame.event.get():
            captured = pygame.event.get_grab()
            if event.type == pygame.QUIT:
                self.closed = True
            elif event.type == pygame.KEYUP:
                controls.held.discard(event.key)
            elif event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE and wants_mouse:
                _capture_mouse(False)
            elif event.type == pygame.KEYDOWN and not self._window_key(
                event.key, playback, playing
            ):
                controls.held.add(event.key)
                controls.pressed.add(event.key)
            elif event.type == pygame.MOUSEBUTTONDOWN and wants_mouse and not captured:
                _capture_mouse(True)
            elif event.type == pygame.MOUSEBUTTONDOWN:
                controls.clicks.add(event.button)
                self._point_at(event.pos)
            elif event.type == pygame.MOUSEMOTION and captured:
                controls.motion = (
                    controls.motion[0] + event.rel[0],
                    controls.motion[1] + event.rel[1],
                )
        return controls

    def _point_at(self, place: tuple[int, int]) -> None:
        assert self._canvas is not None
        picture, (x, y) = self._picture_rect(), place
        zoom = self._canvas.width / max(1, picture.width)
        self._controls.pointer = int((x - picture.x) * zoom), int((y - picture.y) * zoom)

    def _window_key(self, key: int, playback: Playback, playing: bool) -> bool:
        """Act on a key if it is one of the window's own."""
        if key in (pygame.K_q, pygame.K_ESCAPE):
            self.closed = True
        elif key == pygame.K_p or (key == pygame.K_SPACE and not playing):
            self.paused = not self.paused
        elif key in FASTER_KEYS | SLOWER_KEYS:
            self._speed = min(
                max(self._speed + (1 if key in FASTER_KEYS else -1), 0), len(SPEEDS) - 1
            )
        elif key in (pygame.K_n, pygame.K_o):
            name = "network" if key == pygame.K_n else "overlay"
            setattr(playback, name, not getattr(playback, name))
            self._flipped ^= {name}
        else:
            return False
        return True

    def _present(self, canvas: pygame.Surface, prompt: str | None, height: int) -> None:
        """`height` is the game's own, without any strip below it."""
        screen, picture = pygame.display.get_surface(), self._picture_rect()
        assert screen is not None
        if picture.size == canvas.get_size() == screen.get_size():
            screen.blit(canvas, picture)
        else:
            screen.fill((0, 0, 0))
            scale = (
                pygame.transform.smoothscale
                if picture.w < canvas.get_width()
                else pygame.transform.scale
            )
            screen.blit(scale(canvas, picture.size), picture)
        self._frames_shown += 1
        if self.paused or prompt:
            text = "Paused" if self.paused else str(prompt)
            letters = max(12, picture.w // 10)
            lines = [line for part in text.split("\n") for line in textwrap.wrap(part, letters)]
            for row, line in enumerate(lines):
                write(screen, line, 30, center=(picture.centerx, picture.h * 0.62 + 30 * row))
        if self.paused or self._frames_shown < HELP_FRAMES:
            bottom = picture.top + picture.h * height // canvas.height
            write(screen, HELP, min(20, picture.w // 21), midbottom=(picture.centerx, bottom - 4))
        if SPEEDS[self._speed] != 1:
            write(
                screen, f"{SPEEDS[self._speed]:g}x", 28, topright=(picture.right - 8, picture.y + 8)
            )
        pygame.display.flip()


def _capture_mouse(captured: bool) -> None:
    # Grabbed and hidden, the pointer reports motion without ever reaching an edge.
    pygame.event.set_grab(captured)
    pygame.mouse.set_visible(not captured)
