"""The part of a timing's uncertainty that comes from the process, and that more turns do not shrink."""

from math import sqrt

import numpy as np

from vbench.analysis.sample import Codes, Floats, Sample, number
from vbench.analysis.student import critical

# Three standard deviations of normal data, in median absolute deviations.
_SPIKE = 4.5


def reach(sample: Sample, values: Floats, confidence: float, *, robust: bool = False) -> float | None:
    """What differences between rounds add, in quadrature, to an interval for the centre of `values`.

    A one-way analysis of variance: the spread of the rounds' means, less what the turns' own spread explains.
    `robust` first tames lone spikes, which move a percentile little and would hide the drift.
    None when the rounds cannot be told from the turns.
    """
    rounds = number(sample.labels("round"))
    sizes = np.bincount(rounds)
    n, count = len(values), len(sizes)
    if count < 2 or count == n:
        return None
    if robust:
        centres = _medians(values, rounds, sizes)[rounds]
        offsets = values - centres
        limit = _SPIKE * np.sort(np.abs(offsets))[(n + count) // 2]
        values = centres + np.minimum(np.maximum(offsets, -limit), limit)
    means = np.bincount(rounds, values) / sizes
    inside = values - means[rounds]
    within = inside @ inside / (n - count)
    between = sizes @ (means - sizes @ means / n) ** 2 / (count - 1)
    if between <= within:
        return 0.0
    weight = sizes @ sizes / n**2
    variance = (between - within) * (count - 1) / (n * (1 - weight)) * weight
    return critical(confidence, count - 1) * sqrt(variance)


def _medians(values: Floats, rounds: Codes, sizes: Codes) -> Floats:
    ordered = values[np.lexsort((values, rounds))]
    starts = sizes.cumsum() - sizes
    medians: Floats = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
    return medians
