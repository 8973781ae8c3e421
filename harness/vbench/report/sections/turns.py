"""The turns suite's part of the report."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from vbench.analysis.metrics import Row
from vbench.report.audio import Player, Sound
from vbench.report.format import count, quantity
from vbench.report.sections.turns_plots import estimate_for, frontier_plot, sources_of, trailing_silence_plot
from vbench.report.timeline import STAGE_HUES, Span, Timeline
from vbench.report.verdict import Phrase, default_verdict
from vbench.suites.common.turn_timing import STAGES
from vbench.suites.turns.scores import LONG_PAUSE_MS
from vbench.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MEDIAN = "turns.delay_ms.p50"
PHRASES = {
    _MEDIAN: Phrase("ends the turn sooner", "ends the turn later", "simulated median"),
    "turns.delay_ms.mean": Phrase(
        "waits less on average", "waits longer on average", "simulated mean", follows=_MEDIAN
    ),
    "turns.cutoff_rate": Phrase("cuts people off less often", "cuts people off more often"),
    "turns.timeout_rate": Phrase("waits for the timeout less often", "waits for the timeout more often"),
    "turns.missed_rate": Phrase("misses fewer turns", "misses more turns"),
    "turns.peak_footprint_mib": Phrase("needs less memory", "needs more memory"),
}
_MOST_CUT_OFFS = 8
_SHOWN_AFTER_S = 0.5


@dataclass(frozen=True)
class CutOff:
    stack: str
    row: Row
    timeline: Timeline
    until_cut: Sound | None
    whole: Sound | None


def describe(summary: Summary, stack: str) -> list[str]:
    outcomes = Counter(row["outcome"] for row in summary.trials(stack, "turns"))
    if not outcomes:
        return []
    sentence = f"{stack} cut off {outcomes['cut off']:,} of {count(outcomes.total(), 'turn')}"
    if outcomes["missed"]:
        sentence += f", missed {outcomes['missed']:,}"
    if (median := summary.figures[stack][_MEDIAN].value) is not None:
        sentence += f", and ended {outcomes['ended']:,} after a simulated median of {quantity(median, 'ms')}"
    return [f"{sentence}."]


def _detectors(summary: Summary) -> list[tuple[str, str]]:
    """Each stack with each kind of speech on which its detector was asked."""
    return [
        (stack, source)
        for stack, tables in summary.tables.items()
        for source in sources_of(summary)
        if any(row.get("source") == source for row in tables["turns"].get("parts", ()))
    ]


def _detector_sentence(summary: Summary, stack: str, source: str) -> str:
    def tally(metric: str, noun: str) -> str:
        share = estimate_for(summary, stack, metric, source)
        return f"{round((share.value or 0) * share.n):,} of {count(share.n, noun)}"

    auc = estimate_for(summary, stack, "turns.auc", source).value
    return (
        f"On {source} speech, {stack}'s detector fires in {tally('turns.pause_fire_rate', 'pause')} over "
        f"{LONG_PAUSE_MS} ms, and judges {tally('turns.end_unfinished_rate', 'end')} unfinished"
        f"{'' if auc is None else f' (AUC {auc:.2f})'}."
    )


def verdict(summary: Summary) -> list[str]:
    judged = (pair for pair in _detectors(summary) if summary.status[pair[0]] != "failed")
    return [*default_verdict(summary, "turns"), *(_detector_sentence(summary, *pair) for pair in judged)]


def figures(summary: Summary) -> dict[str, "Figure | None"]:
    found = {}
    for source in sources_of(summary):
        found[f"turns.frontier_{source}"] = frontier_plot(summary, source)
        found[f"turns.trailing_silence_{source}"] = trailing_silence_plot(summary, source)
    return found


def _cut_off(stack: str, row: Row, player: Player) -> CutOff:
    commit, speech_end = row["commit_s"], row["speech_end"]
    wait = Span(STAGES["wait_ms"], STAGE_HUES["wait_ms"], row["pause_start_s"], commit)
    line = Timeline(max(speech_end, commit) + _SHOWN_AFTER_S, speech_end, [wait], [commit], None, [], 0)
    whole = player.sound(row.get("heard_audio"))
    until_cut = player.sound(row.get("heard_audio"), commit) if whole and commit < whole.seconds else None
    return CutOff(stack, row, line, until_cut and replace(until_cut, cut=False), whole)


def context(summary: Summary, player: Player) -> dict[str, Any]:
    def telling_first(stack: str) -> list[tuple[str, Row]]:
        """People before synthesized speech, then by how much was left to say."""
        rows = (row for row in summary.trials(stack, "turns") if row["cut_off"])
        ranked = sorted(rows, key=lambda r: (r.get("source") != "human", r["commit_s"] - r["speech_end"]))
        return [(stack, row) for row in ranked]

    by_stack = [telling_first(stack) for stack in summary.tables]
    chosen: dict[str, tuple[str, Row]] = {}
    for rank in zip_longest(*reversed(by_stack)):
        for stack, row in filter(None, rank):
            chosen.setdefault(row["trial"], (stack, row))
    detectors = _detectors(summary)
    lines = [
        (metric, [estimate_for(summary, stack, name, source) for stack, source in detectors])
        for name, metric in summary.metrics.items()
        if name.startswith("turns.") and metric.rows == "parts" and metric.where is None
    ]
    return {
        "detectors": detectors,
        "detector_lines": [line for line in lines if any(estimate.n for estimate in line[1])],
        "cut_offs": [_cut_off(*pair, player) for pair in list(chosen.values())[:_MOST_CUT_OFFS]],
        "clips_cut_off": len(chosen),
    }
