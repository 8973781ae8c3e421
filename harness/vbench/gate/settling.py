"""How much more measuring would turn an inconclusive comparison into a verdict."""

from math import ceil

from vbench.analysis.metrics import Difference, Metric, Percentile
from vbench.analysis.percentiles import rows_needed
from vbench.analysis.statistics import CONFIDENCE
from vbench.analysis.student import critical

MOST_ROWS = 100_000
# The fewest rows that give a useful interval.
_FIRST_INTERVAL = 3


def rows_to_settle(metric: Metric, result: Difference, confidence: float, worse_at: float) -> int | None:
    """The rows in all at which the interval would be narrow enough, if the difference stayed as it is.

    `result` holds an interval at `confidence`; a regression must be shown at `worse_at`.
    None when even MOST_ROWS would not do, as when the difference sits on the margin.
    """
    n, estimator = result.n, metric.estimator
    rows = max(
        n + 1, rows_needed(estimator.percent) if isinstance(estimator, Percentile) else _FIRST_INTERVAL
    )
    if result.difference is None or result.low is None or result.high is None:
        return rows
    change, below, above = result.difference, result.difference - result.low, result.high - result.difference
    if abs(change) > result.margin:
        sides = [(below if change > 0 else above, abs(change))]
        level = worse_at if (change > 0) == (metric.better == "lower") else CONFIDENCE
    else:
        sides, level = [(below, result.margin + change), (above, result.margin - change)], CONFIDENCE
    # Where two stacks agree, the doubt is about rare events, and falls with n itself and not its root.
    power = 1 if metric.kind == "accuracy" and change == 0 else 0.5
    while rows <= MOST_ROWS:
        shrink = critical(level, rows - 1) / critical(confidence, n - 1) * (n / rows) ** power
        if all(reach * shrink <= room for reach, room in sides):
            return rows
        rows = ceil(rows * 1.1)
    return None
