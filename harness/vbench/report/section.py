"""Finds a suite's own part of the report.

Every suite gets a verdict, tables, findings, memory and facts. To show more, add the module
`sections/NAME.py` (a dash in the name becomes an underscore), with any of these:

    PHRASES: Mapping[str, Phrase]            how the verdict words a metric; see `verdict.Phrase`
    describe(summary, stack) -> list[str]    the verdict on a stack that has nothing to be compared with
    verdict(summary) -> list[str]            replaces the verdict; the first sentence is the headline
    figures(summary) -> dict[str, Figure]    built with `drawing`; keys are "NAME.something"
    context(summary, player) -> dict         the template's `own`; `player` is an `audio.Player`

and the template `templates/sections/NAME.html`. It sees `summary`, `own`, `plots` (inline SVG, by
the keys of `figures`), and the macros of `macros.html` as `ui`. `loop` is the example.

The terminal imports these modules too, so they leave importing matplotlib to `drawing`.
"""

import importlib
import importlib.util
from typing import Any

from vbench.report import sections


def module_name(suite: str) -> str:
    return suite.replace("-", "_")


def offered(suite: str, name: str) -> Any:
    """What the suite's section defines under this name, or None."""
    module = f"{sections.__name__}.{module_name(suite)}"
    return getattr(importlib.import_module(module), name, None) if importlib.util.find_spec(module) else None
