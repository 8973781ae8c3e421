"""Plots in one style, sized so that their text is legible on a phone.

Only `new_plot` imports matplotlib, so the terminal can import a section without paying for it.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from vbench.report.format import plain, quantity, shorten
from vbench.report.theme import colour, stack_hue

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTH_IN = 4.4
FONT_PT = 10
MOST_DOTS = 120
_ROW_IN = 0.56
_LEGEND_ROW_IN = 0.2
_LONGEST_NAME = 36


def literal(text: str, most: int = _LONGEST_NAME) -> str:
    """Users' text for a plot: one short line, in which $ starts no formula."""
    return shorten(plain(text), most).replace("$", r"\$")


def stack_colour(place: int) -> str:
    return colour(stack_hue(place))


def _legend(figure: "Figure", entries: Mapping[str, str], columns: int) -> None:
    from matplotlib.patches import Patch

    legend = figure.legend(
        [Patch(color=fill, linewidth=0) for fill in entries.values()],
        # Set afterwards, because matplotlib skips a label that starts with an underscore.
        ["-"] * len(entries),
        loc="lower left",
        ncols=columns,
        frameon=False,
        fontsize=FONT_PT - 0.5,
        labelcolor=colour("ink"),
        handlelength=0.8,
        handleheight=0.8,
        handletextpad=0.4,
        columnspacing=1.0,
        labelspacing=0.4,
        borderaxespad=0,
    )
    for text, label in zip(legend.get_texts(), entries, strict=True):
        text.set_text(literal(label))


def new_plot(
    title: str,
    xlabel: str,
    ylabel: str | None = None,
    height_in: float = 2.0,
    legend: Mapping[str, str] | None = None,
) -> tuple["Figure", "Axes"]:
    """`title` is read out by screen readers. `legend` maps labels to colours. No `ylabel`, no y axis."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    legend = legend or {}
    longest = max((len(literal(label)) for label in legend), default=1)
    columns = max(1, int(WIDTH_IN / (0.3 + 0.075 * longest)))
    # Fixed margins: a layout engine would take longer than everything else on the page.
    below = 0.48 + _LEGEND_ROW_IN * -(-len(legend) // columns) + (0.1 if legend else 0)
    above, left = (0.32, 0.48) if ylabel else (0.02, 0.08)
    height = height_in + below + above
    figure = Figure((WIDTH_IN, height), facecolor=colour("card"), label=title)
    axes = figure.add_axes(
        (left / WIDTH_IN, below / height, 1 - (left + 0.22) / WIDTH_IN, height_in / height), facecolor="none"
    )
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(colour("grey"))
    axes.set_axisbelow(True)
    axes.tick_params(length=0, pad=4, labelsize=FONT_PT - 0.5, labelcolor=colour("muted"))
    axes.grid(axis="y" if ylabel else "x", color=colour("rule"), linewidth=0.8)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axes.set_xlabel(xlabel, color=colour("muted"), fontsize=FONT_PT - 0.5)
    if ylabel:
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
        figure.text(0.01, 1 - 0.04 / height, ylabel, va="top", color=colour("muted"), fontsize=FONT_PT - 0.5)
    else:
        axes.set_yticks([])
    if legend:
        _legend(figure, legend, columns)
    return figure, axes


def row_plot(
    title: str, xlabel: str, rows: Mapping[str, str], legend: Mapping[str, str] | None = None
) -> tuple["Figure", "Axes"]:
    """Row i is drawn at y = i. Above it stand its name and, at the right, the remark that `rows` gives."""
    figure, axes = new_plot(title, xlabel, height_in=_ROW_IN * len(rows), legend=legend)
    axes.set_ylim(len(rows) - 0.65, -0.65)
    style: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "fontsize": FONT_PT, "va": "baseline"}
    for place, (name, remark) in enumerate(rows.items()):
        # Leaves room for the remark. Chinese characters take two places, and three bytes.
        room = int((48 - len(remark)) / (1 if name.isascii() else 1.7))
        axes.text(0.005, place - 0.32, literal(name, room), color=colour("ink"), **style)
        axes.text(1, place - 0.32, remark, color=colour("muted"), ha="right", **style)
    return figure, axes


def stacked_bars(
    title: str,
    xlabel: str,
    rows: Mapping[str, str],
    parts: Mapping[str, Sequence[float]],
    hues: Mapping[str, str],
) -> "Figure":
    """`parts` holds one size for each row, and `hues` a theme colour, both by the part's label."""
    parts = {label: sizes for label, sizes in parts.items() if any(sizes)}
    figure, axes = row_plot(title, xlabel, rows, {label: colour(hues[label]) for label in parts})
    ends = np.zeros(len(rows))
    for label, sizes in parts.items():
        axes.barh(range(len(rows)), sizes, 0.42, ends, color=colour(hues[label]), linewidth=0)
        ends = ends + sizes
    axes.set_xlim(0, ends.max() or 1)
    return figure


def distributions(
    title: str,
    xlabel: str,
    samples: Mapping[str, Sequence[float]],
    medians: Sequence[float | None],
    unit: str,
) -> "Figure":
    """A dot for each sample of each stack, or evenly spaced quantiles when there are many."""
    remarks = ["none" if median is None else f"median {quantity(median, unit)}" for median in medians]
    figure, axes = row_plot(title, xlabel, dict(zip(samples, remarks, strict=True)))
    for place, (values, median) in enumerate(zip(samples.values(), medians, strict=True)):
        dots = (
            np.sort(values) if len(values) <= MOST_DOTS else np.quantile(values, np.linspace(0, 1, MOST_DOTS))
        )
        # Steps of the golden ratio keep neighbours apart.
        spread = 0.32 * ((np.arange(len(dots)) * 0.618 + 0.5) % 1 - 0.5)
        axes.plot(
            dots, place + spread, "o", color=stack_colour(place), ms=4.5, mew=0, alpha=0.7, clip_on=False
        )
        if median is not None:
            axes.plot([median] * 2, [place - 0.21, place + 0.21], color=colour("ink"), linewidth=1.4)
    axes.set_xlim(left=min(0.0, *(min(values, default=0) for values in samples.values())))
    return figure
