"""What commands print."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from vbench.errors import say

if TYPE_CHECKING:
    from vbench.results.run import Run
    from vbench.summary import Summary


def show_summary(summary: "Summary", as_json: bool) -> None:
    if as_json:
        print(json.dumps(summary.to_json(), indent=2, allow_nan=False))
    else:
        from vbench.report.terminal import print_summary

        print_summary(summary)


def report_run(run: "Run", as_json: bool, by: Sequence[str] = ()) -> None:
    from vbench.report.page import write_report
    from vbench.summary import summarize

    summary = summarize(run, by)
    write_report(summary, run.report_path)
    show_summary(summary, as_json)
    say(f"Report: {run.report_path}")
