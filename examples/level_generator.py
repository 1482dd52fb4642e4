"""Breed a level that is busy but fair, with `botcade.check` as the fitness function.

python examples/level_generator.py [GENERATIONS]
"""

import sys
from pathlib import Path

import numpy as np

import botcade

ROWS, STRETCHES, STRETCH_WIDTH = 16, 30, 3
POPULATION, PARENTS = 24, 6
WANTED_FORGIVENESS = 0.6
chance = np.random.default_rng(0)


def random_genes(count):
    """For each stretch of the level: its height (0 is a pit) and whether an enemy is on it."""
    return np.stack([chance.integers(0, 8, count), chance.random(count) < 0.2], axis=1)


def level_of(genes):
    heights, enemies = np.pad(genes, ((2, 2), (0, 0))).T
    heights[:2] = heights[-2:] = 2  # somewhere to start and to finish
    grid = np.where(np.arange(ROWS, 0, -1)[:, None] <= heights.repeat(STRETCH_WIDTH), "X", "-")
    for stretch in np.flatnonzero(enemies * heights):
        grid[ROWS - 1 - heights[stretch], stretch * STRETCH_WIDTH + 1] = "g"
    return grid


def fitness(verdict):
    """Any winnable level beats any other; the others are ranked by how far one can get."""
    if verdict.verdict != "winnable":
        return verdict.furthest_column - 1000
    return verdict.jumps - 50 * abs(verdict.forgiveness - WANTED_FORGIVENESS)


def mutated(genes):
    changed = chance.random(STRETCHES) < 0.1
    return np.where(changed[:, None], random_genes(STRETCHES), genes)


population = [random_genes(STRETCHES) for _ in range(POPULATION)]
for generation in range(int(sys.argv[1]) if len(sys.argv) > 1 else 20):
    verdicts = botcade.check("platformer", levels=map(level_of, population), nodes=20_000)
    ranking = np.argsort([-fitness(verdict) for verdict in verdicts], kind="stable")
    print(f"generation {generation + 1}: {verdicts[ranking[0]].summary}")
    parents = [population[index] for index in ranking[:PARENTS]]
    population = parents + [mutated(parents[n % PARENTS]) for n in range(POPULATION - PARENTS)]

Path("bred.txt").write_text("".join("".join(row) + "\n" for row in level_of(population[0])))
botcade.check("platformer", "bred.txt", report="bred.png")
print("Wrote bred.txt and bred.png")
