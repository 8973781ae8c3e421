"""What commands print."""

import json
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vbench.summary import Summary


def say(message: str) -> None:
    """Progress goes to standard error, so that standard output can be piped."""
    print(message, file=sys.stderr, flush=True)


def show_summary(summary: "Summary", as_json: bool) -> None:
    if as_json:
        print(json.dumps(summary.to_json(), indent=2, allow_nan=False))
    else:
        from vbench.report.terminal import print_summary

        print_summary(summary)
