"""botcade's steering rule in a plain pygame program: two crowds cross a square, again and again.

python examples/crowd.py [FRAMES]
"""

import sys

import numpy as np
import pygame

from botcade.games.swarm.steer import Steering

WIDTH, HEIGHT, RADIUS, SPEED = 900, 600, 9, 70
frames_left = int(sys.argv[1]) if len(sys.argv) > 1 else float("inf")

block = np.mgrid[40:200:32, 60:560:32].reshape(2, -1).T.astype(float)
positions = np.vstack([block, (WIDTH, HEIGHT) - block])
homes, goals = positions.copy(), (WIDTH, 0) + positions * (-1, 1)
velocities = np.zeros_like(positions)
steering = Steering(RADIUS, SPEED, bounds=(RADIUS, RADIUS, WIDTH - RADIUS, HEIGHT - RADIUS))

screen, clock = pygame.display.set_mode((WIDTH, HEIGHT)), pygame.time.Clock()
while frames_left and not pygame.event.get(pygame.QUIT):
    frames_left -= 1
    seconds = min(clock.tick(60) / 1000, 1 / 30)
    velocities = steering.steer(positions, velocities, goals, seconds)
    positions += velocities * seconds

    arrived = np.hypot(*(goals - positions).T) < RADIUS
    homes[arrived], goals[arrived] = goals[arrived], homes[arrived]

    screen.fill("gray10")
    for index, position in enumerate(positions.tolist()):
        pygame.draw.circle(screen, "gold" if index < len(block) else "skyblue", position, RADIUS)
    pygame.display.flip()
