"""Decides whether a run passes. `vbench gate` is `evaluate` and a way to print its outcome."""

from collections.abc import Iterator
from dataclasses import replace

from vbench.errors import UserError
from vbench.gate import absolute, regressions
from vbench.gate.budgets import Budgets
from vbench.gate.outcome import Check, Outcome
from vbench.gate.regressions import Pair
from vbench.report.notes import disturbances, notes
from vbench.results.run import Run
from vbench.summary import Summary, summarize, why_not_comparable

_NOTHING_TO_GATE = (
    "Only the stack's health was checked. Add --baseline, --budgets or --max to gate its figures."
)
_MEASURED_APART = (
    "The baseline was measured at another time, so a change in the machine's load would look like a change "
    "in speed. One run of both stacks avoids that."
)


def evaluate(
    run: Run, baseline: Run | None = None, budgets: Budgets | None = None, *, strict: bool = False
) -> Outcome:
    """Without `baseline`, the first of several stacks is the baseline of the others."""
    if not run.header.stacks or (baseline and not baseline.header.stacks):
        raise UserError("A run without stacks cannot be gated. Restore its run.json, or measure again.")
    budgets, summary = budgets or Budgets(), summarize(run)
    stacks = list(run.header.stacks)
    gated = stacks if baseline or len(stacks) == 1 else stacks[1:]
    checks: list[Check] = []
    for stack in stacks:
        checks += [absolute.status(run, stack), *absolute.ceilings(summary, stack, budgets)]
        own = [*absolute.collapses(run, summary, stack), *absolute.budgeted(run, summary, stack, budgets)]
        # A change that brings a stack back within its budget must be able to pass.
        checks += own if stack in gated else [_excused(check) for check in own if check.status == "failed"]
    notices = notes(summary)
    if baseline:
        checks += _against_stored(run, summary, baseline)
        if any(check.change and summary.metrics[check.subject].kind == "time" for check in checks):
            notices.append(_MEASURED_APART)
        notices += [f"In the baseline run: {warning}" for warning in disturbances(baseline)]
    elif len(stacks) > 1:
        checks += regressions.judge(
            [pair for stack in gated for pair in regressions.pairs(summary, stack, summary, stacks[0])]
        )
    elif all(check.kind == "health" for check in checks):
        notices.insert(0, _NOTHING_TO_GATE)
    return Outcome(list(_with_findings(run, summary, checks)), strict, notices)


def _excused(check: Check) -> Check:
    return replace(check, status="noted", message=f"{check.message} This stack is only the baseline.")


def _against_stored(run: Run, summary: Summary, baseline: Run) -> list[Check]:
    """Each stack meets its namesake, or the stored run's first stack if the runs share no name."""
    _check_same_test(run, summary, baseline)
    ours, theirs, reference = run.header.stacks, baseline.header.stacks, summarize(baseline)
    matches = {stack: stack for stack in ours if stack in theirs} or dict.fromkeys(ours, next(iter(theirs)))
    checks = [
        replace(check, subject="baseline", message=f"In the baseline run: {check.message}")
        for stack in dict.fromkeys(matches.values())
        if (check := absolute.status(baseline, stack)).status == "failed"
    ]
    for stack in ours:
        if stack not in matches:
            message = "Not gated for regressions: the baseline run has no stack of this name."
            checks.append(Check(stack, "regression", "baseline", "refused", message))
    for suite in baseline.header.suites:
        if suite not in run.header.suites:
            message = f"Not gated: only the baseline ran the {suite} suite."
            checks += [Check(stack, "regression", suite, "refused", message) for stack in matches]

    def stored(pair: Pair) -> Pair:
        name = "the baseline" if pair.baseline == pair.stack else pair.baseline
        return replace(pair, shown=name, refusal=why_not_comparable(baseline.header, run.header, pair.metric))

    pairs = (
        pair
        for stack, other in matches.items()
        for pair in regressions.pairs(summary, stack, reference, other)
    )
    return checks + regressions.judge([stored(pair) for pair in pairs])


def _check_same_test(run: Run, summary: Summary, baseline: Run) -> None:
    """Runs of different tests say nothing about each other, so a gate between them must not pass."""
    shared = run.header.suites.keys() & baseline.header.suites.keys()
    for metric in summary.metrics.values():
        if shared and metric.name.partition(".")[0] not in shared:
            continue
        if reason := why_not_comparable(baseline.header, run.header, replace(metric, kind="accuracy")):
            raise UserError(
                f"{run.folder or 'The run'} and {baseline.folder or 'its baseline'} are not comparable: "
                f"{reason}. Measure the baseline again with the same options."
            )


def _with_findings(run: Run, summary: Summary, checks: list[Check]) -> Iterator[Check]:
    """A suite's findings go beside the first of its checks that failed."""
    untold = set(run.header.suites)
    for check in checks:
        suite = check.subject.partition(".")[0]
        if check.status == "failed" and suite in untold:
            untold.remove(suite)
            check = replace(check, findings=tuple(summary.findings(suite)))
        yield check
