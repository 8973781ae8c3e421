"""How often do the 95% intervals hold the truth? A seeded simulation of runs whose truth is known.

    python benchmarks/coverage.py [--repeats 4000] [--only TEXT]

Exits with 1 when a case that is meant to cover 93 to 97% does not.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from vbench.analysis.comparison import compare
from vbench.analysis.metrics import Auc, Mean, Metric, Peak, Percentile, Ratio, Share, Slope
from vbench.analysis.statistics import estimate

ROUNDS = 3
TARGET = (0.93, 0.97)
# The truth is the figure over a run this large, with a fresh process and speaker every few turns.
POPULATION = 720_000
LARGE = 10_000

P50 = Metric("p50", "", Percentile("y", 50), "ms", "time")
P95 = Metric("p95", "", Percentile("y", 95), "ms", "time")
MEAN = Metric("mean", "", Mean("y"), "ms", "time")
SPEED = Metric("speed", "", Ratio("x", "y"), "x", "time", "higher")
WER = Metric("wer", "", Ratio("y", "x"), "%", "accuracy")
SHARE = Metric("share", "", Share("y"), "%", "accuracy")
AUC = Metric("auc", "", Auc("y", "x"), "", "accuracy", "higher")
PEAK = Metric("peak", "", Peak("y"), "MiB", "memory")
SLOPE = Metric("slope", "", Slope("y", "x"), "MiB/h", "memory")


def rows(**columns):
    lists = [np.asarray(column).tolist() for column in columns.values()]
    return [dict(zip(columns, row, strict=True), trial=i) for i, row in enumerate(zip(*lists, strict=True))]


def latency(random, n, drift=0.0, timeouts=0.0, factor=1.1, processes=ROUNDS):
    """Skewed times that depend on the clip, with jitter for each turn and drift for each process."""
    rounds = np.arange(n) % (processes if n < LARGE else n)
    seconds = random.lognormal(1, 0.4, n)
    clip = 700 * (seconds / np.e) ** 0.25 * random.lognormal(0, 0.1, n) + 2300 * (random.random(n) < timeouts)
    return [
        rows(
            y=clip * scale + 700 * (random.normal(0, 0.03, n) + random.normal(0, drift, n)[rounds]),
            x=seconds,
            round=rounds,
        )
        for scale in (1, factor)
    ]


def errors(random, n, per_speaker=None, conditions=1, rate=0.1):
    """Word errors in bursts: some clips, and some speakers, are hard for both stacks."""
    clip = np.arange(n) // conditions
    speaker = clip // (per_speaker or 1)
    words = (4 + random.poisson(random.gamma(3, 3, n)))[clip]
    hard = random.gamma(1.5, 1 / 1.5, n)[clip]
    stacks = []
    voice = random.gamma(6, 1 / 6, n)[speaker] if per_speaker else 1
    shared = random.poisson(0.6 * rate * words * hard * voice)
    for own in (0.4, 0.6):
        suits = random.gamma(6, 1 / 6, n)[speaker] if per_speaker else 1
        wrong = shared + random.poisson(own * rate * words * hard * voice * suits)
        stacks.append(rows(y=wrong, x=words, clip=clip, speaker=speaker if per_speaker else [None] * n))
    return stacks


def events(random, n, rate=0.25, conditions=1):
    clip = np.arange(n) // conditions
    prone = random.beta(2 * rate, 2 * (1 - rate), n)[clip]
    return [rows(y=random.random(n) < prone * scale, clip=clip) for scale in (1, 0.8)]


def scores(random, n):
    label, clip = np.arange(n) % 2, random.normal(0, 0.8, n)
    return [rows(y=label * gap + clip + random.normal(0, 0.6, n), x=label) for gap in (1.2, 1.5)]


def peaks(random, n):
    clips = random.normal(500, 5, n)
    return [rows(y=clips + more + random.normal(0, 5, n)) for more in (0, 75)]


def memory(random, n, steps=0.0, noise=0.5):
    """An hour's memory with one restart: growth, a few steps up or down, and sampling noise."""
    hours = np.linspace(0, 1, n)
    process = hours > 0.6
    walks = (random.normal(0, 2, (2, n)) * (random.random((2, n)) < steps)).cumsum(axis=1)
    return [
        rows(
            y=400 + growth * hours + walk - 30 * process + random.normal(0, noise, n),
            x=hours,
            process=process,
        )
        for growth, walk in zip((0, 20), walks, strict=True)
    ]


@dataclass(frozen=True)
class Case:
    name: str
    metric: Metric
    draw: Callable
    n: int
    # Why 93 to 97% is out of reach, where it is.
    limit: str = ""
    # The baseline's figure and the difference, where no large run gives them.
    truth: tuple[float, float] | None = None
    # Whether the test suite runs it too.
    quick: bool = False


# The expected largest of three standard normal values.
TOP_OF_THREE = 1.5 / np.sqrt(np.pi)
CASES = [
    Case("Median", P50, latency, 24),
    Case("Median", P50, latency, 100),
    Case("Median", P50, latency, 2000),
    Case("Median, one process", P50, partial(latency, processes=1), 24),
    Case("Median, 30% timeouts", P50, partial(latency, timeouts=0.3), 24),
    Case("Median, 1% drift", P50, partial(latency, drift=0.01), 24, quick=True),
    Case("Median, 3% drift", P50, partial(latency, drift=0.03), 24),
    Case("Median, 3% drift", P50, partial(latency, drift=0.03), 100),
    Case("Median, 10% drift", P50, partial(latency, drift=0.1), 24),
    Case("p95", P95, latency, 100),
    Case("p95", P95, latency, 24, "flagged as thin"),
    Case("Mean", MEAN, latency, 24),
    Case("Mean, 3% drift", MEAN, partial(latency, drift=0.03), 24, "three processes show drift poorly"),
    Case("Speed", SPEED, latency, 24, quick=True),
    Case("WER", WER, errors, 24),
    Case("WER", WER, errors, 100, quick=True),
    Case("WER, 20 speakers", WER, partial(errors, per_speaker=10), 200, quick=True),
    Case("WER, 4 conditions a clip", WER, partial(errors, conditions=4), 96),
    Case("WER, 4 speakers", WER, partial(errors, per_speaker=25), 100, "too few to speak for other voices"),
    Case("WER of 1%", WER, partial(errors, rate=0.01), 24, "few events"),
    Case("Share of 25%", SHARE, events, 24, "counts move in steps"),
    Case("Share of 25%", SHARE, events, 100, quick=True),
    Case("Share, 4 conditions a clip", SHARE, partial(events, conditions=4), 96),
    Case("Share of 3%", SHARE, partial(events, rate=0.03), 24, "few events"),
    Case("AUC", AUC, scores, 100, quick=True),
    Case("Peak", PEAK, peaks, 3, truth=(500 + TOP_OF_THREE * np.hypot(5, 5), 75), quick=True),
    Case("Slope, steps", SLOPE, partial(memory, steps=0.1), 240, truth=(0, 20), quick=True),
    Case("Slope, noise alone", SLOPE, memory, 240, "steps are allowed for", truth=(0, 20)),
]


def coverage(case: Case, repeats: int, population: int = POPULATION) -> tuple[float, float]:
    """The share of intervals that hold the truth: of one stack's figure, and of the paired difference."""
    random = np.random.default_rng(1)
    if case.truth:
        figure, change = case.truth
    else:
        figure, other = (estimate(case.metric, stack).value for stack in case.draw(random, population))
        change = other - figure
    held = np.zeros(2)
    for _ in range(repeats):
        baseline, candidate = case.draw(random, case.n)
        one, both = estimate(case.metric, baseline), compare(case.metric, baseline, candidate)
        held += one.low <= figure <= one.high, both.low <= change <= both.high
    return tuple(held / repeats)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=4000)
    parser.add_argument("--only", default="", help="run the cases whose name holds this text")
    options = parser.parse_args()
    missed = 0
    print("| Case | n | Figure | Difference | Note |\n|---|---|---|---|---|")
    for case in (case for case in CASES if options.only in case.name):
        shares = coverage(case, options.repeats)
        outside = not case.limit and not all(TARGET[0] <= share <= TARGET[1] for share in shares)
        missed += outside
        note = "OUTSIDE 93 to 97%" if outside else case.limit
        print(f"| {case.name} | {case.n} | {shares[0]:.1%} | {shares[1]:.1%} | {note} |", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
