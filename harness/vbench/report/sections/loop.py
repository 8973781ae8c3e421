"""The loop suite's part of the report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from vbench.analysis.metrics import Row
from vbench.report.audio import Player, Sound
from vbench.report.drawing import distributions, stacked_bars
from vbench.report.format import count, join, quantity
from vbench.report.timeline import STAGE_HUES, Timeline, timeline
from vbench.report.verdict import Phrase
from vbench.suites.common.turn_timing import STAGES, Replayed
from vbench.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MEDIAN = "loop.first_audio_ms.p50"
PHRASES = {
    _MEDIAN: Phrase("answers sooner", "answers later", "median"),
    "loop.first_audio_ms.p95": Phrase(
        "is quicker on its slowest turns", "is slower on its slowest turns", "p95", follows=_MEDIAN
    ),
    "loop.turn_end_ms.p50": Phrase("ends the turn sooner", "ends the turn later", "median", follows=_MEDIAN),
    "loop.cutoff_rate": Phrase("cuts people off less often", "cuts people off more often"),
    "loop.missed_rate": Phrase("misses fewer turns", "misses more turns"),
    "loop.wer": Phrase("gets fewer words wrong", "gets more words wrong", "WER"),
    "loop.peak_footprint_mib": Phrase("needs less memory", "needs more memory"),
}
_OUTCOME_HUES = {"answered": "good", "cut off": "orange", "missed": "slate", "failed": "bad"}
_TURNS_SHOWN = 6
_MOST_TURNS = 12
_REPLY_S = 6.0


@dataclass(frozen=True)
class Turn:
    stack: str
    why: str
    row: Row
    timeline: Timeline
    heard: Sound | None
    reply: Sound | None


def _outcomes(summary: Summary, stack: str) -> Counter[str]:
    return Counter(row["outcome"] for row in summary.trials(stack, "loop"))


def describe(summary: Summary, stack: str) -> list[str]:
    outcomes, figures = _outcomes(summary, stack), summary.figures[stack]
    if not outcomes:
        return []
    sentence = f"{stack} answered {outcomes['answered']:,} of {count(outcomes.total(), 'turn')}"
    if (median := figures[_MEDIAN].value) is not None:
        sentence += f", a median of {quantity(median, 'ms')} after the speaker finished"
    if faults := [f"{name} {outcomes[name]:,}" for name in ("cut off", "missed") if outcomes[name]]:
        sentence += f"; it {join(faults)}"
    return [f"{sentence}."]


def _stages(summary: Summary) -> "Figure | None":
    means = {
        stack: [own[f"loop.{stage}.mean"].value or 0 for stage in STAGES]
        for stack, own in summary.figures.items()
        if own["loop.wait_ms.mean"].value is not None
    }
    if not means:
        return None
    return stacked_bars(
        "Mean time in each stage",
        "Milliseconds after the speaker finished",
        {stack: f"mean {quantity(sum(own), 'ms')}" for stack, own in means.items()},
        {label: [own[place] for own in means.values()] for place, label in enumerate(STAGES.values())},
        {label: STAGE_HUES[stage] for stage, label in STAGES.items()},
    )


def _latencies(summary: Summary, column: str, label: str) -> "Figure | None":
    samples = {
        stack: [row[column] for row in summary.trials(stack, "loop") if row.get(column) is not None]
        for stack in summary.tables
    }
    if not any(samples.values()):
        return None
    medians = [own[f"loop.{column}.p50"].value for own in summary.figures.values()]
    return distributions(f"{label} of each answered turn", f"{label}, ms", samples, medians, "ms")


def _outcome_bars(summary: Summary) -> "Figure | None":
    counts = {stack: own for stack in summary.tables if (own := _outcomes(summary, stack))}
    if not counts:
        return None
    return stacked_bars(
        "Outcomes of the turns",
        "Percent of turns",
        {stack: f"{own['answered']:,} of {own.total():,} answered" for stack, own in counts.items()},
        {name.capitalize(): [100 * c[name] / c.total() for c in counts.values()] for name in _OUTCOME_HUES},
        {name.capitalize(): hue for name, hue in _OUTCOME_HUES.items()},
    )


def figures(summary: Summary) -> dict[str, "Figure | None"]:
    return {
        "loop.stages": _stages(summary),
        "loop.first_audio": _latencies(summary, "first_audio_ms", "First audio"),
        "loop.turn_end": _latencies(summary, "turn_end_ms", "Turn end"),
        "loop.outcomes": _outcome_bars(summary),
    }


def _worst(rows: Sequence[Row], most: int) -> list[tuple[str, Row]]:
    """The worst of each kind of fault, then the second worst, so that one kind does not hide the rest."""

    def highest(column: str) -> list[Row]:
        return sorted((row for row in rows if row.get(column)), key=lambda row: -row[column])[:most]

    kinds = [
        *(
            [(name.capitalize(), row) for row in rows if row["outcome"] == name]
            for name in ("cut off", "missed")
        ),
        [("Slow", row) for row in highest("first_audio_ms")],
        [("Misheard", row) for row in highest("word_errors") if row["answered"]],
        [("Failed", row) for row in rows if row["failed"]][:1],
    ]
    chosen: dict[str, tuple[str, Row]] = {}
    for rank in zip_longest(*kinds):
        for why, row in filter(None, rank):
            chosen.setdefault(row["trial"], (why, row))
    return list(chosen.values())[:most]


def context(summary: Summary, player: Player) -> dict[str, Any]:
    each = max(1, min(4, round(_TURNS_SHOWN / len(summary.tables))))
    worst = [(s, why, row) for s in summary.tables for why, row in _worst(summary.trials(s, "loop"), each)]
    observations = summary.run.observations if summary.run else []
    seen = {(o.stack, o.trial): o.seen for o in observations if o.suite == "loop" and not o.cold}
    turns = [
        Turn(
            stack,
            why,
            row,
            timeline(Replayed.model_validate(seen[stack, row["trial"]]), row["speech_end"]),
            player.sound(row.get("heard_audio")),
            player.sound(row.get("reply_audio"), _REPLY_S),
        )
        for stack, why, row in worst[:_MOST_TURNS]
    ]
    partly_staged = [
        f"{stack}'s stages cover {staged:,} of its {answered:,} answered turns, so their sum differs."
        for stack, own in summary.figures.items()
        if (staged := own["loop.wait_ms.mean"].n) < (answered := own["loop.first_audio_ms.mean"].n)
    ]
    stages = [f"loop.{stage}.mean" for stage in STAGES]
    return {"turns": turns, "stages": stages, "partly_staged": partly_staged}
