"""Elo ratings from the results of matches."""

import numpy as np

from botcade.core.types import Array

ELO = 400 / np.log(10)  # points for each unit of log odds


def ratings(points: Array) -> Array:
    """The most likely ratings, with a mean of 0, if player i took points[i, j] from player j.

    A win is 1 point and a draw half. This is the model of Bradley and Terry, by Newton's method.
    Each pair that has met is given one more draw, so that a clean sweep has a finite rating.
    """
    points = points + 0.5 * (points + points.T > 0)
    games, strength = points + points.T, np.zeros(len(points))
    for _ in range(200):
        chance = 1 / (1 + np.exp(strength[None] - strength[:, None]))
        spread = games * chance * (1 - chance)
        surprise = (points - games * chance).sum(axis=1)
        change = np.linalg.lstsq(np.diag(spread.sum(axis=1)) - spread, surprise, rcond=None)[0]
        strength += change.clip(-1, 1)
        if abs(change).max() < 1e-9:
            break
    return ELO * (strength - strength.mean())


def performance(points: Array, opponents: Array) -> float:
    """The rating at which one would expect these points, each from a game with a rated opponent.

    One more draw is added, against the best of them.
    """
    from scipy.optimize import brentq
    from scipy.special import expit

    points, opponents = np.append(points, 0.5), np.append(opponents, opponents.max())

    def surprise(rating: float) -> float:
        return float((points - expit((rating - opponents) / ELO)).sum())

    return float(brentq(surprise, opponents.min() - 1e4, opponents.max() + 1e4))
