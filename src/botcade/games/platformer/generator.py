"""Seeded levels: stretches of ground, each with one obstacle that can always be passed."""

import random
from collections.abc import Sequence

from botcade.games.platformer.settings import Difficulty

ROWS, LOWEST, HIGHEST = 16, 14, 10  # the last two are rows of the ground's surface
HARDNESS = {"easy": 0.1, "medium": 0.5, "hard": 0.95}
RUNWAY = 8  # columns of plain ground at each end
LONGEST_PIECE = 72
# Each kind of obstacle, and the hardness from which it appears.
PIECES = {
    "pit": 0.0, "pipe": 0.0, "enemies": 0.0, "blocks": 0.0, "step": 0.0, "stairs": 0.05,
    "tunnel": 0.2, "islands": 0.25, "cannon": 0.3, "tower": 0.4, "pillars": 0.6,
}  # fmt: skip
STAPLES = ("pit", "pipe", "enemies")  # every level has these
JUMBLE = (
    "crowd", "crowd", "clutter", "roof", "ledge", "cliff", "cliff", "posts", "ramp", "bridge",
    "bridge", "rubble", "rubble", "hills",
)  # fmt: skip
ENEMIES = {"g": 0.0, "k": 0.1, "r": 0.2, "y": 0.3, "G": 0.4, "K": 0.5, "R": 0.7, "Y": 0.9}


class _Builder:
    """Lays a level down from left to right. Heights are counted in tiles above the ground."""

    def __init__(self, seed: int, hardness: float, columns: int) -> None:
        # Only `random()` is promised to give the same numbers in every version of Python.
        self.chance = random.Random(seed).random
        self.hardness = hardness
        self.grid = [bytearray(b"-" * (columns + LONGEST_PIECE)) for _ in range(ROWS)]
        self.at, self.floor = 0, LOWEST

    def between(self, low: int, high: int) -> int:
        return low + int(self.chance() * (high - low + 1))

    def scaled(self, low: int, easiest: int, hardest: int) -> int:
        """From `low` up to a limit that grows with the hardness."""
        return self.between(low, round(easiest + self.hardness * (hardest - easiest)))

    def one_of(self, choices: Sequence[str]) -> str:
        return choices[int(self.chance() * len(choices))]

    def put(self, text: str, height: int, offset: int = 0) -> None:
        start = self.at + offset
        self.grid[self.floor - height][start : start + len(text)] = text.encode()

    def ground(self, width: int, tile: str = "X", height: int = 0) -> None:
        """Move on by `width` columns of ground, with `height` tiles stacked on each."""
        columns, stack, soil = slice(self.at, self.at + width), tile.encode() * width, b"X" * width
        for row in range(self.floor - height, ROWS):
            self.grid[row][columns] = stack if row < self.floor else soil
        self.at += width

    def clear(self) -> None:
        """Empty all that lies ahead."""
        for row in self.grid:
            row[self.at :] = b"-" * (len(row) - self.at)

    def enemy(self, offset: int, height: int = 1, among: str = "".join(ENEMIES)) -> None:
        self.put(self.one_of([it for it in among if ENEMIES[it] <= self.hardness]), height, offset)

    def platform(self, width: int, height: int, offset: int = 0) -> None:
        columns = slice(self.at + offset, self.at + offset + width)
        for row in self.grid[self.floor - height + 1 :]:
            row[columns] = row[columns].replace(b"-", b"|")
        self.put("%" * width, height, offset)

    def rows(self, columns: int) -> list[str]:
        return [row[:columns].decode() for row in self.grid]

    def pit(self) -> None:
        width = self.scaled(3, 4, 8)
        if self.chance() < 0.4:
            self.put("o" * width, 4)
        self.at += width

    def pipe(self) -> None:
        self.ground(2, "T" if self.chance() < self.hardness - 0.1 else "t", self.scaled(2, 3, 4))

    def enemies(self) -> None:
        crowd = self.scaled(1, 2, 4)
        for number in range(crowd):
            self.enemy(3 + 2 * number)
        self.ground(2 * crowd + 3)

    def blocks(self) -> None:
        width = self.between(3, 6)
        self.put("".join(self.one_of("SSSSQQC?") for _ in range(width)), 4)
        if self.chance() < 0.5:
            self.put("o" * width, 5)
        if self.chance() < 0.4 + self.hardness:
            self.enemy(width - 1)
        self.ground(width)

    def step(self) -> None:
        rise = self.scaled(1, 2, 3)
        if self.floor - rise < HIGHEST or (self.floor + rise <= LOWEST and self.chance() < 0.6):
            rise = -rise
        self.floor = min(self.floor - rise, LOWEST)
        self.ground(2)

    def stairs(self) -> None:
        top = self.scaled(2, 3, 5)
        for height in range(1, top + 1):
            self.ground(1, "#", height)
        if self.chance() < 2 * self.hardness:
            self.at += self.scaled(2, 2, 4)
        for height in range(top, 0, -1):
            self.ground(1, "#", height)

    def tunnel(self) -> None:
        width = self.scaled(5, 6, 10)
        self.put("S" * width, 3)
        self.put("o" * (width - 2), 1, 1)
        self.enemy(width - 1, among="gk")
        self.ground(width)

    def islands(self) -> None:
        for _ in range(self.scaled(1, 2, 3)):
            self.at += self.scaled(2, 2, 5)
            width, height = 6 - self.scaled(1, 1, 4), self.between(1, 3)
            self.platform(width, height)
            self.put("o" * width, height + 1)
            if width > 3 and self.chance() < self.hardness:
                self.put("r", height + 1, width - 1)
            self.at += width
        self.at += self.scaled(2, 2, 5)

    def cannon(self) -> None:
        self.ground(3)
        self.ground(1, "*", self.between(1, 3))

    def tower(self) -> None:
        """A wall too high to jump, with a platform to climb it by."""
        self.ground(6)
        self.platform(3, 3, -5)
        self.ground(2, "#", self.between(5, 6))
        self.ground(3)

    def pillars(self) -> None:
        for _ in range(self.between(2, 4)):
            self.at += self.between(2, 4)
            self.ground(2, self.one_of("tT#"), self.between(1, 3))
        self.at += self.between(2, 4)


class _Jumbler(_Builder):
    """Adds ragged and crowded ground, which cannot always be passed."""

    def scatter(self, tiles: Sequence[str], count: int, width: int, top: int) -> None:
        for _ in range(count):
            self.put(self.one_of(tiles), self.between(1, top), self.between(0, width))

    def crowd(self) -> None:
        width = self.between(3, 10)
        for _ in range(self.scaled(1, 3, 6)):
            self.enemy(self.between(0, width - 1), int(self.one_of("11115")), "ggggkkrryGKRY")
        self.ground(width)

    def clutter(self) -> None:
        width = self.between(3, 10)
        self.scatter(("S", "#", "Q", "SS", "SSS", "%%%", "?", "g"), self.between(2, 8), width, 7)
        self.ground(width)

    def roof(self) -> None:
        """Hangs over whatever comes next."""
        for height in {self.between(3, 6), self.between(4, 9)}:
            self.put(self.one_of("S#S%") * self.between(2, 14), height, self.between(0, 3))

    def ledge(self) -> None:
        width, height = self.between(3, 8), self.between(2, 5)
        self.put(self.one_of("%%S") * width, height)
        self.enemy(self.between(0, width - 1), 1 + height * self.between(0, 1))
        self.ground(self.between(1, width))

    def cliff(self) -> None:
        if self.chance() < 0.5:
            self.at += self.scaled(1, 3, 5)
        self.floor = min(max(self.floor + self.between(-4, 5), HIGHEST), LOWEST + 1)
        self.ground(self.between(1, 4))

    def posts(self) -> None:
        for _ in range(self.between(1, 4)):
            tile = self.one_of("tT##X*")
            self.ground(2 if tile in "tT" else 1, tile, self.between(1, 4))
            width = self.between(0, 4)
            if self.chance() < 0.5 * self.hardness:
                self.at += width
                continue
            if width and self.chance() < 0.4:
                self.enemy(width - 1)
            self.ground(width)

    def ramp(self) -> None:
        top = self.between(2, min(8, self.floor - 3))
        for height in range(1, top + 1):
            self.ground(1 + (height == top), "#", height)
        self.at += self.scaled(0, 3, 5)

    def bridge(self) -> None:
        height = 0
        for _ in range(self.between(1, 5)):
            self.at += self.scaled(1, 3, 6)
            width, height = self.between(1, 6), min(max(height + self.between(-4, 4), 0), 8)
            self.put(self.one_of("%%S#") * width, height)
            if width > 3 and self.chance() < 0.4:
                self.enemy(width - 1, height + 1, "grR")
            self.at += width
        self.at += self.between(1, 4)

    def rubble(self) -> None:
        """Each column has nothing to do with the one before."""
        holes, hanging = 0.6 * self.chance(), self.chance()
        for _ in range(self.between(4, 16)):
            if self.chance() < hanging:
                self.put(self.one_of("SSQ#%"), int(self.one_of("2344444568")))
            if self.chance() < holes:
                self.at += 1
            else:
                self.ground(1, self.one_of("###tX"), int(self.one_of("000000112345")))

    def hills(self) -> None:
        """Platforms that overlap, each with its own enemies."""
        width = self.between(6, 14)
        for height in sorted({self.between(2, 8) for _ in range(3)}, reverse=True):
            span = self.between(2, 6)
            offset = self.between(0, width - span)
            self.platform(span, height, offset)
            for _ in range(self.between(0, 2)):
                self.enemy(offset + self.between(0, span - 1), height + 1, "ggkkrrGKR")
        self.ground(width)

    def strew(self, columns: int) -> None:
        """Put enemies on whatever there is to stand on, and blocks in the air, all along."""
        kinds = [self.one_of("gggkkrryGKKRY") for _ in range(self.between(1, 4))]
        for tiles, most in ((kinds, 0.25), ("SSQ#", 0.3)):
            share = self.chance()  # cubed by hand, as `pow` may round otherwise on another machine
            for _ in range(int(most * (share * share * share) * columns)):
                column, row = self.between(RUNWAY, columns - 1), self.between(3, LOWEST - 1)
                if tiles is kinds and self.chance() < 0.8:
                    while row < LOWEST and self.grid[row + 1][column] in b"-|":
                        row += 1
                if self.grid[row][column] in b"-":
                    self.grid[row][column] = ord(self.one_of(tiles))


def _jumble(seed: int, columns: int) -> list[str]:
    builder = _Jumbler(seed, 0.0, columns)
    builder.hardness, builder.floor = builder.chance(), builder.between(LOWEST - 1, LOWEST + 1)
    pieces = [*STAPLES, *(name for name in PIECES if PIECES[name] <= builder.hardness), *JUMBLE]
    if builder.chance() < 0.6:  # A level with a theme has a few kinds of piece, over and over.
        pieces = [builder.one_of(pieces) for _ in range(builder.between(3, 8))]
    builder.put("M", 1, builder.between(0, 2))
    builder.ground(builder.between(3, RUNWAY))
    widest = builder.between(2, 7)
    while builder.at < columns - RUNWAY:
        getattr(builder, builder.one_of(pieces))()
        builder.ground(builder.between(1, widest))
    builder.strew(columns)
    builder.at = columns - 4
    builder.clear()
    builder.ground(4)
    builder.put("F", 1, -2)
    return builder.rows(columns)


def compose(seed: int, hardness: float, columns: int, pieces: Sequence[str] = ()) -> list[str]:
    """Rows of a level of a `hardness` from 0 to 1, from these `pieces` or all that suit it."""
    builder = _Builder(seed, hardness, columns)
    pieces = pieces or [
        *STAPLES,
        "pit",
        *(name for name, least in PIECES.items() if least <= hardness),
    ]
    builder.put("M", 1, 2)
    builder.ground(RUNWAY)
    deck = list(STAPLES if set(STAPLES) <= set(pieces) else pieces)
    while builder.at < columns - RUNWAY - 4:
        before = builder.at, builder.floor
        deck = deck or list(pieces)
        getattr(builder, deck.pop(builder.between(0, len(deck) - 1)))()
        if builder.at > columns - RUNWAY:  # It does not fit.
            builder.at, builder.floor = before
            builder.clear()
        builder.ground(7 - builder.scaled(1, 3, 5))
    builder.ground(columns - builder.at)
    builder.put("F", 1, -4)
    return builder.rows(columns)


def generate(seed: int, difficulty: Difficulty = "easy", columns: int = 150) -> list[str]:
    """The rows of a level, which can be won unless it is `mixed`. They follow from the seed."""
    if difficulty == "mixed":
        return _jumble(seed, columns)
    return compose(seed, HARDNESS[difficulty], columns)
