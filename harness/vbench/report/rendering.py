"""Fills the templates. A page extends `base.html`, which needs no run."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from vbench import __version__
from vbench.analysis.text.scoring import word_diff
from vbench.errors import UserError
from vbench.report import format as fmt
from vbench.report import tables
from vbench.report.notes import THIN
from vbench.report.theme import COLOURS, stack_hue


def _shown(value: Any) -> Any:
    return fmt.plain(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _asides(sentence: str) -> list[str]:
    """Every second piece is in brackets."""
    return re.split(r"(\([^()]*\d[^()]*\))", sentence)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("vbench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        fmt=fmt,
        tables=tables,
        word_diff=word_diff,
        asides=_asides,
        stack_hue=stack_hue,
        colours=COLOURS,
        thin_means=THIN,
        version=__version__,
    )
    return environment


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def write_page(template: str, path: Path, **context: Any) -> None:
    page = render(template, **context)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
