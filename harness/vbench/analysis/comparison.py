"""The paired difference between two stacks, and the verdict on it."""

from collections.abc import Sequence

from vbench.analysis import percentiles, sums, trend
from vbench.analysis.metrics import Difference, Metric, Peak, Percentile, Row, Slope, Verdict
from vbench.analysis.sample import Interval, Sample, measured, paired
from vbench.analysis.statistics import CONFIDENCE, FEW, around, few_values_interval

# The baseline's value, the candidate's, and the interval of their difference.
_Change = tuple[float, float, Interval | None]


def compare(
    metric: Metric,
    baseline_rows: Sequence[Row],
    candidate_rows: Sequence[Row],
    confidence: float = CONFIDENCE,
) -> Difference:
    """Candidate minus baseline over the trials that both measured. The same rows give the same answer."""
    baseline, candidate = (measured(metric.estimator, rows) for rows in (baseline_rows, candidate_rows))
    # Two time series share no moments, so a slope uses the whole of each.
    if not isinstance(metric.estimator, Slope):
        baseline, candidate = paired(baseline, candidate)
    n = min(len(baseline), len(candidate))
    if not n or (change := _change(metric, baseline, candidate, confidence)) is None:
        return Difference(None, None, None, 0, metric.margin, "inconclusive")
    before, after, interval = change
    difference = after - before
    margin = max(metric.margin, metric.relative_margin * abs(before))
    if interval is None:
        return Difference(difference, None, None, n, margin, "inconclusive")
    low, high = min(interval[0], difference), max(interval[1], difference)
    return Difference(difference, low, high, n, margin, _verdict(metric, difference, low, high, margin))


def _verdict(metric: Metric, difference: float, low: float, high: float, margin: float) -> Verdict:
    if (low > 0 or high < 0) and abs(difference) > margin:
        return "better" if (difference > 0) == (metric.better == "higher") else "worse"
    return "same" if -margin <= low and high <= margin else "inconclusive"


def _change(metric: Metric, baseline: Sample, candidate: Sample, confidence: float) -> _Change | None:
    ours, theirs = baseline.columns[0], candidate.columns[0]
    match metric.estimator:
        case Slope():
            return _slopes(baseline, candidate, confidence)
        case Peak():
            before, after = float(ours.max()), float(theirs.max())
            return before, after, few_values_interval(baseline, theirs - ours, after - before, confidence)
        case Percentile(percent=percent):
            share, drifts = percent / 100, metric.kind != "accuracy"
            before, after = percentiles.value(ours, share), percentiles.value(theirs, share)
            if baseline.units < FEW:
                return before, after, few_values_interval(baseline, theirs - ours, after - before, confidence)
            interval = percentiles.difference_interval(baseline, candidate, share, confidence, drifts=drifts)
            return before, after, interval
        case _:
            return _sums(metric, baseline, candidate, confidence)


def _sums(metric: Metric, baseline: Sample, candidate: Sample, confidence: float) -> _Change | None:
    before, after = sums.linearise(metric, baseline), sums.linearise(metric, candidate)
    if before is None or after is None:
        return None
    if baseline.units < 2:
        return before.value, after.value, None
    return before.value, after.value, sums.difference_interval(metric, baseline, before, after, confidence)


def _slopes(baseline: Sample, candidate: Sample, confidence: float) -> _Change | None:
    (before, ours), (after, theirs) = trend.fit(baseline), trend.fit(candidate)
    if before is None or after is None:
        return None
    return before, after, around(after - before, ours.plus(theirs) if ours and theirs else None, confidence)
