from dataclasses import replace

import numpy as np
import pytest

from vbench.analysis.comparison import compare
from vbench.analysis.metrics import Mean, Metric, Peak, Percentile, Ratio, Share

MEDIAN = Metric("p50", "", Percentile("y", 50), "ms", "time", margin=10, relative_margin=0.05)
PEAK = Metric("peak", "", Peak("y"), "MiB", "memory", margin=5, relative_margin=0.05)
WER = Metric("wer", "", Ratio("y", "words"), "%", "accuracy", margin=0.002)
RATE = Metric("rate", "", Share("y"), "%", "accuracy", margin=0.02)


def turns(values):
    return [{"trial": i, "y": value, "round": i % 3, "words": 12} for i, value in enumerate(values)]


@pytest.mark.parametrize("estimator", [Percentile("y", 50), Mean("y")], ids=repr)
@pytest.mark.parametrize(
    ("shift", "noise", "better", "verdict"),
    [
        (100, 2, "lower", "worse"),
        (-100, 2, "lower", "better"),
        (100, 2, "higher", "better"),
        (15, 2, "lower", "same"),
        (0, 300, "lower", "inconclusive"),
    ],
)
def test_verdicts(estimator, shift, noise, better, verdict):
    random = np.random.default_rng(0)
    before = random.normal(700, 100, 24)
    after = before + shift + random.normal(0, noise, 24)
    assert (
        compare(replace(MEDIAN, estimator=estimator, better=better), turns(before), turns(after)).verdict
        == verdict
    )


def test_only_shared_trials_count_whatever_their_order():
    before, after = turns([*range(700, 710), None, 9000]), turns([*range(800, 810), 9000])
    result = compare(MEDIAN, before, after)
    assert (result.difference, result.n, result.margin) == (100, 10, pytest.approx(0.05 * 704.5))
    assert compare(MEDIAN, before, after[::-1]) == result


@pytest.mark.parametrize("n", [12, 24])
@pytest.mark.parametrize("slower", [lambda ms: ms * 1.15, lambda ms: ms + 0.15 * np.median(ms)])
def test_fifteen_percent_is_caught_among_timeouts(n, slower):
    random, caught = np.random.default_rng(0), 0
    for _ in range(20):
        clips = np.where(random.random(n) < 0.45, 3000, random.normal(700, 60, n))
        before, after = (ms + random.normal(0, 15, n) for ms in (clips, slower(clips)))
        caught += compare(MEDIAN, turns(before), turns(after), 0.98).verdict == "worse"
    assert caught >= 18


def test_one_slow_process_is_not_a_regression():
    before = np.random.default_rng(0).normal(700, 20, 99)
    after = before + np.tile([5, 45, 160], 33)
    assert compare(MEDIAN, turns(before), turns(after)).verdict == "inconclusive"


def test_a_lone_spike_does_not_hide_a_shift():
    before = np.random.default_rng(0).normal(700, 20, 24)
    after = before + 105 + 2000 * (np.arange(24) == 5)
    assert compare(MEDIAN, turns(before), turns(after), 0.98).verdict == "worse"


def test_peaks_pair_by_round():
    before = turns([480, 530, 505])
    assert compare(PEAK, before, turns([557, 611, 580]), 0.98).verdict == "worse"
    assert compare(PEAK, before, turns([482, 529, 508])).verdict == "same"
    assert compare(PEAK, before, turns([480, 620, 505])).verdict == "inconclusive"


def test_two_clean_records_are_not_proof_of_equality():
    result = compare(RATE, turns([False] * 24), turns([False] * 24))
    assert result.low < -0.1 < 0.1 < result.high
    assert compare(RATE, turns([False] * 300), turns([False] * 300)).verdict == "same"


@pytest.mark.parametrize(("events", "verdict"), [(4, "inconclusive"), (6, "worse"), (24, "worse")])
def test_shares_agree_with_the_exact_sign_test(events, verdict):
    result = compare(RATE, turns([False] * 24), turns([i < events for i in range(24)]))
    assert result.verdict == verdict
    assert result.high <= 1


def test_identical_error_counts_need_many_clips():
    assert compare(WER, turns([1, 0, 2, 1, 0]), turns([1, 0, 2, 1, 0])).verdict == "inconclusive"
    assert compare(WER, turns([0, 0, 0]), turns([1, 1, 1])).verdict == "inconclusive"
    assert compare(WER, turns([1, 0, 2] * 50), turns([1, 0, 2] * 50)).verdict == "same"
