"""The one metric table, from which the terminal, reports, gates and notebooks all read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from vbench.analysis.comparison import compare
from vbench.analysis.metrics import Difference, Estimate, Metric, Row
from vbench.analysis.statistics import estimate
from vbench.errors import UserError, suggest
from vbench.results.records import Header, Observation
from vbench.results.run import Run, first_problem
from vbench.suites.common.costs import cost_columns, round_rows
from vbench.suites.registry import find_suite
from vbench.suites.suite import Suite

MOST_GROUPS = 50
# By suite, then by `Metric.rows`.
Tables = Mapping[str, Mapping[str, Sequence[Row]]]


@dataclass(frozen=True)
class Comparison:
    baseline: str
    candidate: str
    metric: Metric
    result: Difference


@dataclass(frozen=True)
class Summary:
    """Figures and comparisons are worked out when first asked for."""

    metrics: Mapping[str, Metric]
    # By stack; the first is the baseline.
    tables: Mapping[str, Tables]
    status: Mapping[str, str]
    run: Run | None = field(default=None, repr=False)

    def rows(self, stack: str, metric: Metric) -> Sequence[Row]:
        if metric.kind != "accuracy" and self.run and self.run.header.other_machines:
            return []
        rows = self.tables[stack].get(metric.name.partition(".")[0], {}).get(metric.rows, [])
        if metric.where is None:
            return rows
        column, value = metric.where
        return [row for row in rows if row.get(column) == value]

    def trials(self, stack: str, suite: str) -> Sequence[Row]:
        return self.tables[stack][suite]["trials"]

    def estimate(self, stack: str, metric: Metric) -> Estimate:
        return estimate(metric, self.rows(stack, metric))

    @cached_property
    def figures(self) -> dict[str, dict[str, Estimate]]:
        return {
            stack: {name: self.estimate(stack, metric) for name, metric in self.metrics.items()}
            for stack in self.tables
        }

    @cached_property
    def comparisons(self) -> list[Comparison]:
        baseline, *candidates = self.tables
        return [
            Comparison(baseline, stack, m, compare(m, self.rows(baseline, m), self.rows(stack, m)))
            for stack in candidates
            for name, m in self.metrics.items()
            if m.better and None not in (self.figures[baseline][name].value, self.figures[stack][name].value)
        ]

    def findings(self, suite: str) -> list[str]:
        if self.run is None:
            return []
        rows = {stack: self.trials(stack, suite) for stack in self.tables}
        return find_suite(suite).findings(rows, self.run.header)

    def by(self, metric: Metric, column: str) -> list[Metric]:
        """The metric once for each value of a column, where there are several."""
        rows = (row for stack in self.tables for row in self.rows(stack, metric))
        values = dict.fromkeys(value for row in rows if isinstance(value := row.get(column), str))
        return [
            replace(
                metric,
                name=f"{metric.name}[{column}={value}]",
                label=f"{metric.label}, {value}",
                headline=False,
                where=(column, value),
            )
            for value in (values if len(values) > 1 else ())
        ]

    def to_json(self) -> dict[str, Any]:
        def figure(e: Estimate) -> dict[str, Any]:
            return {"value": e.value, "low": e.low, "high": e.high, "n": e.n} | (
                {"thin": True} if e.thin else {}
            )

        stacks = {
            stack: {"status": self.status[stack], "metrics": {name: figure(e) for name, e in figures.items()}}
            | ({"errors": errors} if self.run and (errors := self.run.errors(stack)) else {})
            for stack, figures in self.figures.items()
        }
        comparisons = [
            {"baseline": c.baseline, "candidate": c.candidate, "metric": c.metric.name}
            | {key: getattr(c.result, key) for key in ("difference", "low", "high", "n", "verdict")}
            for c in self.comparisons
        ]
        return {"stacks": stacks, "comparisons": comparisons}


def _identity(o: Observation) -> dict[str, Any]:
    audio = {f"{role}_audio": name for role, name in o.audio.items()}
    place = {"trial": o.trial, "clip": o.clip, "speaker": o.speaker, "round": o.round, "process": o.process}
    return place | audio | {"error": o.error}


def _suite_tables(run: Run, stack: str, suite: Suite) -> dict[str, Sequence[Row]]:
    own = [o for o in run.observations if o.stack == stack and o.suite == suite.name]
    tables: dict[str, Sequence[Row]] = {
        "processes": round_rows([p for p in run.processes if p.stack == stack and p.suite == suite.name], own)
    }
    for kind, cold in (("trials", False), ("cold", True)):
        observations = [o for o in own if o.cold == cold]
        try:
            derived = suite.derive(observations, run.header) if observations else []
        except ValidationError as error:
            source = run.folder or "The run"
            raise UserError(
                f"{source}: a {suite.name} observation of {stack} is damaged ({first_problem(error)})."
            ) from None
        measured = {column for row in derived for column in row}
        tables[kind] = [
            # A manifest column must never stand in for a measurement that shares its name.
            {f"manifest_{k}" if k in measured and row.get(k) != v else k: v for k, v in o.groups.items()}
            | cost_columns(o.usage)
            | _identity(o)
            | row
            for o, row in zip(observations, derived, strict=True)
        ]
    warm = zip((o for o in own if not o.cold), tables["trials"], strict=True)
    return tables | {"parts": [{**row, **part} for o, row in warm for part in suite.parts(o)]}


def _tables(run: Run, suites: Sequence[Suite]) -> dict[str, Tables]:
    tables = {
        stack: {suite.name: _suite_tables(run, stack, suite) for suite in suites}
        for stack in run.header.stacks
    }
    for suite in suites:
        baseline, *candidates = [own[suite.name] for own in tables.values()] or [{"trials": []}]
        twins = {row["trial"]: row for row in baseline["trials"]}
        for own in candidates:
            own["trials"] = [
                {**row, **more}
                if (twin := twins.get(row["trial"]))
                and (more := suite.against_baseline(row, twin, run.header))
                else row
                for row in own["trials"]
            ]
    return dict(tables)


def summarize(run: Run, by: Iterable[str] = (), *, breakdowns: bool = True) -> Summary:
    """`by` names more columns, such as the speaker, for which to repeat the headline metrics."""
    suites = [find_suite(name) for name in run.header.suites]
    summary = Summary(
        {metric.name: metric for suite in suites for metric in suite.metrics},
        _tables(run, suites),
        {stack: run.status(stack) for stack in run.header.stacks},
        run,
    )
    if not breakdowns:
        return summary
    by = list(dict.fromkeys([*run.header.settings.by, *by]))
    check_groups(by, ({"speaker": o.speaker, **o.groups} for o in run.observations))
    grouped = {
        part.name: part
        for suite in suites
        for column in (*suite.breakdowns, *by, *(f"manifest_{name}" for name in by))
        for metric in suite.metrics
        if metric.headline and metric.rows in ("trials", "parts")
        for part in summary.by(metric, column)
    }
    return replace(summary, metrics={**summary.metrics, **grouped})


def check_groups(columns: Sequence[str], trials: Iterable[Mapping[str, str | None]]) -> None:
    if not columns:
        return
    values: dict[str, set[str]] = {}
    for trial in trials:
        for column, value in trial.items():
            if value is not None:
                values.setdefault(column, set()).add(value)
    for column in columns if values else ():
        if column not in values:
            raise UserError(f"--by {column}: the clips have no such column. {suggest(column, values)}")
        if len(values[column]) > MOST_GROUPS:
            raise UserError(
                f"--by {column} makes {len(values[column])} groups, and the limit is {MOST_GROUPS}. "
                "Choose a coarser column, or group the table of turns in Python."
            )


def summarize_rows(metrics: Sequence[Metric], rows_by_system: Mapping[str, Sequence[Row]]) -> Summary:
    """For rows that come from no run, such as transcripts made elsewhere."""
    suites = {metric.name.partition(".")[0] for metric in metrics}
    return Summary(
        {metric.name: metric for metric in metrics},
        {system: {suite: {"trials": rows} for suite in suites} for system, rows in rows_by_system.items()},
        dict.fromkeys(rows_by_system, "ok"),
    )


def why_not_comparable(first: Header, second: Header, metric: Metric) -> str | None:
    """None if the two runs' figures for this metric may be set side by side."""
    if reason := first.other_test(second, metric.name.partition(".")[0]):
        return reason
    if first.settings.shard != second.settings.shard:
        return "they are different shards"
    if metric.kind != "accuracy" and (
        first.machine != second.machine or first.other_machines or second.other_machines
    ):
        return "they ran on different machines"
    return None
