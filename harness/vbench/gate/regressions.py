"""Checks of candidates against their baselines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from vbench.analysis.comparison import compare
from vbench.analysis.metrics import Difference, Metric, Percentile, Row
from vbench.analysis.percentiles import rows_needed
from vbench.analysis.sample import measured
from vbench.analysis.statistics import CONFIDENCE
from vbench.gate.outcome import Check, Status
from vbench.gate.settling import MOST_ROWS, rows_to_settle
from vbench.report.format import change, count, interval, quantity
from vbench.summary import Summary

# The chance that noise alone fails a gate, shared among its tests. The practical margins lower it further.
FALSE_ALARMS = 0.05
# These are counted, not tested: one more turn that went wrong is a regression.
_COUNTED = {"cutoff_rate": "cut off", "missed_rate": "missed", "failed_rate": "failed"}


@dataclass(frozen=True)
class Pair:
    """One metric of a candidate, and of the stack that it must not fall behind."""

    metric: Metric
    stack: str
    baseline: str
    rows: Sequence[Row]
    baseline_rows: Sequence[Row]
    value: float | None
    baseline_value: float | None
    # What messages call the baseline.
    shown: str
    # Why the two may not be compared.
    refusal: str | None = None

    @property
    def counted(self) -> str | None:
        return _COUNTED.get(self.metric.name.partition(".")[2])

    @property
    def thin_tail(self) -> bool:
        """A tail percentile of too few turns, which one or two stalls of the machine would decide."""
        estimator = self.metric.estimator
        if not isinstance(estimator, Percentile) or estimator.percent == 50:
            return False
        n = min(len(measured(estimator, rows)) for rows in (self.rows, self.baseline_rows))
        return n < rows_needed(estimator.percent)

    @property
    def tested(self) -> bool:
        return not (self.refusal or self.counted or self.value is None or self.baseline_value is None)

    def check(self, status: Status, message: str, result: Difference | None = None) -> Check:
        subject = self.metric.name
        return Check(
            self.stack,
            "regression",
            subject,
            status,
            message,
            self.value,
            baseline=self.baseline,
            change=result,
        )


def pairs(summary: Summary, stack: str, reference: Summary, baseline: str) -> Iterator[Pair]:
    """The gated metrics that either side measured."""
    for metric in summary.metrics.values():
        if metric.better and (metric.headline or metric.name.partition(".")[2] in _COUNTED):
            values = summary.estimate(stack, metric).value, reference.estimate(baseline, metric).value
            if values != (None, None):
                rows = summary.rows(stack, metric), reference.rows(baseline, metric)
                yield Pair(metric, stack, baseline, *rows, *values, shown=baseline)


def judge(all_pairs: Sequence[Pair]) -> list[Check]:
    # Bonferroni's correction. Only one tail of each interval can fail a gate, hence the 2.
    tests = max(sum(pair.tested and not pair.thin_tail for pair in all_pairs), 1)
    confidence = max(CONFIDENCE, 1 - 2 * FALSE_ALARMS / tests)
    return [_judge(pair, confidence) for pair in all_pairs]


def _judge(pair: Pair, confidence: float) -> Check:
    if pair.refusal:
        return pair.check("refused", f"Not gated against {pair.shown}: {pair.refusal}.")
    if pair.baseline_value is None:
        return pair.check("noted", f"There is no figure for {pair.shown} to compare with.")
    if pair.value is None:
        # A stack may do without a server or a GPU, but must not stop answering or transcribing.
        status: Status = "noted" if pair.metric.kind == "memory" else "failed"
        return pair.check(status, f"It could not be measured, though it could for {pair.shown}.")
    result = compare(pair.metric, pair.baseline_rows, pair.rows)
    if result.difference is None:
        return pair.check("inconclusive", f"No trial measured it for both this and {pair.shown}.", result)
    if pair.counted:
        more = round(result.difference * result.n)
        words = f"{abs(more)} {'more' if more > 0 else 'fewer'}" if more else "No more"
        message = f"{words} of {count(result.n, 'turn')} {pair.counted}: {_figures(pair)}."
        return pair.check("failed" if more > 0 else "passed", message, result)
    if result.verdict == "worse" and pair.thin_tail:
        result = replace(result, verdict="inconclusive")
    if result.verdict != "worse":
        return _tested(pair, result, CONFIDENCE, confidence)
    return _tested(
        pair, compare(pair.metric, pair.baseline_rows, pair.rows, confidence), confidence, confidence
    )


def _tested(pair: Pair, result: Difference, shown: float, needed: float) -> Check:
    unit = pair.metric.unit
    evidence = change(result.difference, unit)
    if ends := interval(result, unit):
        evidence += f", {round(100 * shown, 1):g}% interval {ends}"
    message = f"{result.verdict.capitalize()}: {_figures(pair)} ({evidence}, n = {result.n:,})."
    if result.verdict != "inconclusive":
        return pair.check("failed" if result.verdict == "worse" else "passed", message, result)
    total = rows_to_settle(pair.metric, result, shown, needed)
    noun = "turn" if pair.metric.rows == "trials" else "round"
    if total is None:
        advice = f"Even {count(MOST_ROWS, noun)} might not settle it."
        return pair.check("inconclusive", f"{message} {advice}", result)
    more = total - result.n
    check = pair.check(
        "inconclusive", f"{message} About {count(more, f'more {noun}')} would settle it.", result
    )
    return replace(check, more_turns=more) if noun == "turn" else replace(check, more_rounds=more)


def _figures(pair: Pair) -> str:
    ours, theirs = (quantity(value, pair.metric.unit) for value in (pair.value, pair.baseline_value))
    return f"{ours} against {theirs} for {pair.shown}"
