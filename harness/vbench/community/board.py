"""Ranks the entries, and writes the leaderboard's page."""

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from vbench.community.entries import SHOWN, Checked, Entry
from vbench.report.drawing import new_plot, stack_colour
from vbench.report.format import count, quantity
from vbench.report.rendering import write_page
from vbench.report.svg import inline_svg
from vbench.report.theme import colour
from vbench.stacks.readiness import fits
from vbench.suites.loop import SUITE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SMALL_LAPTOP_GIB = 8
# A stack must not win by cutting off, or missing, the turns that it would be slow on.
MOST_UNANSWERED = 0.5
_LATENCY = "first_audio_ms.p50"
_COLOURED_STACKS = 6
_SCRIPT = Path(__file__).with_name("board.js")


@dataclass(frozen=True)
class Placed:
    entry: Entry
    # Among the sound runs of the standard protocol on the same kind of machine.
    rank: int | None
    machine: str
    fits: bool | None


def _machine(entry: Entry) -> str:
    machine = entry.machine
    system = "macOS" if machine.os.startswith("macOS") else "Linux"
    return f"{machine.chip}, {machine.cores} cores, {machine.memory_gib:g} GiB, {system}"


def _latency(entry: Entry) -> float:
    value = entry.figures[_LATENCY].value
    return float("inf") if value is None else value


def _rankable(entry: Entry) -> bool:
    unanswered = sum(entry.figures[name].value or 0 for name in ("cutoff_rate", "missed_rate"))
    return not entry.marks and unanswered <= MOST_UNANSWERED


def place(files: Sequence[Checked]) -> dict[str, list[Placed]]:
    """By test, the standard one first; within it, by machine and then by first audio."""
    entries = [entry for checked in files for entry in checked.entries]
    ranks: Counter[str] = Counter()
    tests: dict[str, list[Placed]] = {}
    for entry in sorted(
        entries, key=lambda e: (not e.standard, e.test, _machine(e), not _rankable(e), _latency(e))
    ):
        machine = _machine(entry)
        ranks[machine] += _rankable(entry)
        small = None if entry.needs_mib is None else fits(entry.needs_mib / 1024, SMALL_LAPTOP_GIB)
        title = "The standard protocol" if entry.standard else f"Off protocol: {entry.test}"
        tests.setdefault(title, []).append(
            Placed(entry, ranks[machine] if _rankable(entry) else None, machine, small)
        )
    return tests


def _against_footprint(ranked: Sequence[Entry]) -> "Figure":
    common = [stack for stack, _ in Counter(entry.stack for entry in ranked).most_common(_COLOURED_STACKS)]
    legend = {stack: stack_colour(index) for index, stack in enumerate(common)}
    groups = {stack: [entry for entry in ranked if entry.stack == stack] for stack in common}
    if others := [entry for entry in ranked if entry.stack not in legend]:
        legend["(others)"], groups["(others)"] = colour("slate"), others
    figure, axes = new_plot(
        "Latency against footprint", "Peak footprint, MiB", "First audio, p50, ms", legend=legend
    )
    for stack, own in groups.items():
        sizes = [entry.figures["peak_footprint_mib"].value or 0 for entry in own]
        dot = 7 if len(ranked) < 50 else 3.5
        axes.plot(sizes, list(map(_latency, own)), "o", color=legend[stack], ms=dot, mew=0, alpha=0.75)
    axes.set_xlim(0, 1.08 * axes.get_xlim()[1])
    axes.set_ylim(0, 1.08 * axes.get_ylim()[1])
    return figure


def _headline(ranked: Sequence[Placed]) -> str:
    small = [placed for placed in ranked if placed.fits]
    if not small:
        return f"No ranked run fits in {SMALL_LAPTOP_GIB} GB yet."
    best = min(small, key=lambda placed: _latency(placed.entry)).entry
    cut = quantity(best.figures["cutoff_rate"].value, "%")
    return (
        f"Of {count(len(small), 'ranked run')} within {SMALL_LAPTOP_GIB} GB, the quickest is {best.stack} "
        f"on {best.machine.chip} (median {quantity(_latency(best), 'ms')}, {cut} of turns cut off)."
    )


def as_json(files: Sequence[Checked]) -> dict[str, Any]:
    entries = [
        {"test": test, "rank": placed.rank, "machine": placed.machine, "fits_in_8_gb": placed.fits}
        | {key: getattr(placed.entry, key) for key in ("file", "stack", "modified", "marks")}
        | {"metrics": {f"loop.{name}": vars(figure) for name, figure in placed.entry.figures.items()}}
        for test, own in place(files).items()
        for placed in own
    ]
    return {
        "entries": entries,
        "refused": {checked.file: checked.refusal for checked in files if checked.refusal},
    }


def write_board(files: Sequence[Checked], path: Path) -> None:
    tests = place(files)
    ranked = [placed for own in tests.values() for placed in own if placed.rank]
    metrics = {metric.name: metric for metric in SUITE.metrics}
    script = _SCRIPT.read_text(encoding="utf-8")
    write_page(
        "leaderboard.html",
        path,
        headline=_headline(ranked),
        tests=tests,
        columns={name: metrics[f"loop.{name}"] for name in SHOWN},
        machines=sorted({placed.machine for own in tests.values() for placed in own}),
        plot=inline_svg(_against_footprint([placed.entry for placed in ranked]), "board") if ranked else None,
        accepted=[checked for checked in files if not checked.refusal],
        refusals=[checked.refusal for checked in files if checked.refusal],
        script=Markup(script),
        # The page's policy lets this script run, and no other.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
