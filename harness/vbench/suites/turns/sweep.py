"""The figures of many policies over one run's stored scores, as plain rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import ValidationError

from vbench.analysis import percentiles
from vbench.errors import UserError, suggest
from vbench.results.records import Observation
from vbench.results.run import Run, first_problem
from vbench.suites.turns.policies import Policy, policy_grid
from vbench.suites.turns.scores import ScoredTurn
from vbench.suites.turns.simulation import Outcomes, simulate

SweepRow = dict[str, Any]


def _row(policy: Policy, outcomes: Outcomes, finished: int) -> SweepRow:
    delays = outcomes.delay_ms[~np.isnan(outcomes.delay_ms)]
    can_time_out = policy.ends_by == "detector" and finished
    return {
        "ends_by": policy.ends_by,
        **dict.fromkeys(("wait_ms", "threshold", "max_wait_ms")),
        **policy.turn_keys(),
        "turns": len(outcomes.cut_off),
        "cutoffs": int(outcomes.cut_off.sum()),
        "cutoff_rate": float(outcomes.cut_off.mean()),
        "missed_rate": float(outcomes.missed.mean()),
        "timeout_rate": int(outcomes.timed_out.sum()) / finished if can_time_out else None,
        "delay_mean_ms": float(delays.mean()) if len(delays) else None,
        "delay_p50_ms": percentiles.value(delays, 0.5) if len(delays) else None,
        "delay_p95_ms": percentiles.value(delays, 0.95) if len(delays) else None,
        "frontier": False,
    }


def _mark_frontier(rows: Sequence[SweepRow]) -> None:
    """A row is on it if no other has both as few cut-offs and as short a mean delay."""
    fastest = np.inf
    timed = (row for row in rows if row["delay_mean_ms"] is not None)
    for row in sorted(timed, key=lambda row: (row["cutoffs"], row["delay_mean_ms"])):
        if row["delay_mean_ms"] < fastest:
            row["frontier"], fastest = True, row["delay_mean_ms"]


def sweep(turns: Sequence[ScoredTurn], policies: Sequence[Policy]) -> list[SweepRow]:
    """One row for each policy. Timers and the detector each have a frontier of their own."""
    finished = sum(turn.finished for turn in turns)
    rows = [_row(*pair, finished) for pair in zip(policies, simulate(turns, policies), strict=True)]
    for ends_by in ("timer", "detector"):
        _mark_frontier([row for row in rows if row["ends_by"] == ends_by])
    return rows


def scored_observations(run: Run, stack: str) -> list[Observation]:
    """Those of the turns suite, less warm-ups and failures."""
    if "turns" not in run.header.suites:
        raise UserError(f"{run.folder or 'The run'} has no turns suite. Measure with --suite turns.")
    if stack not in run.header.stacks:
        raise UserError(f"The run has no stack '{stack}'. {suggest(stack, run.header.stacks)}")
    return [o for o in run.observations if (o.stack, o.suite) == (stack, "turns") and not (o.cold or o.error)]


def scored_turns(observations: Sequence[Observation]) -> list[ScoredTurn]:
    try:
        return [ScoredTurn.of(observation) for observation in observations]
    except ValidationError as error:
        raise UserError(f"A turns observation is damaged ({first_problem(error)}). Measure again.") from None


def _playable(own: Policy, policies: Sequence[Policy] | None) -> Sequence[Policy]:
    if policies is None:
        return policy_grid(own)
    return [policy for policy in policies if policy.ends_by in ("timer", own.ends_by)]


def sweep_run(
    run: Run, stack: str | None = None, policies: Sequence[Policy] | None = None, by: str | None = "source"
) -> list[SweepRow]:
    """A row for each stack, each value of the clips' column `by`, and each policy. Delays are simulated.

    A stack without a detector has rows for timers alone.
    """
    rows = []
    for name in [stack] if stack else run.header.stacks:
        groups: dict[str | None, list[Observation]] = {}
        for o in scored_observations(run, name):
            groups.setdefault(by and {"speaker": o.speaker, **o.groups}.get(by), []).append(o)
        for value, observations in groups.items():
            turns = scored_turns(observations)
            place = {"stack": name} | ({by: value} if by else {})
            rows += [place | row for row in sweep(turns, _playable(turns[0].policy, policies))]
    return rows
