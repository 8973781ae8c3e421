"""The barge-in suite's part of the report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from vbench.analysis.metrics import Row
from vbench.report.audio import Player, Sound
from vbench.report.drawing import distributions, stacked_bars
from vbench.report.format import count, join, quantity
from vbench.report.verdict import Phrase
from vbench.suites.barge_in.rows import COUNTED
from vbench.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUITE = "barge-in"
_MEDIAN = "barge-in.stop_ms.p50"
PHRASES = {
    _MEDIAN: Phrase("stops sooner", "stops later", "median"),
    "barge-in.missed_rate": Phrase("misses fewer interruptions", "misses more interruptions"),
    "barge-in.whole_rate": Phrase("hears fewer interruptions whole", "hears more interruptions whole"),
    "barge-in.backchannel_stop_rate": Phrase("stops for fewer backchannels", "stops for more backchannels"),
    "barge-in.noise_stop_rate": Phrase("stops for fewer noises", "stops for more noises"),
    "barge-in.echo_stop_rate": Phrase("interrupts itself less often", "interrupts itself more often"),
    "barge-in.echo_reduction_db": Phrase("removes less echo", "removes more echo"),
    "barge-in.peak_footprint_mib": Phrase("needs less memory", "needs more memory"),
}
_NOUNS = {
    "interruption": "interruption",
    "backchannel": "backchannel",
    "noise": "noise",
    "echo": "echo trial",
}
_HUES = {"Right": "good", "Wrong": "orange", "Counted apart": "slate"}
_EACH_STACK = 4
_MOST_SHOWN = 8
_SOUND_S = 15.0


@dataclass(frozen=True)
class Fault:
    stack: str
    why: str
    row: Row
    heard: Sound | None
    reply: Sound | None


def _outcomes(summary: Summary, stack: str, kind: str) -> Counter[str]:
    return Counter(row["outcome"] for row in summary.trials(stack, _SUITE) if row["kind"] == kind)


def _share(outcomes: Counter[str], kind: str) -> str | None:
    counted = sum(outcomes[outcome] for outcome in COUNTED)
    return f"{outcomes['stopped']:,} of {count(counted, _NOUNS[kind])}" if counted else None


def describe(summary: Summary, stack: str) -> list[str]:
    interruptions, *others = (_share(_outcomes(summary, stack, kind), kind) for kind in _NOUNS)
    parts = [f"stopped for {interruptions}"] if interruptions else []
    if (median := summary.figures[stack][_MEDIAN].value) is not None:
        parts[0] += f", after a median of {quantity(median, 'ms')}"
    if false_stops := list(filter(None, others)):
        parts.append(f"wrongly stopped for {join(false_stops)}")
    return [f"{stack} {'; it '.join(parts)}."] if parts else []


def _outcome_bars(summary: Summary, kind: str) -> "Figure | None":
    counts = {stack: own for stack in summary.tables if (own := _outcomes(summary, stack, kind))}
    if not counts:
        return None
    right, wrong = COUNTED if kind == "interruption" else COUNTED[::-1]
    shares = [(c[right], c[wrong], c.total() - c[right] - c[wrong], c.total()) for c in counts.values()]
    stops = {stack: _share(own, kind) for stack, own in counts.items()}
    return stacked_bars(
        f"Outcomes of the {_NOUNS[kind]}s",
        f"Percent of {_NOUNS[kind]}s",
        {stack: f"stopped for {said}" if said else "none counted" for stack, said in stops.items()},
        {name: [100 * own[place] / own[-1] for own in shares] for place, name in enumerate(_HUES)},
        _HUES,
    )


def _stop_times(summary: Summary) -> "Figure | None":
    samples = {
        stack: [row["stop_ms"] for row in summary.trials(stack, _SUITE) if row.get("stop_ms") is not None]
        for stack in summary.tables
    }
    if not any(samples.values()):
        return None
    medians = [own[_MEDIAN].value for own in summary.figures.values()]
    return distributions("Time to stop for each interruption", "Time to stop, ms", samples, medians, "ms")


def figures(summary: Summary) -> dict[str, "Figure | None"]:
    bars = {f"{_SUITE}.{kind}": _outcome_bars(summary, kind) for kind in _NOUNS}
    return {f"{_SUITE}.stop": _stop_times(summary), **bars}


def _worst(rows: Sequence[Row]) -> list[tuple[str, Row]]:
    """One of each kind of fault, then a second, so that one kind does not hide the rest."""
    kinds = [
        [("Missed", row) for row in rows if row.get("missed")],
        *([("False stop", row) for row in rows if row.get(f"{kind}_stop")] for kind in _NOUNS),
        [("Words lost", row) for row in rows if row.get("whole") is False],
    ]
    return [fault for rank in zip_longest(*kinds) for fault in rank if fault][:_EACH_STACK]


def context(summary: Summary, player: Player) -> dict[str, Any]:
    each = max(1, _MOST_SHOWN // len(summary.tables))
    worst = [(s, why, row) for s in summary.tables for why, row in _worst(summary.trials(s, _SUITE))[:each]]
    faults = [
        Fault(stack, why, row, *(player.sound(row.get(f"{r}_audio"), _SOUND_S) for r in ("heard", "reply")))
        for stack, why, row in worst[:_MOST_SHOWN]
    ]
    return {"faults": faults}
