"""Writes report.html."""

import html
import io
from pathlib import Path

from rich.console import Console

from vbench.report.terminal import print_summary
from vbench.summary import Summary


def write_report(summary: Summary, path: Path) -> None:
    text = io.StringIO()
    print_summary(summary, Console(file=text, width=100))
    page = f'<!doctype html><meta charset="utf-8"><pre>{html.escape(text.getvalue())}</pre>'
    path.write_text(page, encoding="utf-8")
