"""Intervals for a percentile, and for the paired difference of two."""

from math import ceil, hypot, log, sqrt
from statistics import NormalDist

import numpy as np

from vbench.analysis import drift
from vbench.analysis.sample import Codes, Floats, Interval, Sample
from vbench.analysis.student import critical

SEED = 0
RESAMPLES = 2000
# These bound the cost of a bootstrap, however many rows there are.
_MOST_UNITS = 300
_MOST_RUNS = 300
# A resample's percentile is averaged over this many standard errors of rank on each side.
_WINDOW = 2
# Rounds differ by chance even without drift, so allowing for it widens every interval somewhat. The turns'
# own part is trimmed to make up for that; benchmarks/coverage.py checks the result with and without drift.
_TRIM = 0.92
# One stack's median follows its middle round, which strays this much further than the mean of three.
_MIDDLE_ROUND = 1.16


def rows_needed(percent: float) -> int:
    """The fewest rows whose extremes enclose this percentile with 95% confidence: 6 for p50, 72 for p95."""
    inner = max(percent, 100 - percent) / 100
    return ceil(log(0.025) / log(min(inner, 1 - 1e-9)))


def value(values: Floats, share: float) -> float:
    """NumPy's default percentile, at a fraction of the cost of a call to it."""
    return _at(np.sort(values), share * (len(values) - 1))


def interval(sample: Sample, share: float, confidence: float, *, drifts: bool) -> Interval:
    """The ranks between which the percentile lies, read off the sorted values (Woodruff's method)."""
    values, n = sample.columns[0], len(sample)
    ordered = np.sort(values)
    point = _at(ordered, share * (n - 1))
    spread, reach = share * (1 - share) / n, critical(confidence)
    if sample.units < n:
        below = values <= point
        clustered = sample.variance((below - below.mean()) / n)
        spread, reach = max(spread, clustered.value), critical(confidence, clustered.freedom)
    # The count below a high percentile is skewed; this is the Cornish-Fisher term for that.
    middle = share * n - 0.5 + (1 - 2 * share) * (reach**2 - 1) / 6
    half = reach * sqrt(spread) * n
    down, up = max(point - _at(ordered, middle - half), 0), max(_at(ordered, middle + half) - point, 0)
    if drifts and (added := drift.reach(sample, values, confidence, robust=True)) is not None:
        down, up = (hypot(_TRIM * side, _MIDDLE_ROUND * added) for side in (down, up))
    return max(point - down, 0.0) if ordered[0] >= 0 else point - down, point + up


def difference_interval(
    baseline: Sample, candidate: Sample, share: float, confidence: float, *, drifts: bool
) -> Interval:
    """A paired bootstrap, which follows latencies that bunch at an early answer and at a timeout."""
    before, after = baseline.columns[0], candidate.columns[0]
    random = np.random.default_rng(SEED)
    draws = _resampled_differences(baseline, candidate, share, random)
    # Resampling few units understates their spread, so look as far into the tails as Student's t does.
    reach = critical(confidence, baseline.units - 1)
    added = drift.reach(baseline, _shifts(before, after, share), confidence, robust=True) if drifts else None
    if added is not None:
        reach *= _TRIM
        draws = draws + random.standard_normal(RESAMPLES) * added / reach
    tail = NormalDist().cdf(-reach)
    return value(draws, tail), value(draws, 1 - tail)


def _shifts(before: Floats, after: Floats, share: float) -> Floats:
    """Each turn's change, as a delay or as a factor, whichever the turns agree on more."""
    delays = after - before
    if min(before.min(), after.min()) <= 0:
        return delays
    factors = np.log(after / before) * (value(before, share) + value(after, share)) / 2
    return min(delays, factors, key=lambda shifts: float(np.abs(shifts - np.median(shifts)).mean()))


def _resampled_differences(
    baseline: Sample, candidate: Sample, share: float, random: np.random.Generator
) -> Floats:
    # Bundles of independent units are independent too, and far quicker to resample.
    units = min(baseline.units, _MOST_UNITS)
    bundles = random.permutation(baseline.units)[baseline.clusters] % units
    picks = random.integers(units, size=(RESAMPLES, units)) + units * np.arange(RESAMPLES)[:, None]
    copies = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(np.float64)
    before, after = (_smoothed(sample.columns[0], copies, bundles, share) for sample in (baseline, candidate))
    return after - before


def _smoothed(values: Floats, copies: Floats, bundles: Codes, share: float) -> Floats:
    """Each resample's percentile, averaged over nearby ranks: a single rank makes the bootstrap too wide."""
    n, order = len(values), values.argsort()
    ordered, bundles = values[order], bundles[order]
    width = max(min(_WINDOW * sqrt(share * (1 - share) / n), share, 1 - share), 1e-9)
    # Where there are very many values, runs of neighbours stand in for them, most finely near the percentile.
    ends = np.arange(n)
    if n > _MOST_RUNS:
        offsets = np.linspace(-1, 1, _MOST_RUNS) ** 3
        ends = np.unique(np.clip(np.round((share + offsets) * (n - 1)), 0, n - 1)).astype(np.intp)
    runs = ends.searchsorted(np.arange(n))
    members = np.zeros((copies.shape[1], len(ends)))
    np.add.at(members, (bundles, runs), 1)
    ranks = copies @ members.cumsum(axis=1)
    passed = np.clip((ranks / ranks[:, -1:] - (share - width)) / (2 * width), 0, 1)
    levels = np.bincount(runs, ordered) / np.bincount(runs)
    smoothed: Floats = levels[-1] - passed[:, :-1] @ np.diff(levels)
    return smoothed


def _at(ordered: Floats, rank: float) -> float:
    rank = min(max(rank, 0), len(ordered) - 1)
    low, high = float(ordered[int(rank)]), float(ordered[ceil(rank)])
    return low + (high - low) * (rank - int(rank))
