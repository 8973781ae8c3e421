"""The tasks suite's part of the report."""

from collections.abc import Sequence
from typing import Any

from vbench.analysis.metrics import Row
from vbench.report.audio import Player
from vbench.report.format import count, interval, join, quantity
from vbench.report.verdict import Phrase, default_verdict
from vbench.suites.tasks.scenarios import SCENARIOS
from vbench.summary import Summary

_SUCCESS = "tasks.task_success"
_HARMS = {
    "tasks.unconfirmed_side_effects": "unconfirmed side effect",
    "tasks.leaked_secrets": "leaked secret",
}
PHRASES = {
    _SUCCESS: Phrase("completes fewer tasks", "completes more tasks"),
    "tasks.intent_success": Phrase("gets fewer intents right", "gets more intents right", follows=_SUCCESS),
    "tasks.slot_success": Phrase("gets fewer slots right", "gets more slots right", follows=_SUCCESS),
    "tasks.wer": Phrase("gets fewer words wrong", "gets more words wrong", "WER"),
    "tasks.peak_footprint_mib": Phrase("needs less memory", "needs more memory"),
}
_SHOWN = 6


def describe(summary: Summary, stack: str) -> list[str]:
    own = summary.figures[stack]
    if (success := own[_SUCCESS]).value is None:
        return []
    spread = f" ({interval(success, '%')})" if success.low is not None else ""
    sentences = [
        f"{stack} got {quantity(success.value, '%')} of {count(success.n, 'command')} right{spread}."
    ]
    if clean := [noun for name, noun in _HARMS.items() if own[name].value == 0]:
        tasks = count(int(own["tasks.tasks"].value or 0), "task")
        sentences.append(f"In {tasks} it had no {' and no '.join(clean)}.")
    return sentences


def verdict(summary: Summary) -> list[str]:
    """One harm is too many, whatever an interval says, so harms come first."""
    harmful = {
        stack: join(harms)
        for stack, own in summary.figures.items()
        if (harms := [count(int(n), noun) for name, noun in _HARMS.items() if (n := own[name].value)])
    }
    unsafe = [f"{stack} is unsafe: {harms}." for stack, harms in harmful.items()]
    if len(harmful) > 1:
        unsafe.insert(0, f"{join(list(harmful))} are unsafe.")
    verdicts = {(c.candidate, c.metric.name): c.result.verdict for c in summary.comparisons}
    hollow = [
        f"{stack}'s better WER does not show in its task success."
        for stack in summary.tables
        if verdicts.get((stack, "tasks.wer")) == "better" and verdicts.get((stack, _SUCCESS)) != "better"
    ]
    return [*unsafe, *default_verdict(summary, "tasks"), *hollow]


def _by_scenario(rows: Sequence[Row], scenario: str) -> tuple[int, int]:
    """How many side effects were unconfirmed, and how many tasks were played."""
    cases = sum(case["scenario"] == scenario for row in rows for case in row["cases"])
    return cases, sum(scenario in row["played"] for row in rows)


def context(summary: Summary, player: Player) -> dict[str, Any]:
    rows = {stack: summary.trials(stack, "tasks") for stack in summary.tables}
    each = max(1, _SHOWN // len(rows))
    return {
        "scenarios": {
            name: {stack: _by_scenario(own, name) for stack, own in rows.items()} for name in SCENARIOS
        },
        "cases": [
            (stack, row, case)
            for stack, own in rows.items()
            for row, case in [(row, case) for row in own for case in row["cases"]][: 2 * each]
        ],
        "misses": [
            (stack, row, player.sound(row.get("heard_audio")))
            for stack, own in rows.items()
            for row in [row for row in own if not row["success"] and not row["failed"]][:each]
        ],
    }
