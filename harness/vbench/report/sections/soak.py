"""The soak suite's part of the report."""

from typing import TYPE_CHECKING

from vbench.report.drawing import new_plot, stack_colour
from vbench.report.format import count, interval, quantity
from vbench.report.theme import colour
from vbench.report.verdict import Phrase
from vbench.suites.soak.figures import growth
from vbench.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PER_TURN = "soak.footprint_mib_per_turn"
PHRASES = {
    _PER_TURN: Phrase("grows less", "grows more", "a turn,"),
    "soak.footprint_mib_per_hour": Phrase("grows less", "grows more", follows=_PER_TURN),
    "soak.recovery_s": Phrase("recovers sooner", "recovers later"),
    "soak.first_audio_ms.p50": Phrase("answers sooner", "answers later", "median"),
}
_SERIES = {
    "footprint_mib": "Footprint after each turn, MiB",
    "server_mib": "Server footprint after each turn, MiB",
    "first_audio_ms": "First audio, ms",
    "threads": "Threads",
    "open_files": "Open files",
}
_MOST_DOTS = 400


def describe(summary: Summary, stack: str) -> list[str]:
    rows, own = summary.trials(stack, "soak"), summary.figures[stack]
    slope = own["soak.footprint_mib_per_hour"]
    if slope.value is None:
        return [f"{stack} played {count(len(rows), 'turn')}, too few to show growth. Raise --limit."]
    most = own[_PER_TURN].high
    flat = most is not None and most <= summary.metrics[_PER_TURN].margin
    unproven = (
        "stays flat" if flat else "shows no steady growth, though a longer soak is needed to rule it out"
    )
    state = "keeps growing" if any(growth(rows)) else unproven
    spread = f" ({interval(slope, 'MiB/h')})" if slope.low is not None else ""
    rate = quantity(slope.value, "MiB", signed=True)
    sentences = [f"Over {count(len(rows), 'turn')}, {stack} {state}: {rate} an hour{spread}."]
    if (recovery := own["soak.recovery_s"]).value is not None:
        sentences.append(
            f"It came back from {count(recovery.n, 'fault')} in {quantity(recovery.value, 's')} on average."
        )
    return sentences


def _series(summary: Summary, column: str, label: str) -> "Figure | None":
    rows = {stack: summary.trials(stack, "soak") for stack in summary.tables}
    points = {
        stack: [(row["turn"], row[column]) for row in own if row.get(column) is not None]
        for stack, own in rows.items()
    }
    if not any(points.values()):
        return None
    legend = {stack: stack_colour(place) for place, stack in enumerate(rows)}
    figure, axes = new_plot(label, "Turn", label, 1.5, legend)
    for stack, own in points.items():
        shown = own[:: 1 + len(own) // _MOST_DOTS]
        axes.plot(
            [turn for turn, _ in shown],
            [value for _, value in shown],
            "o",
            color=legend[stack],
            ms=2.5,
            mew=0,
        )
    for turn in {row["turn"] for own in rows.values() for row in own if row["fault"]}:
        axes.axvline(turn, color=colour("grey"), linestyle=":", linewidth=1)
    axes.set_ylim(0, 1.1 * max(value for own in points.values() for _, value in own) or 1)
    return figure


def figures(summary: Summary) -> dict[str, "Figure | None"]:
    return {f"soak.series_{column}": _series(summary, column, label) for column, label in _SERIES.items()}
