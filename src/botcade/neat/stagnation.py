"""The engine removes stagnant species itself; this name only stands for that in a Config."""


class DefaultStagnation:
    pass
