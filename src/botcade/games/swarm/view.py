"""Drawing a swarm: the UFOs, their sight and energy, and one chosen UFO in full."""

import numpy as np
import pygame

from botcade.core.types import Array
from botcade.games.swarm import art
from botcade.games.swarm.game import Swarm
from botcade.games.swarm.observations import see_nearest, see_tutorial
from botcade.games.swarm.panel import Trend, draw_inputs
from botcade.games.swarm.rules import FULL_ENERGY
from botcade.games.swarm.ufos import FLYING
from botcade.show.paint import blend
from botcade.show.view import Controls, Scene, View

ARENA_SIZE, PANEL_HEIGHT = (1120, 630), 118
SHADES = 6  # of a hull, from spent to full
DETAILED = 6  # a UFO's least diameter in the picture for a sprite, and not just a dot
BLAST_SECONDS = 0.5
DIRECTIONS = (
    ({pygame.K_LEFT, pygame.K_a}, {pygame.K_RIGHT, pygame.K_d}),
    ({pygame.K_UP, pygame.K_w}, {pygame.K_DOWN, pygame.K_s}),
)
_SHOWN = ("goal x", "goal y", "vx", "vy", "x 1", "y 1", "vx 1", "vy 1")


class SwarmView(View):
    keys = "You are the yellow UFO: arrows or WASD fly it"
    ghosts = False
    size = ARENA_SIZE[0], ARENA_SIZE[1] + PANEL_HEIGHT

    def __init__(self, game: Swarm) -> None:
        self.game, self.rules, self.fps = game, game.rules, game.settings.fps
        arena = np.array(game.settings.arena)
        self._zoom = float(min(ARENA_SIZE / arena))
        self._corner = (ARENA_SIZE - arena * self._zoom) / 2
        self._diameter = round(self.rules.touch * self._zoom)
        margin = np.full(2, game.settings.margin)
        inside = pygame.Rect(
            self._placed(margin).tolist(), ((arena - 2 * margin) * self._zoom).tolist()
        )
        self._sky = art.sky(ARENA_SIZE, inside, self.rules.mortal)

        mishap = "deaths" if self.rules.mortal else "contacts"
        self._plotted = (
            f"{mishap}_per_minute",
            "speed" if self.rules.roaming else "goals_per_minute",
        )
        self._trend = Trend([name.replace("_per_", " a ") for name in self._plotted])
        self._chosen, self._playing = 0, False
        self._points = np.zeros((game.players, 2))  # where the UFOs were last drawn
        self._deaths = np.zeros(game.players, int)
        self._blasts: list[tuple[int, list[float]]] = []  # tick, and place
        self._tick, self._frames, self._frames_a_step = 0, 0, 1

    def _placed(self, points: Array) -> Array:
        return self._corner + points * self._zoom

    def control(self, controls: Controls) -> list[float]:
        self._chosen, self._playing = 0, True
        held = controls.held
        return [float(bool(held & more) - bool(held & less)) for less, more in DIRECTIONS]

    def react(self, controls: Controls) -> None:
        if controls.clicks and not self._playing:
            self._chosen = int(np.hypot(*(self._points - controls.pointer).T).argmin())

    def draw(self, surface: pygame.Surface, scene: Scene) -> None:
        ufos = scene.states[0]
        self._follow(ufos, scene.tick)
        surface.blit(self._sky, (0, 0))
        surface.set_clip(self._sky.get_rect())
        flying = np.flatnonzero(ufos["status"] == FLYING)
        if self._diameter >= DETAILED:
            self._draw_senses(surface, ufos, flying if scene.overlay else flying[:0], art.FAINT)
            self._draw_saucers(surface, ufos, flying)
        else:
            self._draw_dots(surface, ufos, flying)
        self._draw_senses(surface, ufos, flying[flying == self._chosen], art.CHOSEN)
        for tick, place in self._blasts:
            age = (scene.tick - tick) / (BLAST_SECONDS * self.fps)
            colour = blend(art.HURT, art.DUSK, age)
            pygame.draw.circle(surface, colour, place, 2 + self._diameter * (0.4 + age), 3)
        surface.set_clip(None)
        self._draw_panel(surface, ufos)
        self.draw_captions(surface, scene, {})

    def _follow(self, ufos: Array, tick: int) -> None:
        """Note what has happened since the last frame."""
        if tick < self._tick:
            self._blasts, self._deaths = [], ufos["deaths"].copy()
        if tick // self.fps != self._tick // self.fps:
            metrics = self.game.metrics(ufos[None])
            self._trend.note(tick / self.fps, [metrics[name][0] for name in self._plotted])
        self._blasts = [
            blast for blast in self._blasts if tick - blast[0] < BLAST_SECONDS * self.fps
        ]
        if self._diameter >= DETAILED and 0 < tick - self._tick <= self.fps // 4 + 1 and self._tick:
            died = self._points[ufos["deaths"] > self._deaths]
            self._blasts += [(tick, place) for place in died.tolist()]
        self._deaths = ufos["deaths"].copy()

        # A slow game is drawn several times a step. Gliding there hides that it moves in jumps.
        if tick != self._tick:
            self._frames_a_step = self._frames if 0 < self._frames <= 60 // self.fps + 1 else 1
            self._tick, self._frames = tick, 0
        self._frames += 1
        behind = max(0.0, 1 - self._frames / self._frames_a_step)
        places = [ufos[axis] + (ufos[f"last_{axis}"] - ufos[axis]) * behind for axis in "xy"]
        self._points = self._placed(np.stack(places, axis=1))

    def _draw_senses(
        self, surface: pygame.Surface, ufos: Array, shown: Array, colour: art.Colour
    ) -> None:
        """Sight circles, and lines to neighbours and goals."""
        for index in shown.tolist():
            ufo, centre = ufos[index], self._points[index].tolist()
            pygame.draw.aacircle(surface, colour, centre, max(6, self.rules.sight * self._zoom), 1)
            for other in self._points[ufo["near"][: ufo["in_sight"]]].tolist():
                pygame.draw.aaline(surface, colour, centre, other)
            if not self.rules.roaming:
                goal = self._placed(np.array([ufo["goal_x"], ufo["goal_y"]])).tolist()
                pygame.draw.aaline(surface, blend(colour, art.DUSK, 0.55), centre, goal)
                pygame.draw.aacircle(surface, colour, goal, max(3, self._diameter / 4), 2)

    def _draw_saucers(self, surface: pygame.Surface, ufos: Array, flying: Array) -> None:
        hulls = [blend(art.HURT, art.HEALTHY, shade / (SHADES - 1)) for shade in range(SHADES)]
        energy = ufos["energy"] / FULL_ENERGY
        look = np.where(ufos["touching"] > 0, 0, (energy * (SHADES - 1)).astype(int))
        look[(ufos["stubborn"] > 0) & (ufos["touching"] == 0)] = SHADES
        look[self._chosen] = SHADES + 1
        sprites = [art.saucer(self._diameter, hull) for hull in (*hulls, art.STUBBORN, art.CHOSEN)]
        corners = np.rint(self._points - self._diameter / 2).astype(int).tolist()
        surface.fblits([(sprites[look[index]], corners[index]) for index in flying.tolist()])
        for index in flying[energy[flying] < 1].tolist():
            bar = pygame.Rect(corners[index][0], corners[index][1] - 5, self._diameter, 3)
            pygame.draw.rect(surface, art.FAINT, bar)
            bar.width = max(1, round(bar.width * energy[index]))
            pygame.draw.rect(surface, art.HEALTHY, bar)

    def _draw_dots(self, surface: pygame.Surface, ufos: Array, flying: Array) -> None:
        side, pixels = max(1, self._diameter - 1), pygame.surfarray.pixels3d(surface)
        x, y = (
            np.clip(self._points[flying] - side // 2, 0, np.array(ARENA_SIZE) - side).astype(int).T
        )
        colours = np.where(ufos["touching"][flying, None] > 0, art.HURT, art.HEALTHY)
        for across, down in np.ndindex(side, side):
            pixels[x + across, y + down] = colours

    def _draw_panel(self, surface: pygame.Surface, ufos: Array) -> None:
        strip = pygame.Rect(0, ARENA_SIZE[1], ARENA_SIZE[0], PANEL_HEIGHT)
        surface.fill(art.PANEL, strip)
        left = pygame.Rect(14, strip.y + 8, 470, strip.h - 22)
        name = "tutorial" if self.rules.roaming else "nearest"
        features = self.game.observation(name).features
        row = np.zeros(len(features))
        (see_tutorial if self.rules.roaming else see_nearest)(self.rules, ufos, self._chosen, row)
        inputs = dict(zip(features, row.tolist(), strict=True))
        if not self.rules.roaming:
            inputs = {name: inputs[name] for name in _SHOWN}
        ufo = ufos[self._chosen]
        score = f"energy {ufo['energy']:.0f}" if self.rules.mortal else f"goals {ufo['goals']}"
        who = "You" if self._playing else f"UFO {self._chosen + 1} (click another)"
        draw_inputs(surface, left, f"{who}: {score}", inputs)
        self._trend.draw(surface, pygame.Rect(520, left.y, strip.w - 534, left.h))
