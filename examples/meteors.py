"""A usual neat-python and pygame program: ships learn to dodge meteors at 30 frames a second.

botcade run examples/meteors.py          # at that speed
botcade run --fast examples/meteors.py   # as fast as it can go
"""

import random
from pathlib import Path

import neat
import pygame

WIDTH, HEIGHT = 480, 640
FRAME_RATE, MOST_FRAMES = 30, 1500
SHIP_SPEED, METEOR_SPEED, FRAMES_BETWEEN_METEORS = 12, 10, 30
METEOR_SIZE = 110


def draw(screen, font, ships, meteors):
    screen.fill("midnightblue")
    for meteor in meteors:
        pygame.draw.ellipse(screen, "tan", meteor)
    for _, _, ship in ships:
        pygame.draw.polygon(screen, "gold", (ship.midtop, ship.bottomleft, ship.bottomright))
    screen.blit(font.render(f"{len(ships)} ships", True, "white"), (10, 10))
    pygame.display.flip()


def eval_genomes(genomes, config):
    screen, clock = pygame.display.get_surface(), pygame.time.Clock()
    font, ships, meteors = pygame.font.Font(None, 32), [], []
    for _, genome in genomes:
        network = neat.nn.FeedForwardNetwork.create(genome, config)
        ships.append((genome, network, pygame.Rect(WIDTH // 2, HEIGHT - 50, 30, 30)))
        genome.fitness = 0

    for frame in range(MOST_FRAMES):
        clock.tick(FRAME_RATE)
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            raise SystemExit
        if frame % FRAMES_BETWEEN_METEORS == 0:
            left = random.randrange(-METEOR_SIZE // 2, WIDTH - METEOR_SIZE // 2)
            meteors.append(pygame.Rect(left, -METEOR_SIZE, METEOR_SIZE, METEOR_SIZE))
        meteors = [meteor.move(0, METEOR_SPEED) for meteor in meteors if meteor.top < HEIGHT - 20]
        for genome, network, ship in ships:
            places = ship.centerx, meteors[0].centerx
            (steering,) = network.activate([2 * place / WIDTH - 1 for place in places])
            ship.x += round((2 * steering - 1) * SHIP_SPEED)
            ship.clamp_ip(screen.get_rect())
            genome.fitness += 1
        ships = [entry for entry in ships if entry[2].collidelist(meteors) < 0]
        if not ships:
            break
        draw(screen, font, ships, meteors)


if __name__ == "__main__":
    pygame.init()
    pygame.display.set_mode((WIDTH, HEIGHT))
    parts = neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
    config = neat.Config(neat.DefaultGenome, *parts, Path(__file__).with_name("xor.cfg"))
    config.pop_size, config.no_fitness_termination = 30, True
    population = neat.Population(config)
    population.add_reporter(neat.StdOutReporter(False))
    print(population.run(eval_genomes, 20))
