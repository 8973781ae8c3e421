"""The slope of a series that wanders, moves in steps and restarts, as a process's memory does."""

import numpy as np

from vbench.analysis.sample import Floats, Sample, Variance, number

# Stretches into which the whole series is cut. Fewer would leave the variance too uncertain.
BLOCKS = 12
# For a random walk: changes between block means have 2/3 of the variance of its own increments,
# and a least-squares slope has 6/5 of the variance of its mean increment.
_WALK = 3 / 2 * 6 / 5


def fit(sample: Sample) -> tuple[float | None, Variance | None]:
    """The least-squares slope with one intercept per process, and its variance.

    Neighbouring samples are far from independent, so the variance is that of a random walk with this
    series' ups and downs. One step in a flat series then proves no trend, while steady growth does.
    """
    y, x = sample.columns
    processes = number(sample.labels("process"))
    order = np.lexsort((x, processes))
    parts = np.split(order, np.bincount(processes).cumsum()[:-1])
    series = [(x[part] - x[part].mean(), y[part] - y[part[0]]) for part in parts if np.ptp(x[part]) > 0]
    if not series:
        return None, None
    leverage = np.array([xs @ xs for xs, _ in series])
    slope = float(sum(xs @ ys for xs, ys in series) / leverage.sum())
    spans = np.array([np.ptp(xs) for xs, _ in series])
    changes = [_changes(xs, ys, round(BLOCKS * np.ptp(xs) / spans.sum())) for xs, ys in series]
    run, rise = np.concatenate(changes, axis=1)
    if len(run) < 2:
        return slope, None
    wander = ((rise - slope * run) ** 2 / run).sum() / (len(run) - 1)
    weights = leverage / leverage.sum()
    return slope, Variance(float(_WALK * wander * (weights**2 / spans).sum()), len(run) - 1)


def _changes(x: Floats, y: Floats, blocks: int) -> Floats:
    """The change in x and in y from each block's mean to the next."""
    blocks = max(blocks, 2)
    block = np.minimum(((x - x[0]) / np.ptp(x) * blocks).astype(np.intp), blocks - 1)
    sizes = np.bincount(block)
    return np.diff([np.bincount(block, values)[sizes > 0] / sizes[sizes > 0] for values in (x, y)])
