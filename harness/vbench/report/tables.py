"""Arranges a summary's figures into the tables that the terminal and the page both show."""

from collections.abc import Iterable
from dataclasses import dataclass

from vbench.analysis.metrics import Difference, Estimate, Metric
from vbench.summary import Summary


@dataclass(frozen=True)
class Cell:
    stack: str
    estimate: Estimate
    # Against the baseline; None for the baseline itself and for what is not judged.
    change: Difference | None


@dataclass(frozen=True)
class Line:
    """One metric, for every stack."""

    metric: Metric
    cells: list[Cell]


@dataclass(frozen=True)
class Breakdown:
    """The metrics repeated for each value of one column."""

    column: str
    metrics: list[Metric]
    # By value, one for each of `metrics`.
    groups: dict[str, list[Line]]


def suite_of(metric: Metric) -> str:
    return metric.name.partition(".")[0]


def suites_of(summary: Summary) -> list[str]:
    return list(dict.fromkeys(suite_of(metric) for metric in summary.metrics.values()))


def _parent(summary: Summary, metric: Metric) -> Metric | None:
    name, bracket, _ = metric.name.partition("[")
    return summary.metrics.get(name) if bracket and metric.where else None


def _lines(summary: Summary, metrics: Iterable[Metric]) -> list[Line]:
    changes = {(c.candidate, c.metric.name): c.result for c in summary.comparisons}
    return [
        Line(m, [Cell(s, own[m.name], changes.get((s, m.name))) for s, own in summary.figures.items()])
        for m in metrics
    ]


def lines(summary: Summary, names: Iterable[str]) -> list[Line]:
    """The named metrics, less those that nobody measured."""
    every = _lines(summary, (summary.metrics[name] for name in names))
    return [line for line in every if any(cell.estimate.value is not None for cell in line.cells)]


def headline_lines(summary: Summary, suite: str) -> list[Line]:
    return lines(summary, (n for n, m in summary.metrics.items() if m.headline and suite_of(m) == suite))


def all_lines(summary: Summary, suite: str) -> list[Line]:
    return lines(summary, (n for n, m in summary.metrics.items() if suite_of(m) == suite))


def breakdowns(summary: Summary, suite: str) -> list[Breakdown]:
    """Leaves out a metric that is zero throughout, since the headline table has said so."""
    parts: dict[str, dict[Metric, dict[str, Line]]] = {}
    for line in _lines(summary, (m for m in summary.metrics.values() if suite_of(m) == suite)):
        if line.metric.where and (parent := _parent(summary, line.metric)) and not line.metric.headline:
            column, value = line.metric.where
            parts.setdefault(column, {}).setdefault(parent, {})[value] = line
    found = []
    for column, by_metric in parts.items():
        kept = {
            metric: by_value
            for metric, by_value in by_metric.items()
            if any(cell.estimate.value for line in by_value.values() for cell in line.cells)
        }
        values = dict.fromkeys(value for by_value in kept.values() for value in by_value)
        blank = [Cell(stack, Estimate(None, None, None, 0), None) for stack in summary.tables]
        groups = {v: [own.get(v) or Line(metric, blank) for metric, own in kept.items()] for v in values}
        if groups:
            found.append(Breakdown(column, list(kept), groups))
    return found


def any_thin(shown: Iterable[Line]) -> bool:
    return any(cell.estimate.thin for line in shown for cell in line.cells)
