"""Writes report.html: one page that needs no other file and no network."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vbench.report.audio import Player
from vbench.report.notes import machine_state, notes, run_signature
from vbench.report.plots import figures
from vbench.report.rendering import write_page
from vbench.report.section import module_name, offered
from vbench.report.shipping import failures, shipping
from vbench.report.svg import inline_svg
from vbench.report.tables import suites_of
from vbench.report.verdict import verdict
from vbench.summary import Summary


@dataclass(frozen=True)
class _SuitePart:
    name: str
    verdict: list[str]
    template: str
    own: dict[str, Any]


def _suite_part(summary: Summary, suite: str, player: Player) -> _SuitePart:
    context = offered(suite, "context")
    own = context(summary, player) if context else {}
    return _SuitePart(suite, verdict(summary, suite), f"sections/{module_name(suite)}.html", own)


def write_report(summary: Summary, path: Path | str) -> None:
    run, suites = summary.run, suites_of(summary)
    write_page(
        "report.html",
        Path(path),
        summary=summary,
        run=run,
        suites=[_suite_part(summary, suite, Player(run, share=1 / len(suites))) for suite in suites],
        plots={key: inline_svg(figure, key) for key, figure in figures(summary).items()},
        notes=notes(summary),
        failures=failures(run) if run else [],
        shipping=shipping(run) if run else [],
        run_signature=run_signature,
        machine_state=machine_state,
    )
