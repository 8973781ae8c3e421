"""A quick run of benchmarks/coverage.py, whose full run is held to 93 to 97%."""

import runpy
from pathlib import Path

import pytest

SIMULATION = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "coverage.py"))
REPEATS = 300
# Two standard errors of a share of 95% over this many repeats.
SLACK = 0.025


@pytest.mark.parametrize(
    "case", [case for case in SIMULATION["CASES"] if case.quick], ids=lambda case: f"{case.name}-{case.n}"
)
def test_intervals_hold_the_truth(case):
    low, high = SIMULATION["TARGET"]
    for share in SIMULATION["coverage"](case, REPEATS, population=30_000):
        assert low - SLACK <= share <= high + SLACK
