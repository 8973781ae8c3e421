"""Finds a stack's fastest turn-taking policy within a budget of cut-offs, and writes it to a stack file."""

import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from vbench.errors import UserError
from vbench.results.records import Observation
from vbench.results.run import Run
from vbench.session.plan import Order
from vbench.session.session import measure
from vbench.stacks.selection import select_stacks
from vbench.stacks.stack import Stack
from vbench.stacks.writing import write_stack
from vbench.suites.turns import SUITE
from vbench.suites.turns.policies import Policy, policy_grid
from vbench.suites.turns.rows import turn_rows
from vbench.suites.turns.sweep import scored_observations, scored_turns, sweep
from vbench.summary import Summary, summarize_rows
from vbench.tuning.choice import cutoffs_allowed, fastest, read_budget
from vbench.tuning.outcome import BEST_TIMER, CURRENT, TUNED, Tuning
from vbench.tuning.split import split_turns

_REPORTED = ("turns.delay_ms.", "turns.cutoff_rate", "turns.timeout_rate", "turns.missed_rate")


class StackFailed(UserError):
    """Tuning on the turns that a stack survived would flatter it."""


def _evaluate(observations: Sequence[Observation], policies: Mapping[str, Policy]) -> Summary:
    places = [
        {"trial": o.trial, "clip": o.clip, "speaker": o.speaker, "round": o.round} for o in observations
    ]
    return summarize_rows(
        [metric for metric in SUITE.metrics if metric.name.startswith(_REPORTED)],
        {
            name: [place | row for place, row in zip(places, turn_rows(observations, policy), strict=True)]
            for name, policy in policies.items()
        },
    )


def tune_run(run: Run, max_cutoff: str | float, stack: str | None = None) -> Tuning:
    """From the stored scores of a run of the turns suite, by default its first stack's. Writes nothing."""
    budget, stack = read_budget(max_cutoff), stack or next(iter(run.header.stacks))
    observations = scored_observations(run, stack)
    if errors := run.errors(stack):
        raise StackFailed(f"{stack} failed, so it was not tuned: {errors[0]}")
    split = split_turns(observations, run.header.settings.seed)
    turns = scored_turns(split.tuning)
    policies = policy_grid(turns[0].policy)
    candidates = list(zip(policies, sweep(turns, policies), strict=True))
    allowed = cutoffs_allowed(budget, len(turns))

    compared = {CURRENT: turns[0].policy}
    row = min((row for _, row in candidates), key=lambda row: row["cutoffs"])
    if best := fastest(candidates, allowed):
        compared[TUNED], row = best
        timer = fastest([c for c in candidates if c[0].ends_by == "timer"], allowed)
        if timer and best[0].ends_by == "detector":
            compared[BEST_TIMER] = timer[0]
    return Tuning(run, stack, budget, split, compared.get(TUNED), row, _evaluate(split.held_out, compared))


def _overrides(stack: Stack, policy: Policy) -> dict[str, Any]:
    keys = {
        f"turn.{key}": int(value) if value == int(value) else value
        for key, value in policy.turn_keys().items()
    }
    if policy.ends_by == stack.loop.ends_by:
        return keys
    # Another `use` replaces the whole table, so what tuning does not touch is said again.
    return {"turn.use": "timer", **keys} | ({"turn.speculate": True} if stack.loop.speculate else {})


def tune(
    stack: str,
    clips: Sequence[str] | str = (),
    max_cutoff: str | float = "5%",
    out: Path | str | None = None,
    *,
    sets: Sequence[str] = (),
    conditions: Sequence[str] = (),
    limit: int | None = None,
    seed: int = 0,
    run: Path | str | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> Tuning:
    """Measures the stack, and writes `out` (STACK-tuned.toml) unless no policy meets the budget.

    The scores are kept in the folder `run`. If it holds the same measurement already, that is used.
    """
    budget = read_budget(max_cutoff)
    (resolved,) = select_stacks([stack], sets)
    file = Path(out or f"{resolved.name}-tuned.toml")
    if file.suffix != ".toml":
        raise UserError(f"--out {file}: this is the stack file to write, so end its name with .toml.")
    if os.path.lexists(file):
        raise UserError(f"{file} exists, and is never overwritten. Remove it, or choose another --out.")
    order = Order(
        stacks=[stack],
        suites=[SUITE.name],
        clips=[clips] if isinstance(clips, str) else clips,
        limit=limit,
        sets=sets,
        conditions=conditions,
        options=["trailing_silence=false"],
        seed=seed,
        out=Path(run) if run else None,
        resume=bool(run),
    )
    try:
        measured = measure(order, say)
    except UserError as error:
        # What `compare` calls --out and --resume is --run here.
        raise UserError(
            str(error).replace("--resume:", "--run:").replace("another --out", "another --run")
        ) from None
    tuning = tune_run(measured, budget)
    if tuning.policy is None:
        return tuning
    comment = textwrap.fill(" ".join(["Written by vbench tune.", *tuning.sentences()]), 100)
    description = f"{resolved.name}, tuned: {tuning.policy}"
    write_stack(resolved, file, {"description": description, **_overrides(resolved, tuning.policy)}, comment)
    return replace(tuning, file=file)
