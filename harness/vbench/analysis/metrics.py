"""How a metric is declared, and what estimating or comparing one gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

# One flat record per trial or per worker process. None, or a missing column, means "not measured".
# Rows pair on "trial"; "speaker" clusters them; "round" names the fresh process that played them.
Row = Mapping[str, Any]
Verdict = Literal["better", "worse", "same", "inconclusive"]


@dataclass(frozen=True)
class Percentile:
    column: str
    percent: float


@dataclass(frozen=True)
class Mean:
    column: str


@dataclass(frozen=True)
class Share:
    """The fraction of rows in which a boolean column is true."""

    column: str


@dataclass(frozen=True)
class Ratio:
    """One pooled sum over another, as WER is."""

    numerator: str
    denominator: str


@dataclass(frozen=True)
class Total:
    column: str


@dataclass(frozen=True)
class Peak:
    """The largest of a few values, one per process."""

    column: str


@dataclass(frozen=True)
class Slope:
    """Change in `y` per unit of `x` along a time series, with one intercept per "process"."""

    y: str
    x: str


@dataclass(frozen=True)
class Auc:
    score: str
    label: str


Estimator = Percentile | Mean | Share | Ratio | Total | Peak | Slope | Auc


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    estimator: Estimator
    # "%" marks a fraction that is shown as a percentage.
    unit: str
    # Time and memory compare only on one machine.
    kind: Literal["accuracy", "time", "memory"]
    # None: descriptive, so never judged.
    better: Literal["lower", "higher"] | None = "lower"
    # A change matters when it exceeds both: `margin` in the metric's unit, and this share of the baseline.
    margin: float = 0.0
    relative_margin: float = 0.0
    # Headline metrics make the terminal table, and gates check them for regressions.
    headline: bool = False
    rows: Literal["trials", "parts", "cold", "processes"] = "trials"
    # A budget that every gate applies, for what must never happen.
    ceiling: float | None = None
    # A column and a value: only such rows count.
    where: tuple[str, str] | None = None


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None
    high: float | None
    n: int
    # Too few observations support this percentile.
    thin: bool = False


@dataclass(frozen=True)
class Difference:
    """Candidate minus baseline, over the rows that both measured."""

    difference: float | None
    low: float | None
    high: float | None
    n: int
    margin: float
    verdict: Verdict
