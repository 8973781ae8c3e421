"""Student's t quantiles, without SciPy's import time."""

from functools import lru_cache
from math import inf, sqrt, tan
from statistics import NormalDist

import numpy as np

# Past this, t and the normal differ by less than the grid below resolves.
_NORMAL_FROM = 2000
_ANGLES = np.linspace(0, np.pi / 2, 4097)


def critical(confidence: float, freedom: float = inf) -> float:
    """How many standard errors a two-sided interval reaches on each side."""
    if freedom >= _NORMAL_FROM:
        return NormalDist().inv_cdf((1 + confidence) / 2)
    return _integrated(confidence, round(max(freedom, 1), 1))


@lru_cache(maxsize=4096)
def _integrated(confidence: float, freedom: float) -> float:
    # With t = sqrt(freedom) * tan(angle), the density is a power of the cosine on a finite range.
    density = np.cos(_ANGLES) ** (freedom - 1)
    area = np.concatenate([[0], np.cumsum(density[1:] + density[:-1])])
    return sqrt(freedom) * tan(np.interp(confidence * area[-1], area, _ANGLES))
