"""An army in pygame, on `nav.Crowd`: select units, send them, and build walls in their way.

Drag with the left button to select, and click the right one to send. Hold W to build walls under
the pointer, and E to erase them.

    python army.py
"""

import sys

import numpy as np
import pygame

from botcade import nav

COLUMNS, ROWS, CELL = 64, 40, 16  # a cell's side is in pixels
GROUND, WALL, IDLE, MARCHING, CHOSEN = "#20262b", "#75828c", "#4f8fc0", "#f0b040", "#ffffff"


class Army:
    def __init__(self):
        # Indexed [x, y], so that positions are (x, y) too.
        self.walkable = np.ones((COLUMNS, ROWS), bool)
        self.walkable[24, :18] = self.walkable[24, 22:] = self.walkable[38:42, 10:30] = False
        self.grid = nav.Grid(self.walkable)
        positions = np.mgrid[3:17:1.4, 9:31:1.4].reshape(2, -1).T
        large = np.arange(len(positions)) % 5 == 0
        radii, speeds = np.where(large, 0.6, 0.35), np.where(large, 3.0, 4.5)
        self.crowd = nav.Crowd(self.grid, positions, radius=radii, speed=speeds)
        self.crowd.send((53, 20))
        self.chosen = np.ones(len(positions), bool)
        self.dragged_from = None

    def react(self, event):
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self.dragged_from = event.pos
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_RIGHT:
            self.crowd.send(np.divide(event.pos, CELL), self.chosen)
        elif event.type == pygame.MOUSEBUTTONUP and self.dragged_from:
            low, high = np.sort([self.dragged_from, event.pos], axis=0) / CELL
            positions = self.crowd.positions
            outside = np.hypot(*(positions - positions.clip(low, high)).T)
            self.chosen, self.dragged_from = outside < self.crowd.radii, None

    def build(self, pointer, wall):
        cell = pointer[0] // CELL, pointer[1] // CELL
        if 0 <= cell[0] < COLUMNS and 0 <= cell[1] < ROWS and self.walkable[cell] == wall:
            self.walkable[cell] = not wall
            self.grid.edit(cell, walkable=not wall)

    def draw(self, screen):
        screen.fill(GROUND)
        for x, y in np.argwhere(~self.walkable).tolist():
            screen.fill(WALL, (x * CELL, y * CELL, CELL, CELL))
        crowd = self.crowd
        centres, radii = (crowd.positions * CELL).tolist(), (crowd.radii * CELL).tolist()
        for centre, radius, idle, chosen in zip(
            centres, radii, crowd.arrived, self.chosen, strict=True
        ):
            pygame.draw.circle(screen, IDLE if idle else MARCHING, centre, radius)
            if chosen:
                pygame.draw.circle(screen, CHOSEN, centre, radius, 1)
        if self.dragged_from:
            low, high = np.sort([self.dragged_from, pygame.mouse.get_pos()], axis=0)
            pygame.draw.rect(screen, CHOSEN, (*low, *(high - low)), 1)


def main(frames):
    screen = pygame.display.set_mode((COLUMNS * CELL, ROWS * CELL))
    pygame.display.set_caption("Loading")
    nav.warm_up(nav.Crowd)
    pygame.display.set_caption("Drag: select.  Right click: send.  W: build.  E: erase.")
    army, clock = Army(), pygame.time.Clock()
    for _ in range(frames):
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return
            army.react(event)
        keys = pygame.key.get_pressed()
        if keys[pygame.K_w] or keys[pygame.K_e]:
            army.build(pygame.mouse.get_pos(), wall=keys[pygame.K_w])
        army.crowd.step(min(clock.tick(60) / 1000, 0.1))
        army.draw(screen)
        pygame.display.flip()


if __name__ == "__main__":
    main(frames=int(sys.argv[1]) if len(sys.argv) > 1 else sys.maxsize)
