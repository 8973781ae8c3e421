"""Figures that are sums over rows: means, totals, pooled ratios, shares and the AUC."""

from dataclasses import dataclass
from math import hypot, inf, sqrt

import numpy as np
from numpy.typing import NDArray

from vbench.analysis import drift
from vbench.analysis.metrics import Auc, Metric, Ratio, Share, Total
from vbench.analysis.sample import Floats, Interval, Sample, Variance
from vbench.analysis.student import critical


@dataclass(frozen=True)
class Linear:
    value: float
    # Each row's part in the estimate's error.
    influence: Floats
    # How far one more event would move the value; 0 when the figure does not count events.
    step: float
    lowest: float = -inf
    highest: float = inf


def linearise(metric: Metric, sample: Sample) -> Linear | None:
    """None when the figure is undefined: a ratio over nothing, or an AUC with one class."""
    estimator, top = metric.estimator, sample.columns[0]
    if isinstance(estimator, Auc):
        return _auc(top, sample.columns[1] != 0)
    bottom = sample.columns[1] if isinstance(estimator, Ratio) else np.ones(len(top))
    if not (size := float(bottom.sum())):
        return None
    divisor = 1.0 if isinstance(estimator, Total) else size
    total = float(top.sum())
    influence = (top - total / size * bottom) / divisor
    if isinstance(estimator, Share):
        return Linear(total / size, influence, 1 / size, 0.0, 1.0)
    signed = top.min() < 0 or size < 0
    counts = metric.kind == "accuracy" and not signed and (top == top.round()).all()
    return Linear(total / divisor, influence, 1 / divisor if counts else 0.0, -inf if signed else 0.0)


def interval(metric: Metric, sample: Sample, figure: Linear, confidence: float) -> Interval:
    variance = sample.variance(figure.influence)
    if figure.highest == 1:
        return _fraction(metric, sample, figure, variance, confidence)
    if figure.step:
        return _count(figure, variance, confidence)
    own = critical(confidence, variance.freedom) * sqrt(variance.value)
    reach = hypot(own, _drift(metric, sample, figure.influence, confidence))
    return max(figure.value - reach, figure.lowest), figure.value + reach


def difference_interval(
    metric: Metric, sample: Sample, baseline: Linear, candidate: Linear, confidence: float
) -> Interval:
    influence = candidate.influence - baseline.influence
    variance = sample.variance(influence)
    spread = variance.value
    if step := min(baseline.step, candidate.step):
        # Allow for disagreements too rare to have been seen: one clip in each direction, however many
        # ways it is played. The allowance fades as real disagreements turn up.
        plays = len(sample) / int(sample.clips.max() + 1)
        spread += 2 * (step * plays) ** 2 / (1 + spread / (2 * step**2))
    own = critical(confidence, variance.freedom) * sqrt(spread)
    reach = hypot(own, _drift(metric, sample, influence, confidence))
    change = candidate.value - baseline.value
    return max(change - reach, -baseline.highest), min(change + reach, baseline.highest)


def wilson(share: float, n: float, reach: float) -> Interval:
    pull = reach**2 / n
    centre = share + pull / 2
    half = sqrt(pull * share * (1 - share) + pull**2 / 4)
    return min(max((centre - half) / (1 + pull), 0.0), share), max(
        min((centre + half) / (1 + pull), 1.0), share
    )


def _fraction(
    metric: Metric, sample: Sample, figure: Linear, variance: Variance, confidence: float
) -> Interval:
    """Wilson's interval, at the number of independent rows that would give this variance."""
    share, n = figure.value, len(sample)
    if isinstance(metric.estimator, Auc):
        worth = share * (1 - share) / variance.value if variance.value else 1 / figure.step
        return wilson(share, min(worth, n), critical(confidence, variance.freedom))
    if sample.units == n or share in (0, 1):
        return wilson(share, float(sample.clips.max() + 1), critical(confidence))
    worth = min(share * (1 - share) / variance.value, n) if variance.value else n
    return wilson(share, worth, critical(confidence, variance.freedom))


def _count(figure: Linear, variance: Variance, confidence: float) -> Interval:
    """A score interval for events that come in bursts, whose variance grows with their rate."""
    burst = (variance.value + figure.step**2) / (figure.value + figure.step)
    pull = critical(confidence, variance.freedom) ** 2 * burst
    high = figure.value + pull / 2 + sqrt(pull * figure.value + pull**2 / 4)
    return figure.value**2 / high, high


def _drift(metric: Metric, sample: Sample, influence: Floats, confidence: float) -> float:
    if metric.kind == "accuracy":
        return 0.0
    return drift.reach(sample, influence * len(influence), confidence) or 0.0


def _auc(scores: Floats, positive: NDArray[np.bool_]) -> Linear | None:
    """DeLong's placements: the share of the other class that each row beats, ties counting half."""
    highs, lows = scores[positive], scores[~positive]
    if not len(highs) or not len(lows):
        return None
    beats, beaten = _share_below(highs, lows), 1 - _share_below(lows, highs)
    value = float(beats.mean())
    influence = np.empty(len(scores))
    influence[positive] = (beats - value) / len(highs)
    influence[~positive] = (beaten - value) / len(lows)
    # One more row of the rarer class, placed at random, is wrong about half of its pairs.
    return Linear(value, influence, 0.5 / min(len(highs), len(lows)), 0.0, 1.0)


def _share_below(values: Floats, others: Floats) -> Floats:
    ordered = np.sort(others)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / (2 * len(others))
