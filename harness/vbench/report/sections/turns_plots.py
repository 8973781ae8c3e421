"""The plots of the turns section. Each shows human or synthesized speech, never both."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from vbench.analysis.metrics import Estimate
from vbench.report.drawing import new_plot, stack_colour
from vbench.report.theme import colour
from vbench.results.run import Run
from vbench.suites.turns.policies import Policy, policy_grid
from vbench.suites.turns.rows import SOURCES
from vbench.suites.turns.scores import TRAILING_MS
from vbench.suites.turns.sweep import SweepRow, scored_observations, scored_turns, sweep
from vbench.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_POLICY_KEYS = {*Policy.model_fields, "speculate"}


def sources_of(summary: Summary) -> list[str]:
    found = {row.get("source") for stack in summary.tables for row in summary.trials(stack, "turns")}
    return [source for source in SOURCES if source in found]


def estimate_for(summary: Summary, stack: str, metric: str, source: str) -> Estimate:
    return summary.estimate(stack, replace(summary.metrics[metric], where=("source", source)))


def _frontiers(run: Run, source: str) -> Iterator[tuple[str, str, Sequence[SweepRow]]]:
    """Each one's stack, what ends its turns, and its rows. Stacks with the same models share theirs."""
    drawn: list[Any] = []
    for stack, record in run.header.stacks.items():
        turns = scored_turns([o for o in scored_observations(run, stack) if o.groups.get("source") == source])
        vad, turn = (record.definition.get(table, {}) for table in ("vad", "turn"))
        detector = {key: value for key, value in turn.items() if key not in _POLICY_KEYS}
        for ends_by, models in (("timer", [vad]), ("detector", [vad, detector])) if turns else ():
            policies = [policy for policy in policy_grid(turns[0].policy) if policy.ends_by == ends_by]
            if policies and models not in drawn:
                drawn.append(models)
                rows = [row for row in sweep(turns, policies) if row["frontier"]]
                yield stack, ends_by, sorted(rows, key=lambda row: row["delay_mean_ms"])


def frontier_plot(summary: Summary, source: str) -> "Figure | None":
    frontiers = [found for found in _frontiers(summary.run, source) if found[2]] if summary.run else []
    if not frontiers:
        return None
    colours = {stack: stack_colour(place) for place, stack in enumerate(summary.tables)}
    one_vad = sum(ends_by == "timer" for _, ends_by, _ in frontiers) == 1
    figure, axes = new_plot(
        f"Delay against cut-offs, {source} speech",
        "Mean delay, ms (simulated)",
        f"Turns cut off, %: {source} speech",
        2.3,
        colours | ({"Plain timers": colour("muted")} if one_vad else {}),
    )
    points = {
        stack: (delay, 100 * (estimate_for(summary, stack, "turns.cutoff_rate", source).value or 0))
        for stack in summary.tables
        if (delay := estimate_for(summary, stack, "turns.delay_ms.mean", source).value) is not None
    }
    longest = max(
        [row["delay_mean_ms"] for *_, rows in frontiers for row in rows] + [x for x, _ in points.values()]
    )
    for stack, ends_by, rows in frontiers:
        rates = [100 * row["cutoff_rate"] for row in rows]
        axes.step(
            [*(row["delay_mean_ms"] for row in rows), longest],
            [*rates, rates[-1]],
            "--" if ends_by == "timer" else "-",
            where="post",
            color=colour("muted") if ends_by == "timer" and one_vad else colours[stack],
            linewidth=1.5,
            clip_on=False,
        )
    for stack, point in points.items():
        axes.plot(*point, "o", color=colours[stack], mec=colour("card"), ms=8, clip_on=False, zorder=3)
    axes.set_xlim(0, 1.03 * longest or 1)
    axes.set_ylim(0, max(axes.get_ylim()[1], 5))
    return figure


def trailing_silence_plot(summary: Summary, source: str) -> "Figure | None":
    metrics = {0: "turns.auc", **{ms: f"turns.auc_after_{ms}ms" for ms in TRAILING_MS}}
    curves = {}
    for place, stack in enumerate(summary.tables):
        estimates = [estimate_for(summary, stack, metric, source) for metric in metrics.values()]
        if all(estimate.value is not None for estimate in estimates):
            curves[stack] = (stack_colour(place), estimates)
    if not curves:
        return None
    figure, axes = new_plot(
        f"AUC by trailing silence, {source} speech",
        "Silence appended, ms",
        f"AUC: {source} speech",
        1.6,
        {stack: fill for stack, (fill, _) in curves.items()},
    )
    for fill, estimates in curves.values():
        values = [estimate.value or 0 for estimate in estimates]
        axes.plot(list(metrics), values, "o-", color=fill, linewidth=1.5, ms=4.5, clip_on=False)
        if all(estimate.low is not None for estimate in estimates):
            lows, highs = zip(*((estimate.low, estimate.high) for estimate in estimates), strict=True)
            axes.fill_between(list(metrics), lows, highs, color=fill, alpha=0.15, linewidth=0)
    axes.set_xticks(list(metrics))
    axes.set_xlim(0, TRAILING_MS[-1])
    axes.set_ylim(max(0, min(0.5, axes.get_ylim()[0])), 1)
    return figure
