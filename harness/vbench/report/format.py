"""How numbers and users' text are written, in the terminal and on a page alike."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from vbench.analysis.metrics import Difference, Estimate

MISSING = "–"
_MINUS = "−"
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# Control codes, overrides of the writing direction, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_FOLDERS = re.compile(
    r"""(?<=File ")[~/](?:[^"\n]*/site-packages/|[^"\n]*/)|(?<![\w:/.~<\]])~?/(?:[^\s/"']+/)+"""
)
_WHOLE_UNITS = {"ms", "MiB"}


def plain(text: str) -> str:
    """Text that is safe to show: no control codes, and the home folder as ~."""
    text = _COLOUR_CODES.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    if len(home := str(Path.home())) > 1 and home in text:
        text = re.sub(rf"(?<![\w.-]){re.escape(home)}(?![\w-])", "~", text)
    return _UNPRINTABLE.sub("\ufffd", text)


def shorten(text: str, most: int) -> str:
    """One line. The middle goes, since names made by --vary differ at the end."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def join(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def _decimals(size: float, unit: str) -> int:
    if size == 0 or (not unit and size == int(size)):
        return 0
    if unit in _WHOLE_UNITS:
        decimals = 0 if round(size, 1) >= 10 else 1
    elif unit == "%":
        decimals = 1
    else:
        decimals = 0 if size >= 100 else 1 if size >= 10 else 2 if unit or size >= 1 else 3
    # One error in 10,000 words must not read as none.
    return max(decimals, min(4, -math.floor(math.log10(size)))) if unit == "%" else decimals


def number(value: float | None, unit: str = "", signed: bool = False) -> str:
    """Without its unit. A fraction whose unit is "%" is scaled."""
    if value is None:
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else f"{_MINUS}∞"
    size = abs(value) * (100 if unit == "%" else 1)
    digits = f"{size:{',' if size >= 10_000 else ''}.{_decimals(size, unit)}f}"
    if not digits.strip("0."):
        return "0"
    return (_MINUS if value < 0 else "+" if signed else "") + digits


def quantity(value: float | None, unit: str = "", signed: bool = False) -> str:
    if value is None:
        return MISSING
    gap = "" if unit in ("", "%", "x", "×") or unit.startswith("/") else " "
    return f"{number(value, unit, signed)}{gap}{unit}"


def change(value: float | None, unit: str = "") -> str:
    """A difference between percentages is in points."""
    if unit == "%" and value is not None:
        return f"{number(value, unit, signed=True)} pts"
    return quantity(value, unit, signed=True)


def interval(result: Estimate | Difference, unit: str = "") -> str:
    """Empty where there is none."""
    if result.low is None and result.high is None:
        return ""
    low, high = (number(end, unit, isinstance(result, Difference)) for end in (result.low, result.high))
    return f"{'?' if result.low is None else low} to {'?' if result.high is None else high}"


def without_folders(text: str) -> str:
    """For logs and errors on a page that will be shared: a path keeps its file name, or its package."""
    return _FOLDERS.sub("…/", plain(text))
