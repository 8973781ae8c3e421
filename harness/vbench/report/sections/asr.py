"""The asr suite's part of the report."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from vbench.analysis.metrics import Estimate, Row
from vbench.analysis.statistics import estimate
from vbench.analysis.text.scoring import Normalizer, word_diff
from vbench.report.audio import Player
from vbench.report.drawing import distributions, literal, new_plot, stack_colour
from vbench.report.format import count, join, quantity
from vbench.report.verdict import Phrase
from vbench.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PHRASES = {
    "asr.wer": Phrase("gets fewer words wrong", "gets more words wrong", "WER"),
    "asr.rtfx": Phrase("is slower", "is faster"),
    "asr.latency_ms.p50": Phrase("is quicker a clip", "is slower a clip", "median", follows="asr.rtfx"),
    "asr.peak_footprint_mib": Phrase("needs less memory", "needs more memory"),
}
_CONFUSIONS = 10
_CLIPS_SHOWN = 6
_MOST_NOISES = 4


def describe(summary: Summary, stack: str) -> list[str]:
    # Transcripts made elsewhere have no speed, and clips without text no WER.
    values = {name: figure.value for name, figure in summary.figures[stack].items()}
    claims = []
    if (wer := values["asr.wer"]) is not None:
        claims.append(f"has a WER of {quantity(wer, '%')} in {count(int(values['asr.words'] or 0), 'word')}")
    if (speed := values.get("asr.rtfx")) is not None:
        claims.append(f"transcribes at {quantity(speed, 'x')} real time")
    return [f"{stack} {join(claims)}."] if claims else []


def _legend(summary: Summary) -> dict[str, str]:
    return {stack: stack_colour(place) for place, stack in enumerate(summary.tables)}


def _whiskers(figures: Sequence[Estimate], scale: float = 1) -> list[list[float]]:
    return [
        [scale * abs((f.value or 0) - end) if (end := getattr(f, side)) is not None else 0 for f in figures]
        for side in ("low", "high")
    ]


def _against_speed(summary: Summary) -> "Figure | None":
    points = {
        stack: (own["asr.rtfx"], own["asr.wer"])
        for stack, own in summary.figures.items()
        if None not in (own["asr.rtfx"].value, own["asr.wer"].value)
    }
    if not points:
        return None
    legend = _legend(summary)
    figure, axes = new_plot("WER against speed", "Speed, times real time", "WER, %", legend=legend)
    for stack, (speed, wer) in points.items():
        spread = _whiskers([wer], 100), _whiskers([speed])
        axes.errorbar(
            [speed.value or 0], [100 * (wer.value or 0)], *spread, fmt="o", color=legend[stack], lw=1
        )
    axes.set_xlim(0, 1.05 * axes.get_xlim()[1])
    axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    return figure


def _against_snr(summary: Summary, noise: str) -> "Figure":
    """From no noise to the most. A noise heard through a telephone is another noise."""

    def level(row: Row) -> float | None:
        if row.get("condition") == "clean":
            return float("inf")
        return row["snr_db"] if _noise_of(row) == noise else None

    rows = {stack: summary.trials(stack, "asr") for stack in summary.tables}
    levels = sorted(
        {snr for own in rows.values() for row in own if (snr := level(row)) is not None}, reverse=True
    )
    legend = _legend(summary)
    label = f"Speech above the noise ({literal(noise, 24)}), dB"
    figure, axes = new_plot("WER against signal-to-noise ratio", label, "WER, %", legend=legend)
    for place, (stack, own) in enumerate(rows.items()):
        wers = [
            estimate(summary.metrics["asr.wer"], [row for row in own if level(row) == snr]) for snr in levels
        ]
        # Nudged apart, so that equal results do not hide each other.
        places = [step + 0.04 * (place - (len(rows) - 1) / 2) for step in range(len(levels))]
        values = [float("nan") if wer.value is None else 100 * wer.value for wer in wers]
        axes.errorbar(places, values, _whiskers(wers, 100), fmt="o-", color=legend[stack], lw=1.2, ms=4)
    axes.set_xticks(range(len(levels)), ["clean" if snr == float("inf") else f"{snr:g}" for snr in levels])
    axes.set_xlim(-0.4, len(levels) - 0.6)
    axes.set_ylim(bottom=0)
    return figure


def _noise_of(row: Row) -> str | None:
    if not row.get("noise") or row.get("words") is None:
        return None
    return str(row["noise"]) + " by telephone" * str(row.get("condition")).endswith("+telephone")


def figures(summary: Summary) -> dict[str, "Figure | None"]:
    if summary.run is None:
        return {}
    rows = {stack: summary.trials(stack, "asr") for stack in summary.tables}
    noises = list(dict.fromkeys(filter(None, (_noise_of(row) for own in rows.values() for row in own))))
    times = {stack: [row["latency_ms"] for row in own if "latency_ms" in row] for stack, own in rows.items()}
    medians = [own["asr.latency_ms.p50"].value for own in summary.figures.values()]
    timed = any(median is not None for median in medians)
    return {
        "asr.speed": _against_speed(summary),
        "asr.latency": distributions("Time for each clip", "Time a clip, ms", times, medians, "ms")
        if timed
        else None,
        **{
            f"asr.snr_{place}": _against_snr(summary, noise)
            for place, noise in enumerate(noises[:_MOST_NOISES], 1)
        },
    }


def _confusions(rows: Sequence[Row], normalizer: Normalizer) -> list[tuple[tuple[str, str], int]]:
    return Counter(
        (" ".join(said), " ".join(heard))
        for row in rows
        if row.get("word_errors") and row["transcript"] is not None
        for kind, said, heard in word_diff(row["reference"], row["transcript"], normalizer, row["language"])
        if kind != "equal"
    ).most_common(_CONFUSIONS)


def context(summary: Summary, player: Player) -> dict[str, Any]:
    if summary.run is None:
        return {"confusions": {}, "invented": [], "worst": []}
    normalizer = summary.run.header.settings.normalizer
    rows = {stack: summary.trials(stack, "asr") for stack in summary.tables}
    each = max(1, _CLIPS_SHOWN // len(rows))
    worst = [
        (stack, row, player.sound(row.get("heard_audio")))
        for stack, own in rows.items()
        for row in sorted(
            (row for row in own if row.get("word_errors")), key=lambda row: -row["word_errors"]
        )[:each]
    ]
    return {
        "normalizer": normalizer,
        "confusions": {
            stack: found for stack, own in rows.items() if (found := _confusions(own, normalizer))
        },
        "invented": [(stack, row) for stack, own in rows.items() for row in own if row.get("invented")][:12],
        "worst": worst,
    }
