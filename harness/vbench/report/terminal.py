"""Prints a summary. Everything goes through `Text`, so users' words are never read as markup."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from vbench.analysis.metrics import Difference
from vbench.report import format as fmt
from vbench.report.notes import THIN, notes, run_signature
from vbench.report.tables import Breakdown, Cell, Line, any_thin, breakdowns, headline_lines, suites_of
from vbench.report.verdict import verdict
from vbench.summary import Summary

_STYLES = {"better": "bold green", "worse": "bold red", "same": "", "inconclusive": "yellow"}
_MARKS = {"better": "✓", "worse": "✗"}
_MOST_ERRORS = 3
_LONGEST_ERROR = 600
_LABEL_WIDTH = 16
_UNLIMITED = 10_000


def _text(words: str, style: str = "") -> Text:
    return Text(fmt.plain(words), style)


def _table(*headings: str, numeric: Iterable[int] = ()) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    right = set(numeric)
    for index, heading in enumerate(headings):
        table.add_column(_text(heading), no_wrap=True, justify="right" if index in right else "left")
    return table


def _value(cell: Cell, unit: str) -> Text:
    return _text(fmt.quantity(cell.estimate.value, unit) + "*" * cell.estimate.thin)


def _verdict(change: Difference) -> Text:
    return _text(change.verdict, _STYLES[change.verdict])


def _alone(lines: Sequence[Line], names: Sequence[str]) -> Table:
    table = _table("", *names, "95% interval", "n", numeric=(1, 3))
    for line in lines:
        unit, (cell,) = line.metric.unit, line.cells
        details = (_text(words, "dim") for words in (fmt.interval(cell.estimate, unit), str(cell.estimate.n)))
        table.add_row(_text(line.metric.label), _value(cell, unit), *details)
    return table


def _side_by_side(lines: Sequence[Line], names: Sequence[str]) -> Table:
    """For two stacks. Under each figure stand its interval and n."""
    table = _table("", *names, "Change")
    for line in lines:
        unit, row = line.metric.unit, [_text(line.metric.label)]
        for cell in line.cells:
            detail = filter(None, [fmt.interval(cell.estimate, unit), f"n={cell.estimate.n}"])
            row.append(Text.assemble(_value(cell, unit), "\n", (", ".join(detail), "dim")))
        if change := line.cells[-1].change:
            size, spread = fmt.change(change.difference, unit), fmt.interval(change, unit)
            row.append(Text.assemble(size, " ", _verdict(change), "\n", (spread, "dim")))
        table.add_row(*row)
    return table


def _one_line_each(lines: Sequence[Line], names: Sequence[str]) -> Table:
    table = _table("", "Value", "95% interval", "n", "Change", "95% interval", "", numeric=(1, 3, 4))
    table.padding = (0, 0, 0, 0)
    widest = max(_LABEL_WIDTH, *(_text(name).cell_len + 1 for name in names))
    for line in lines:
        unit = line.metric.unit
        table.add_row(_text(textwrap.fill(line.metric.label, widest), "bold"))
        for name, cell in zip(names, line.cells, strict=True):
            if cell.estimate.value is None:
                continue
            row = [_text(f" {name}"), _value(cell, unit)]
            row += [_text(fmt.interval(cell.estimate, unit), "dim"), _text(str(cell.estimate.n), "dim")]
            if change := cell.change:
                row.append(_text(fmt.change(change.difference, unit)))
                row += [_text(fmt.interval(change, unit), "dim"), _verdict(change)]
            table.add_row(*row)
    return table


def _breakdown_table(breakdown: Breakdown, names: Sequence[str], shown: Sequence[int]) -> Table:
    labels = [breakdown.metrics[index].label.replace(", ", ",\n") for index in shown]
    table = _table(f"By {fmt.shorten(breakdown.column, 20)}", "", "n", *labels)
    for value, lines in breakdown.groups.items():
        for place, name in enumerate(names):
            n = max(line.cells[place].estimate.n for line in lines)
            row = [_text("" if place else fmt.shorten(value, 24)), _text(name), _text(str(n), "dim")]
            for line in (lines[index] for index in shown):
                cell = line.cells[place]
                row.append(_value(cell, line.metric.unit))
                if cell.change and cell.change.verdict in _MARKS:
                    row[-1].append(f" {_MARKS[cell.change.verdict]}", _STYLES[cell.change.verdict])
            table.add_row(*row)
    return table


def _width(console: Console, table: Table) -> int:
    return console.measure(table, options=console.options.update_width(_UNLIMITED)).maximum


def _print_whole(console: Console, table: Table) -> None:
    """A table that is too wide wraps on the screen rather than lose a digit."""
    table.width = _width(console, table)
    console.print(table, crop=False)


def _breakdown_tables(console: Console, breakdown: Breakdown, names: Sequence[str]) -> Iterator[Table]:
    shown: list[int] = []
    for index in range(len(breakdown.metrics)):
        if shown and _width(console, _breakdown_table(breakdown, names, [*shown, index])) > console.width:
            yield _breakdown_table(breakdown, names, shown)
            shown = []
        shown.append(index)
    yield _breakdown_table(breakdown, names, shown)


def _print_headline(console: Console, lines: Sequence[Line], stacks: Sequence[str]) -> Sequence[str]:
    """Returns what it called the stacks: their names, or numbers where those do not fit."""
    layouts = {1: [_alone], 2: [_side_by_side, _one_line_each]}.get(len(stacks), [_one_line_each])
    numbers = [f"#{place}" for place in range(1, len(stacks) + 1)]
    choices = [(layout(lines, names), names) for names in (stacks, numbers) for layout in layouts]
    table, names = next((c for c in choices if _width(console, c[0]) <= console.width), choices[-1])
    if names is numbers:
        for number, stack in zip(numbers, stacks, strict=True):
            console.print(_text(f"{number} {stack}"))
    _print_whole(console, table)
    return names


def _print_items(console: Console, label: str, style: str, items: Iterable[str]) -> None:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(style=style, no_wrap=True)
    grid.add_column(overflow="fold")
    for item in items:
        grid.add_row(label, _text(item))
    if grid.row_count:
        console.print(grid)


def _print_suite(console: Console, summary: Summary, suite: str) -> None:
    stacks, lines = list(summary.tables), headline_lines(summary, suite)
    console.print()
    if summary.run:
        record = summary.run.header.suites[suite]
        about = f"  {record.clips}, {fmt.count(record.trials, 'trial')} a stack"
        console.print(Text.assemble((suite, "bold"), _text(about, "dim")))
    if lines:
        names, groups = _print_headline(console, lines, stacks), breakdowns(summary, suite)
        for breakdown in groups:
            for table in _breakdown_tables(console, breakdown, names):
                console.print()
                _print_whole(console, table)
        key = ["Ranges are 95% intervals."]
        if len(stacks) > 1:
            key.append(f"Changes are paired, against {names[0]}{': ✓ better, ✗ worse' if groups else ''}.")
        if any_thin([*lines, *(line for b in groups for group in b.groups.values() for line in group)]):
            key.append(f"\n* {THIN.capitalize()}.")
        console.print(_text(" ".join(key), "dim"), end="\n\n")
    headline, *details = verdict(summary, suite)
    console.print(_text(headline, "bold"))
    _print_items(console, "·", "", [*details, *summary.findings(suite)])


def _failures(summary: Summary) -> Iterator[str]:
    for stack in summary.tables:
        errors = summary.run.errors(stack) if summary.run else []
        for error in errors[:_MOST_ERRORS]:
            yield f"{stack}: {error if len(error) <= _LONGEST_ERROR else fmt.shorten(error, _LONGEST_ERROR)}"
        if len(errors) > _MOST_ERRORS:
            yield f"{stack}: {len(errors) - _MOST_ERRORS} more, in the report."


def print_summary(summary: Summary, console: Console | None = None) -> None:
    console = console or Console()
    for suite in suites_of(summary):
        _print_suite(console, summary, suite)
    if summary.run:
        console.print()
        _print_items(console, "Failed", "bold red", _failures(summary))
        _print_items(console, "Note", "yellow", notes(summary))
        for suite in summary.run.header.suites:
            console.print(_text(run_signature(summary.run.header, suite), "dim"), soft_wrap=True)
