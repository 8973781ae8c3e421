from dataclasses import replace

import pytest

from vbench.errors import UserError
from vbench.gate.budgets import Budgets
from vbench.gate.evaluate import evaluate
from vbench.gate.formats import as_text
from vbench.suites.loop import LoopSuite

P50, P95, PEAK = "loop.first_audio_ms.p50", "loop.first_audio_ms.p95", "loop.peak_footprint_mib"


def failed(outcome):
    return {check.subject for check in outcome.failures}


def check_of(outcome, subject):
    (check,) = (check for check in outcome.checks if check.subject == subject)
    return check


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, set()),
        ({"ms": 720}, set()),
        ({"ms": 500, "mib": 300}, set()),
        ({"ms": 810}, {P50}),
        ({"mib": 575}, {PEAK}),
        ({"text": "please turn the chicken lights of before you go to bed tonight"}, {"loop.wer"}),
        ({"outcomes": ["cut off"]}, {"loop.cutoff_rate"}),
        ({"outcomes": ["missed"]}, {"loop.missed_rate"}),
        ({"played": 20}, {"status"}),
        ({"error": "killed"}, {"status"}),
    ],
)
def test_what_fails_against_a_baseline(made_up, change, expected):
    assert failed(evaluate(made_up(base={}, head=change))) == expected
    assert failed(evaluate(made_up(mine=change), made_up(mine={}))) == expected


def test_a_tail_percentile_fails_only_with_enough_turns(made_up):
    assert check_of(evaluate(made_up(base={}, head={"ms": 810})), P95).more_turns == 72 - 24
    assert P95 in failed(evaluate(made_up(turns=72, base={}, head={"ms": 810})))


def test_as_many_cut_offs_as_before_pass(made_up):
    assert evaluate(made_up(base={"outcomes": ["cut off"]}, head={"outcomes": ["", "cut off"]})).passed


def test_losing_every_answer_or_transcript_fails_even_alone(made_up):
    assert failed(evaluate(made_up(mine={"outcomes": ["cut off"] * 24}))) == {"loop.answered_rate"}
    assert failed(evaluate(made_up(turns=3, mine={"text": ""}))) == {"loop.deletions"}
    assert P50 in failed(evaluate(made_up(base={}, head={"outcomes": ["cut off"] * 24})))


def test_an_unfinished_baseline_fails(made_up):
    assert failed(evaluate(made_up(mine={}), made_up(mine={"played": 6}))) == {"baseline"}


def test_inconclusive_passes_unless_strict_and_the_turns_it_asks_for_settle_it(made_up):
    run = made_up(base={}, head={})
    wer = check_of(evaluate(run), "loop.wer")
    assert evaluate(run).passed
    assert "loop.wer" in failed(evaluate(run, strict=True))
    assert f"About {wer.more_turns} more turns" in wer.message
    assert evaluate(made_up(turns=24 + wer.more_turns, base={}, head={}), strict=True).passed
    assert not evaluate(made_up(turns=24 + wer.more_turns // 2, base={}, head={}), strict=True).passed


def test_more_tests_need_more_evidence(made_up):
    def first_caught(others):
        rises = ({"ms": ms, "jitter_ms": 100} for ms in range(720, 1200, 15))
        for rise in rises:
            outcome = evaluate(made_up(base={}, head=rise, **others))
            if P50 in failed(outcome):
                return rise["ms"]
        return None

    assert first_caught({}) < first_caught({name: {} for name in "abcd"})


def test_another_machine_gates_accuracy_only(made_up):
    baseline = made_up(chip="M2", mine={})
    slower = made_up(turns=24, mine={"ms": 2000, "mib": 900})
    outcome = evaluate(slower, baseline)
    assert outcome.passed
    assert {check_of(outcome, name).status for name in (P50, PEAK)} == {"refused"}
    assert {P50, PEAK} <= failed(evaluate(slower, baseline, strict=True))
    assert failed(evaluate(made_up(mine={"text": "please stop"}), baseline)) == {"loop.wer"}


def test_other_clips_are_no_baseline(made_up):
    with pytest.raises(UserError, match="differ in clips"):
        evaluate(made_up(mine={}), made_up(digest="others", mine={}))


def test_stacks_meet_their_namesakes_or_else_the_first(made_up):
    baseline = made_up(quick={}, slow={"ms": 1500})
    outcome = evaluate(made_up(slow={"ms": 1500}, new={"ms": 3000}), baseline)
    assert outcome.passed
    assert check_of(outcome, "baseline").status == "refused"
    assert P50 in failed(evaluate(made_up(renamed={"ms": 1500}), baseline))


@pytest.mark.parametrize(
    ("budgets", "passes"),
    [
        (Budgets(max={PEAK: 510, "loop.wer": 0}), True),
        (Budgets(max={PEAK: 490}), False),
        (Budgets(min={"loop.answered_rate": 1}), True),
        (Budgets(min={P50: 800}), False),
        (Budgets(max={"loop.wer[source=street]": 0}), True),
        (Budgets(max={"loop.wer[source=moon]": 1}), False),
        (Budgets(max={"loop.cuda_mib": 9000}), False),
    ],
)
def test_limits_and_absent_metrics(made_up, budgets, passes):
    assert evaluate(made_up(mine={}), budgets=budgets).passed == passes


def test_a_change_that_gets_back_within_budget_passes(made_up):
    outcome = evaluate(made_up(base={"mib": 3000}, head={}), budgets=Budgets(max={PEAK: 2048}))
    assert outcome.passed
    assert [check.stack for check in outcome.checks if check.status == "noted"] == ["base"]


@pytest.mark.parametrize(
    ("stack", "passes"),
    [
        ({}, True),
        ({"torch": True}, False),
        ({"torch": None}, False),
        ({"facts": {"packages": [{"name": "torch"}]}}, False),
    ],
)
def test_no_torch(made_up, stack, passes):
    assert evaluate(made_up(mine=stack), budgets=Budgets(no_torch=True)).passed == passes


def test_licences(made_up):
    models = [{"name": "a/voice", "licence": "CC-BY-NC-4.0", "terms": "non-commercial"}, {"name": "no_word"}]
    run, budgets = made_up(mine={"facts": {"models": models}}), Budgets(permissive_licences=True)
    (check,) = evaluate(run, budgets=budgets).failures
    assert "a/voice (CC-BY-NC-4.0: non-commercial) and no_word" in check.message
    assert evaluate(run, budgets=replace(budgets, licence_exceptions=["a/voice", "No-Word"])).passed
    assert not evaluate(made_up(mine={"facts": {"packages": []}}), budgets=budgets).passed


def test_a_suites_own_ceiling_is_enforced_with_its_findings(made_up, monkeypatch):
    metrics = [replace(m, ceiling=0) if m.name == "loop.missed_rate" else m for m in LoopSuite.metrics]
    monkeypatch.setattr(LoopSuite, "metrics", metrics)
    monkeypatch.setattr(LoopSuite, "findings", lambda *_: ["clip0 went unheard."])
    run = made_up(mine={"outcomes": ["missed"]})
    assert failed(evaluate(run)) == {"loop.missed_rate"}
    assert "clip0 went unheard." in as_text(evaluate(run))
    assert evaluate(run, budgets=Budgets(max={"loop.missed_rate": 0.1})).passed
