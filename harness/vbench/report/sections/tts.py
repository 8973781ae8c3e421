"""The tts suite's part of the report."""

from typing import TYPE_CHECKING, Any

from vbench.report.audio import Player
from vbench.report.drawing import distributions, stacked_bars
from vbench.report.format import quantity
from vbench.report.timeline import STAGE_HUES
from vbench.report.verdict import Phrase
from vbench.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MEDIAN = "tts.first_audio_ms.p50"
PHRASES = {
    _MEDIAN: Phrase("speaks sooner", "speaks later", "median"),
    "tts.leading_silence_ms.p50": Phrase("opens with less silence", "opens with more silence"),
    "tts.rtfx": Phrase("synthesizes more slowly", "synthesizes faster", follows=_MEDIAN),
    "tts.wer": Phrase("is understood better", "is understood less well", "WER"),
    "tts.gaps": Phrase("keeps pace better", "falls behind more often", "gaps a reply"),
    "tts.peak_footprint_mib": Phrase("needs less memory", "needs more memory"),
}
_PARTS = {"Synthesis": ("first_chunk_ms", "tts_ms"), "Leading silence": ("lead_ms", "lead_ms")}
_TEXTS_SHOWN = 6
_SAMPLE_S = 8.0


def describe(summary: Summary, stack: str) -> list[str]:
    median, speed = (summary.figures[stack][name].value for name in (_MEDIAN, "tts.rtfx"))
    if median is None:
        return []
    wait, pace = quantity(median, "ms"), quantity(speed, "x")
    return [f"{stack} is audible after a median of {wait}, and runs at {pace} real time."]


def figures(summary: Summary) -> dict[str, "Figure | None"]:
    timed = {s: [row for row in summary.trials(s, "tts") if "first_audio_ms" in row] for s in summary.tables}
    medians = [own[_MEDIAN].value for own in summary.figures.values()]
    if all(median is None for median in medians):
        return {}

    def means(column: str) -> list[float]:
        return [sum(row[column] for row in own) / (len(own) or 1) for own in timed.values()]

    totals = zip(timed.items(), means("first_audio_ms"), strict=True)
    samples = {stack: [row["first_audio_ms"] for row in own] for stack, own in timed.items()}
    return {
        "tts.stages": stacked_bars(
            "Mean time until the first sound",
            "Milliseconds after the text was given",
            {stack: f"mean {quantity(total, 'ms')}" if own else "none" for (stack, own), total in totals},
            {label: means(column) for label, (column, _) in _PARTS.items()},
            {label: STAGE_HUES[stage] for label, (_, stage) in _PARTS.items()},
        ),
        "tts.first_audio": distributions(
            "First audio of each text", "First audio, ms", samples, medians, "ms"
        ),
    }


def context(summary: Summary, player: Player) -> dict[str, Any]:
    """Of each kind of text, the one that was understood least well."""
    by_trial: dict[str, dict[str, Any]] = {}
    for stack in summary.tables:
        for row in summary.trials(stack, "tts"):
            by_trial.setdefault(row["trial"], {})[stack] = row
    by_kind: dict[str, dict[str, Any]] = {}
    for rows in sorted(
        by_trial.values(), key=lambda rows: -sum(row.get("word_errors") or 0 for row in rows.values())
    ):
        by_kind.setdefault(next(iter(rows.values()))["kind"], rows)
    voices = {
        kind: [(stack, row, player.sound(row.get("reply_audio"), _SAMPLE_S)) for stack, row in rows.items()]
        for kind, rows in list(by_kind.items())[:_TEXTS_SHOWN]
    }
    return {"voices": voices}
