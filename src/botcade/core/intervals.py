"""95% confidence intervals for the mean of some episodes' results."""

import math

from botcade.core.types import Array

Z = 1.959964


def interval(values: Array) -> tuple[float, float]:
    """Wilson's for a share of episodes, and Student's for anything else."""
    count, mean = len(values), float(values.mean())
    if values.dtype == bool:
        shrink = 1 + Z * Z / count
        centre = (mean + Z * Z / (2 * count)) / shrink
        half = Z * math.sqrt(mean * (1 - mean) / count + (Z / (2 * count)) ** 2) / shrink
        return max(0.0, centre - half), min(1.0, centre + half)
    from scipy.special import stdtrit

    half = float(stdtrit(count - 1, 0.975) * values.std(ddof=1)) / math.sqrt(count)
    return mean - half, mean + half
