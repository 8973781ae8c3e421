"""One figure with its 95% interval. docs/statistics.md explains each method."""

from collections.abc import Sequence
from math import sqrt

from vbench.analysis import percentiles, sums, trend
from vbench.analysis.metrics import Estimate, Metric, Peak, Percentile, Row, Slope
from vbench.analysis.sample import Floats, Interval, Sample, Variance, measured
from vbench.analysis.student import critical

CONFIDENCE = 0.95
# With fewer independent values than this, not even their whole range holds the median 95% of the time.
FEW = percentiles.rows_needed(50)


def estimate(metric: Metric, rows: Sequence[Row]) -> Estimate:
    """The metric over the rows that measured it."""
    sample = measured(metric.estimator, rows)
    value, interval = _figure(metric, sample) if len(sample) else (None, None)
    if value is None:
        return Estimate(None, None, None, 0)
    low, high = interval or (None, None)
    estimator = metric.estimator
    thin = isinstance(estimator, Percentile) and len(sample) < percentiles.rows_needed(estimator.percent)
    return Estimate(value, low, high, len(sample), thin)


def around(value: float, variance: Variance | None, confidence: float) -> Interval | None:
    if variance is None:
        return None
    reach = critical(confidence, variance.freedom) * sqrt(variance.value)
    return value - reach, value + reach


def few_values_interval(sample: Sample, values: Floats, point: float, confidence: float) -> Interval | None:
    """Student's interval for the mean of a handful of values, stretched to hold `point`."""
    mean = float(values.mean())
    variance = sample.variance((values - mean) / len(values)) if sample.units > 1 else None
    interval = around(mean, variance, confidence)
    return interval and (min(interval[0], point), max(interval[1], point))


def _figure(metric: Metric, sample: Sample) -> tuple[float | None, Interval | None]:
    values = sample.columns[0]
    match metric.estimator:
        case Slope():
            slope, variance = trend.fit(sample)
            return slope, None if slope is None else around(slope, variance, CONFIDENCE)
        case Peak():
            peak = float(values.max())
            # A maximum hardly steadies with more processes, so it keeps the whole spread of one.
            spread = Variance(float(values.var(ddof=1)), len(values) - 1) if len(values) > 1 else None
            return peak, _not_negative(around(peak, spread, CONFIDENCE), values)
        case Percentile(percent=percent):
            point = percentiles.value(values, percent / 100)
            if sample.units < FEW:
                return point, _not_negative(few_values_interval(sample, values, point, CONFIDENCE), values)
            drifts = metric.kind != "accuracy"
            return point, percentiles.interval(sample, percent / 100, CONFIDENCE, drifts=drifts)
        case _:
            if (figure := sums.linearise(metric, sample)) is None:
                return None, None
            return figure.value, sums.interval(
                metric, sample, figure, CONFIDENCE
            ) if sample.units > 1 else None


def _not_negative(interval: Interval | None, values: Floats) -> Interval | None:
    return (max(interval[0], 0.0), interval[1]) if interval and values.min() >= 0 else interval
