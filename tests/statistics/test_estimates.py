import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vbench.analysis.comparison import compare
from vbench.analysis.metrics import Auc, Estimate, Mean, Metric, Peak, Percentile, Ratio, Share, Slope, Total
from vbench.analysis.statistics import estimate
from vbench.analysis.student import critical

ESTIMATORS = [
    *(Percentile("y", percent) for percent in (0, 50, 95, 100)),
    *(kind("y") for kind in (Mean, Share, Total, Peak)),
    *(kind("y", "x") for kind in (Ratio, Slope, Auc)),
]


def metric(estimator, kind="accuracy"):
    return Metric("m", "M", estimator, "", kind)


def column(values, **same):
    return [{"trial": i, "y": value, **same} for i, value in enumerate(values)]


def width(figure):
    return figure.high - figure.low


@pytest.mark.parametrize(
    ("confidence", "freedom", "printed"),
    [
        (0.95, 1, 12.706),
        (0.95, 2, 4.303),
        (0.99, 2, 9.925),
        (0.95, 23, 2.069),
        (0.95, 1000, 1.962),
        (0.95, 1e6, 1.96),
    ],
)
def test_student_matches_the_printed_table(confidence, freedom, printed):
    assert critical(confidence, freedom) == pytest.approx(printed, abs=0.001)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_nothing_measured_is_none(estimator):
    for rows in ([], [{"trial": 0}, {"trial": 1, "y": None, "x": 1}, {"trial": 2, "y": math.nan, "x": 1}]):
        assert estimate(metric(estimator), rows) == Estimate(None, None, None, 0)
        assert compare(metric(estimator), rows, rows).verdict == "inconclusive"


@pytest.mark.parametrize("estimator", ESTIMATORS[:-2], ids=repr)
def test_one_row_has_a_value_and_no_interval(estimator):
    figure = estimate(metric(estimator), column([1, None], x=1))
    assert (figure.value, figure.low, figure.high, figure.n) == (1, None, None, 1)
    change = compare(metric(estimator), column([0], x=1), column([1], x=1))
    assert (change.difference, change.low, change.verdict) == (1, None, "inconclusive")


def test_values_are_the_usual_ones():
    values = np.random.default_rng(0).lognormal(size=37).tolist()
    expected = {Percentile("y", 95): np.percentile(values, 95), Mean("y"): np.mean(values)}
    for estimator, value in (expected | {Total("y"): sum(values), Peak("y"): max(values)}).items():
        assert estimate(metric(estimator), column(values)).value == pytest.approx(value)


def test_a_ratio_is_pooled_and_counts_errors_on_silence():
    rows = [{"y": 1, "x": 1}, {"y": 0, "x": 9}, {"y": 2, "x": 0}]
    assert estimate(metric(Ratio("y", "x")), rows).value == pytest.approx(0.3)
    assert estimate(metric(Ratio("y", "x")), rows[2:]).value is None


def test_auc_counts_ties_as_half():
    rows = [{"y": y, "x": x} for y, x in [(0.9, True), (0.5, True), (0.5, False), (0.1, False)]]
    assert estimate(metric(Auc("y", "x")), rows).value == 3.5 / 4
    assert estimate(metric(Auc("y", "x")), rows[:2]).value is None
    assert estimate(metric(Auc("y", "x")), rows[::3] * 4).low < 0.8


def test_a_share_has_wilsons_interval():
    figure = estimate(metric(Share("y")), column([True] * 81 + [False] * 182))
    assert (figure.low, figure.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@pytest.mark.parametrize("estimator", [Share("y"), Ratio("y", "x"), Total("y"), Mean("y")], ids=repr)
def test_no_events_does_not_mean_never(estimator):
    figure = estimate(metric(estimator), column([0] * 24, x=10))
    assert figure.value == figure.low == 0
    assert figure.high > 0.01


@pytest.mark.parametrize(("percent", "enough"), [(50, 6), (95, 72)])
def test_a_percentile_is_thin_until_the_extremes_enclose_it(percent, enough):
    thin = [estimate(metric(Percentile("y", percent)), column(range(n))).thin for n in (enough - 1, enough)]
    assert thin == [True, False]


@pytest.mark.parametrize("estimator", [Mean("y"), Share("y"), Ratio("y", "x"), Percentile("y", 50)], ids=repr)
@pytest.mark.parametrize("key", ["clip", "speaker"])
def test_repeats_of_a_clip_or_a_speaker_add_little(estimator, key):
    values = [i % 3 == 0 for i in range(30)] if estimator == Share("y") else range(30)
    once = [row | {key: row["trial"]} for row in column(values, x=40)]
    assert width(estimate(metric(estimator), once * 8)) > 0.85 * width(estimate(metric(estimator), once))


def test_four_speakers_are_too_few_to_resample():
    rows = column(range(40))
    spoken = [row | {"speaker": row["trial"] // 10} for row in rows]
    assert estimate(metric(Mean("y")), spoken) == estimate(metric(Mean("y")), rows)


@pytest.mark.parametrize("estimator", [Mean("y"), Percentile("y", 50)], ids=repr)
def test_drift_between_processes_widens_a_timing(estimator):
    values = [700 + 30 * (i % 3) + i / 10 for i in range(99)]
    by_process = [row | {"round": row["trial"] % 3} for row in column(values)]
    mixed = [row | {"round": row["trial"] // 33} for row in column(values)]
    assert width(estimate(metric(estimator, "time"), by_process)) > 4 * width(
        estimate(metric(estimator, "time"), mixed)
    )


def slope(shape, restart=2):
    rows = [{"x": x, "y": shape(x), "process": x >= restart} for x in np.linspace(0, 1, 300)]
    return estimate(metric(Slope("y", "x"), "memory"), rows)


@pytest.mark.parametrize("step_at", [0.02, 0.3, 0.5, 0.9])
def test_one_step_in_a_flat_series_is_no_trend(step_at):
    figure = slope(lambda x: 400 + 20 * (x > step_at))
    assert figure.low < 0 < figure.high


def test_a_flat_series_has_no_slope_across_a_restart():
    figure = slope(lambda x: 400.1 + 90 * (x >= 0.5), restart=0.5)
    assert (figure.low, figure.value, figure.high) == (0, 0, 0)


def test_a_leak_in_steps_shows_through_a_restart():
    figure = slope(lambda x: 400 + 2 * (x % 0.5001 * 30 // 1), restart=0.5)
    assert 40 < figure.low < 60 < figure.high < 80


ROW = st.fixed_dictionaries(
    {
        "y": st.sampled_from([None, 0, 1, 1, 2, 0.5, -3.25, 700.0]),
        "x": st.sampled_from([None, 0, 1, 1, 5]),
        "speaker": st.none() | st.integers(0, 12),
        "clip": st.none() | st.integers(0, 20),
        "round": st.integers(0, 2),
        "process": st.integers(0, 2),
    }
)


@pytest.mark.filterwarnings("error")
@settings(max_examples=40)
@given(st.lists(ROW, max_size=25), st.sampled_from(["accuracy", "time"]))
def test_every_interval_is_finite_and_holds_its_value(rows, kind):
    for estimator in ESTIMATORS:
        cast = bool if isinstance(estimator, Share) else float
        ours = [row | {"trial": i, "y": row["y"] and cast(row["y"])} for i, row in enumerate(rows)]
        theirs = [row | {"y": other["y"]} for row, other in zip(ours, ours[::-1], strict=True)]
        figure, change = (
            estimate(metric(estimator, kind), ours),
            compare(metric(estimator, kind), ours, theirs),
        )
        for low, value, high in [
            (figure.low, figure.value, figure.high),
            (change.low, change.difference, change.high),
        ]:
            if low is not None:
                assert -math.inf < low <= value <= high < math.inf
                assert {type(low), type(value), type(high)} == {float}
        if isinstance(estimator, Share | Auc) and figure.low is not None:
            assert 0 <= figure.low <= figure.high <= 1
