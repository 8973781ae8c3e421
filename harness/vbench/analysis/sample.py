"""Rows as arrays, and which of them count as independent."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vbench.analysis.metrics import Auc, Estimator, Ratio, Row, Slope

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Interval = tuple[float, float]

# With fewer speakers of equal weight than this, their spread is too uncertain to build an interval on.
MIN_SPEAKERS = 8


class Variance(NamedTuple):
    """An estimate's variance, and the degrees of freedom with which that is known."""

    value: float
    freedom: float

    def plus(self, other: "Variance") -> "Variance":
        """The variance of an independent sum, with Satterthwaite's degrees of freedom."""
        doubt = self.value**2 / self.freedom + other.value**2 / other.freedom
        total = self.value + other.value
        return Variance(total, total**2 / doubt if doubt else self.freedom)


@dataclass(frozen=True)
class Sample:
    """The rows that measured every column of an estimator, and those columns."""

    rows: Sequence[Row]
    columns: list[Floats]

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, indices: Sequence[int]) -> "Sample":
        chosen = np.array(indices, dtype=np.intp)
        return Sample([self.rows[i] for i in indices], [column[chosen] for column in self.columns])

    def labels(self, key: str) -> list[Any]:
        return [row.get(key) for row in self.rows]

    @cached_property
    def clips(self) -> Codes:
        """A number for each row's recording. A row that names none stands alone."""
        labels = self.labels("clip")
        distinct = set(labels)
        if len(distinct) == len(labels) or distinct == {None}:
            return np.arange(len(labels))
        if None in distinct:
            labels = [(i,) if label is None else label for i, label in enumerate(labels)]
        return number(labels)

    @cached_property
    def clusters(self) -> Codes:
        """A number for each row's independent unit: its speaker where there are enough, or else its clip."""
        labels = self.labels("speaker")
        distinct = set(labels)
        if len(distinct) < MIN_SPEAKERS:
            return self.clips
        if None in distinct:
            clips = self.clips.tolist()
            labels = [(clip,) if label is None else label for label, clip in zip(labels, clips, strict=True)]
        speakers = number(labels)
        return speakers if effective_count(np.bincount(speakers)) >= MIN_SPEAKERS else self.clips

    @cached_property
    def units(self) -> int:
        return int(self.clusters.max()) + 1

    def variance(self, influence: Floats) -> Variance:
        """The variance of an estimate whose error is the sum of `influence`, which holds one term a row."""
        sizes = np.bincount(self.clusters)
        sums = np.bincount(self.clusters, influence)
        # A cluster pulls the estimate towards itself, which hides part of its own deviation.
        spread = float((sums * sums / (1 - sizes / len(self))).sum())
        return Variance(spread, max(effective_count(sizes) - 1, 1))


def measured(estimator: Estimator, rows: Sequence[Row]) -> Sample:
    columns = [np.array([row.get(name) for row in rows], dtype=np.float64) for name in _names(estimator)]
    known = np.isfinite(sum(columns[1:], columns[0]))
    sample = Sample(rows, columns)
    return sample if known.all() else sample.take(np.flatnonzero(known).tolist())


def paired(baseline: Sample, candidate: Sample) -> tuple[Sample, Sample]:
    """Both samples cut down to the trials that they share, in one order."""
    ours, theirs = baseline.labels("trial"), candidate.labels("trial")
    if ours == theirs:
        return baseline, candidate
    position = {trial: i for i, trial in enumerate(theirs)}
    shared = [i for i, trial in enumerate(ours) if trial in position]
    return baseline.take(shared), candidate.take([position[ours[i]] for i in shared])


def number(labels: Sequence[Hashable]) -> Codes:
    """Numbers labels from 0 in order of first appearance."""
    codes = {label: i for i, label in enumerate(dict.fromkeys(labels))}
    return np.fromiter(map(codes.__getitem__, labels), np.intp, len(labels))


def effective_count(sizes: Codes) -> float:
    """How many equal clusters these are worth."""
    return float(sizes.sum() ** 2 / (sizes @ sizes))


def _names(estimator: Estimator) -> tuple[str, ...]:
    match estimator:
        case Ratio(first, second) | Slope(first, second) | Auc(first, second):
            return first, second
        case _:
            return (estimator.column,)
