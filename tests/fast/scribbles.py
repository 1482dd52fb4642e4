"""Draws at random in every way that it knows, and prints what it is told and what it sees."""

import random
import zlib

import numpy as np
import pygame
import pygame.freetype
from pygame import draw, gfxdraw

pygame.init()
SIZE = (64, 48)
font = pygame.freetype.Font(None, 12)


def colour():
    return [random.randrange(256) for _ in range(3)]


def point():
    return [random.uniform(-20, 70), random.randint(-20, 60)]


def box():
    return pygame.Rect(point(), (random.randint(-2, 40), random.randint(-2, 40)))


def image(size, flags=0, alpha=255):
    made = pygame.Surface(size, flags)
    made.fill([*colour(), alpha])
    made.fill([*colour(), alpha], (2, 2, 5, 5))
    return made


def pixels(surface):
    return zlib.crc32(pygame.image.tobytes(surface, "RGB"))


def moved_afterwards(shape):
    rect, paint = box(), colour()
    told = shape(screen, paint, rect)
    rect.x, paint[0] = 0, 0
    return told


def through_a_view(surface):
    pygame.surfarray.pixels3d(surface)[1:4] = 9


def through_pixel_array(surface):
    with pygame.PixelArray(surface) as array:
        array[2:5] = (1, 2, 3)


def copied_by_blit():
    other = pygame.Surface(SIZE)
    other.blits([(screen, (1, 1))])
    return pixels(other)


def any_image():
    return random.choice(images)


DRAWS = [
    lambda: screen.blit(any_image(), point()),
    lambda: screen.blit(any_image(), box(), box()),
    lambda: screen.blit(source=any_image(), dest=point(), area=(1, 1, 4, 4)),
    lambda: screen.blit(any_image(), pygame.Vector2(point()), None, pygame.BLEND_ADD),
    lambda: screen.blit(random.choice(images[:3]), (0, 0)),
    lambda: screen.blits((any_image(), point()) for _ in range(2)),
    lambda: screen.fill(colour()) if random.random() < 0.2 else screen.fill("red", box()),
    lambda: screen.fill(colour(), box(), pygame.BLEND_SUB),
    lambda: moved_afterwards(draw.rect),
    lambda: moved_afterwards(draw.ellipse),
    lambda: draw.rect(screen, colour(), box(), width=2, border_radius=3),
    lambda: draw.circle(screen, pygame.Color(colour()), np.array(point()), 9),
    lambda: draw.aalines(screen, colour(), True, [point(), pygame.Vector2(point()), point()]),
    lambda: draw.line(surface=screen, color=colour(), start_pos=point(), end_pos=point()),
    lambda: gfxdraw.box(screen, (3, 3, 20, 20), [*colour(), 99]),
    lambda: screen.blit(any_image(), "here"),
    lambda: screen.fill("no colour"),
]
CHANGES = [
    lambda: any_image().fill(colour(), box()),
    lambda: any_image().set_alpha(random.choice([90, 255])),
    lambda: any_image().set_at((1, 1), colour()),
    lambda: any_image().blit(image((9, 9)), point()),
    lambda: draw.circle(any_image(), colour(), (4, 4), 3),
    lambda: pygame.transform.scale(image((9, 9)), SIZE, images[0]) and None,
    lambda: through_a_view(random.choice([screen, any_image()])),
    lambda: through_pixel_array(random.choice([screen, any_image()])),
    lambda: shared.fill(random.randrange(256)),
    lambda: screen.set_clip(random.choice([None, None, (5, 5, 40, 30)])),
    lambda: screen.scroll(3, 1),
    lambda: font.render_to(screen, (5, 5), "hi", colour()),
]
SENSES = [
    lambda: pixels(screen),
    lambda: [screen.get_at((x, 20)) for x in range(0, 64, 7)],
    lambda: pixels(pygame.display.get_surface().copy()),
    lambda: pixels(pygame.transform.scale(screen, (16, 12))),
    lambda: int(pygame.surfarray.array3d(screen).sum()),
    lambda: pygame.transform.average_color(screen),
    lambda: pygame.mask.from_threshold(screen, "red", (99, 99, 99)).count(),
    copied_by_blit,
]

for seed in range(150):
    random.seed(seed)
    screen = pygame.display.set_mode(SIZE)
    screen.set_clip(None)
    shared = np.zeros((8, 8, 3), np.uint8)
    images = [image(SIZE), image(SIZE, pygame.SRCALPHA), image(SIZE, pygame.SRCALPHA, 120)]
    images += [image((30, 30)), image((12, 12)), images[0].subsurface((1, 1, 9, 9))]
    images[4].set_colorkey(images[4].get_at((0, 0)))
    if seed % 5 == 0:
        images.append(pygame.image.frombuffer(shared, (8, 8), "RGB"))
    weights = [random.random() ** 3 for _ in DRAWS]
    for _ in range(12):
        for action in random.choices(DRAWS, weights, k=5) + random.sample(CHANGES, seed % 2):
            try:
                print(seed, action())
            except (TypeError, ValueError) as error:
                print(seed, type(error))
        if random.random() < 0.25:
            print(seed, random.choice(SENSES)())
        pygame.display.flip()
    print(seed, pixels(screen))

corner = screen.subsurface((0, 0, 9, 9))
pygame.display.flip()
pygame.display.flip()
screen.fill("blue")
print(corner.get_at((1, 1)))
