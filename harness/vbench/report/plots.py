"""Every figure of a run, for the page and for notebooks."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from vbench.report.drawing import new_plot, stack_colour
from vbench.report.section import offered
from vbench.report.tables import suites_of
from vbench.results.run import Run
from vbench.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_POINTS = 400
_FOOTPRINT, _SERVER = 1, 2


def _peaks(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Thins a curve without losing a spike."""
    if len(points) <= _MOST_POINTS:
        return points
    peaks = (part[part[:, 1].argmax()] for part in np.array_split(points, _MOST_POINTS))
    return np.array([points[0], *peaks, points[-1]])


def _memory(run: Run, suite: str, field: int, title: str) -> "Figure | None":
    """For each stack, the process that reached the highest peak."""
    curves = {}
    for place, stack in enumerate(run.header.stacks):
        own = [
            (np.array(samples, dtype=float), process.load.at_s if process.load else np.inf)
            for process in run.processes
            if (process.stack, process.suite) == (stack, suite)
            and (
                samples := [
                    (sample[0], sample[field]) for sample in process.memory if sample[field] is not None
                ]
            )
        ]
        if own:
            curves[stack] = (stack_colour(place), *max(own, key=lambda curve: curve[0][:, 1].max()))
    if not curves:
        return None
    longest = max(points[-1, 0] for _, points, _ in curves.values())
    unit, seconds = ("Minutes", 60) if longest > 600 else ("Seconds", 1)
    legend = {stack: curve[0] for stack, curve in curves.items()}
    figure, axes = new_plot(title, f"{unit} since the process started", f"{title}, MiB", 1.7, legend)
    for fill, points, loaded in curves.values():
        split = int(np.searchsorted(points[:, 0], loaded, side="right"))
        for part, style in ((points[:split], ":"), (points[max(split - 1, 0) :], "-")):
            time, size = _peaks(part).T
            axes.plot(time / seconds, size, style, color=fill, linewidth=1.6, marker="." * (len(points) == 1))
    axes.set_xlim(left=0)
    axes.set_ylim(0, 1.08 * max(points[:, 1].max() for _, points, _ in curves.values()) or 1)
    return figure


def figures(summary: Summary) -> dict[str, "Figure"]:
    """By "suite.name", such as "loop.stages". A figure with nothing to show is left out."""
    found: dict[str, Figure | None] = {}
    for suite in suites_of(summary):
        if own := offered(suite, "figures"):
            found |= own(summary)
        if summary.run:
            found[f"{suite}.memory"] = _memory(summary.run, suite, _FOOTPRINT, "Footprint")
            found[f"{suite}.server_memory"] = _memory(summary.run, suite, _SERVER, "Server footprint")
    return {name: figure for name, figure in found.items() if figure is not None}
