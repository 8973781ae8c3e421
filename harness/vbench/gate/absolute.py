"""Checks of one stack that need no baseline: that it worked, and that it keeps its budgets."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from packaging.utils import canonicalize_name

from vbench.errors import suggest
from vbench.gate.budgets import Budgets, find_metric
from vbench.gate.outcome import Check
from vbench.report.format import interval, join, quantity, shorten
from vbench.results.run import Run
from vbench.summary import Summary

_LONGEST_ERROR = 300


def status(run: Run, stack: str) -> Check:
    state = run.status(stack)
    if state == "ok":
        return Check(stack, "health", "status", "passed", "Played every trial without an error.")
    message = "It did not play every trial. Finish the run with `vbench compare --resume`."
    if state == "failed":
        message = f"It failed: {shorten(run.errors(stack)[0], _LONGEST_ERROR)}"
    return Check(stack, "health", "status", "failed", message)


def collapses(run: Run, summary: Summary, stack: str) -> Iterator[Check]:
    """Results that are broken whatever the baseline did, and however few the turns."""

    def value(name: str) -> float | None:
        return summary.estimate(stack, summary.metrics[name]).value if name in summary.metrics else None

    for suite in run.header.suites:
        if value(name := f"{suite}.answered_rate") == 0:
            message = "No turn was answered: each was cut off, missed or failed."
            yield Check(stack, "health", name, "failed", message, 0.0)
        if (words := value(f"{suite}.words")) and value(f"{suite}.deletions") == words:
            yield Check(stack, "health", f"{suite}.deletions", "failed", "Every transcript is empty.", words)


def ceilings(summary: Summary, stack: str, budgets: Budgets) -> Iterator[Check]:
    """The suites' own limits on what must never happen, unless a budget replaces them."""
    for name, metric in summary.metrics.items():
        if metric.ceiling is not None and metric.where is None and name not in budgets.max:
            check = _limit(summary, stack, name, metric.ceiling, "ceiling")
            yield replace(check, status="noted") if check.value is None else check


def budgeted(run: Run, summary: Summary, stack: str, budgets: Budgets) -> Iterator[Check]:
    yield from (_limit(summary, stack, name, limit, "ceiling") for name, limit in budgets.max.items())
    yield from (_limit(summary, stack, name, limit, "floor") for name, limit in budgets.min.items())
    if budgets.no_torch:
        yield _rule(stack, "no_torch", _torch(run, stack), "PyTorch is neither installed nor imported.")
    if budgets.permissive_licences:
        problem = _licences(run, stack, budgets.licence_exceptions)
        yield _rule(stack, "permissive_licences", problem, "Every licence is permissive or excepted.")


def _limit(summary: Summary, stack: str, name: str, limit: float, side: Literal["ceiling", "floor"]) -> Check:
    metric = summary.metrics.get(name)
    figure = summary.estimate(stack, metric) if metric else None
    if metric is None or figure is None or figure.value is None:
        return Check(stack, "budget", name, "failed", _absent(summary, name), limit=limit)
    value = figure.value
    # 7 errors in 100 words must meet "7%", however the two were rounded.
    kept = math.isclose(value, limit) or (value < limit if side == "ceiling" else value > limit)
    shown, bound = quantity(value, metric.unit), quantity(limit, metric.unit)
    word = (
        "within" if kept else ("just " if shown == bound else "") + ("over" if side == "ceiling" else "under")
    )
    support = [f"n = {figure.n:,}"]
    if ends := interval(figure, metric.unit):
        support.insert(0, f"95% interval {ends}")
    if figure.thin:
        support.append("too few for this percentile")
    message = f"{shown} is {word} the {side} of {bound} ({', '.join(support)})."
    return Check(stack, "budget", name, "passed" if kept else "failed", message, value, limit)


def _absent(summary: Summary, name: str) -> str:
    if name in summary.metrics:
        return "It has a budget, but the run could not measure it."
    whole = find_metric(name).name
    if whole in summary.metrics:
        return f"The run has no such group. {suggest(name, summary.metrics)}"
    return f"It has a budget, but the run lacks its suite. Measure with --suite {whole.partition('.')[0]}."


def _rule(stack: str, subject: str, problem: str | None, fine: str) -> Check:
    return Check(stack, "budget", subject, "failed" if problem else "passed", problem or fine)


def _torch(run: Run, stack: str) -> str | None:
    imported = {process.torch_imported for process in run.processes if process.stack == stack}
    if True in imported:
        return "The stack imports PyTorch."
    if any(canonicalize_name(package.name) == "torch" for package in run.header.stacks[stack].facts.packages):
        return "PyTorch is installed in the stack's environment."
    return None if False in imported else "The stack never loaded, so whether it imports PyTorch is unknown."


def _licences(run: Run, stack: str, exceptions: Sequence[str]) -> str | None:
    facts, excepted = run.header.stacks[stack].facts, set(map(canonicalize_name, exceptions))
    if not facts.packages:
        return "The run does not list the stack's packages, so their licences are unknown."
    others = [
        f"{item.name} ({item.licence or 'none declared'}: {item.terms})"
        for item in (*facts.packages, *facts.models)
        if item.terms != "permissive" and canonicalize_name(item.name) not in excepted
    ]
    if not others:
        return None
    return f"Not known to be permissive: {join(others)}. List any that you accept in licence_exceptions."
