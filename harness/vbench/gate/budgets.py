"""Budgets, as written in a TOML file or on the command line."""

import math
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from vbench.analysis.metrics import Metric
from vbench.errors import UserError, suggest
from vbench.suites.registry import find_suite, suite_names
from vbench.tables import printable, read_text

MAX_FILE_KIB = 256
# A metric's name has three parts at most, which TOML reads as tables when it is not quoted.
MAX_NESTING = 8


@dataclass(frozen=True)
class Budgets:
    """Ceilings and floors are by metric name, in the metric's unit. Rates are fractions."""

    max: Mapping[str, float] = field(default_factory=dict)
    min: Mapping[str, float] = field(default_factory=dict)
    no_torch: bool = False
    permissive_licences: bool = False
    # Packages and models that pass `permissive_licences` whatever their licence.
    licence_exceptions: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in self.max.keys() & self.min.keys():
            if self.min[name] > self.max[name]:
                raise UserError(f"{name}: its min is above its max, so nothing could pass. Change one.")

    def with_options(self, ceilings: Sequence[str], floors: Sequence[str]) -> "Budgets":
        """Adds METRIC=VALUE pairs, which replace a file's limit for the same metric."""
        return replace(
            self, max={**self.max, **_pairs("--max", ceilings)}, min={**self.min, **_pairs("--min", floors)}
        )


def read_budgets(path: Path) -> Budgets:
    text = read_text(path)
    if len(text) > MAX_FILE_KIB << 10:
        raise UserError(f"{path}: a budgets file may hold at most {MAX_FILE_KIB} KiB. Is this one?")
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: this is not valid TOML: {error}. Text needs straight quotes.") from None
    known = [each.name for each in fields(Budgets)]
    given: dict[str, Any] = {}
    for written, value in document.items():
        key, where = (
            written.lower().replace("-", "_").replace("license", "licence"),
            f"{path}: {printable(written)}",
        )
        if key not in known:
            raise UserError(
                f"{where} is not a budget. {suggest(key, known)} Metrics go under [max] or [min]."
            )
        if key in given:
            raise UserError(f"{where} is given twice. Keep one.")
        given[key] = _setting(key, value, where)
    if not any(given.values()):
        raise UserError(f"{path} holds no budgets. Add a [max] table, or leave out --budgets.")
    return Budgets(**given)


def find_metric(name: str, where: str = "A budget") -> Metric:
    """The declaration of a metric of any suite. A group's name, as in `loop.wer[source=x]`, is set aside."""
    whole = name.partition("[")[0]
    suite = whole.partition(".")[0]
    suites = [suite] if suite in suite_names() else suite_names()
    metrics = {metric.name: metric for each in suites for metric in find_suite(each).metrics}
    if whole not in metrics:
        raise UserError(f"{where}: there is no metric '{printable(whole)}'. {suggest(whole, metrics)}")
    return metrics[whole]


def _setting(key: str, value: Any, where: str) -> Any:
    if key in ("max", "min"):
        if not isinstance(value, dict):
            raise UserError(f'{where} must be a table. Write [{key}], then lines such as "loop.wer" = 0.1.')
        return _limits(list(_flattened(value, where)), where)
    if key == "licence_exceptions":
        if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
            raise UserError(f'{where} must be a list of names, such as ["piper-tts"].')
    elif not isinstance(value, bool):
        raise UserError(f"{where} must be true or false, without quotes.")
    return value


def _flattened(table: dict[str, Any], where: str, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    if len(path) > MAX_NESTING:
        raise UserError(f"{where}: tables are nested over {MAX_NESTING} deep. Write one metric a line.")
    for key, value in table.items():
        if key.lower() in ("no_torch", "permissive_licences", "licence_exceptions"):
            raise UserError(f"{where}: {key} has ended up inside this table. Move it to the top of the file.")
        if isinstance(value, dict):
            yield from _flattened(value, where, (*path, key))
        else:
            yield ".".join((*path, key)), value


def _pairs(flag: str, pairs: Sequence[str]) -> dict[str, float]:
    # The last sign divides, since a group's name holds one too.
    split = [pair.rpartition("=") for pair in pairs]
    for name, _, value in split:
        if not name:
            raise UserError(f"{flag} {printable(value)}: write METRIC=VALUE, such as loop.wer=0.1.")
    return _limits([(name, value) for name, _, value in split], flag)


def _limits(pairs: Sequence[tuple[str, Any]], where: str) -> dict[str, float]:
    limits: dict[str, float] = {}
    for written, value in pairs:
        whole, bracket, group = written.strip().partition("[")
        name = whole.lower() + bracket + group
        limit = _limit(find_metric(name, where), value, f"{where} {printable(name)}")
        if limits.setdefault(name, limit) != limit:
            raise UserError(f"{where} {printable(name)} is given twice, with different values. Keep one.")
    return limits


def _limit(metric: Metric, value: Any, where: str) -> float:
    text, rate = str(value).strip(), metric.unit == "%"
    percent = rate and text.endswith("%")
    try:
        limit = float(text[:-1]) / 100 if percent else float(text)
    except ValueError:
        limit = math.nan
    if not math.isfinite(limit):
        wanted = 'a fraction such as 0.1, or "10%"' if rate else f"a plain number of {metric.unit or 'units'}"
        raise UserError(f"{where}: '{printable(text[:40])}' is not a limit. Write {wanted}.")
    if rate and not percent and limit > 1:
        raise UserError(
            f'{where}: rates are fractions. For {limit:g}% write {limit / 100:g} or "{limit:g}%".'
        )
    return limit
