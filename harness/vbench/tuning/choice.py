"""Which policy a budget of cut-offs buys, and how many turns it takes to know."""

import math
from collections.abc import Sequence

from vbench.analysis.statistics import CONFIDENCE
from vbench.analysis.student import critical
from vbench.errors import UserError
from vbench.suites.turns.policies import Policy
from vbench.suites.turns.sweep import SweepRow
from vbench.tables import printable

Candidate = tuple[Policy, SweepRow]


def read_budget(given: str | float) -> float:
    """A fraction, from "5%" or 0.05."""
    text = str(given).strip()
    try:
        budget = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        budget = math.nan
    if not 0 <= budget < 1:
        raise UserError(f"--max-cutoff {printable(text[:40])}: write a share below 100%, such as 5% or 0.05.")
    return budget


def cutoffs_allowed(budget: float, turns: int) -> int:
    """Counts one more turn, cut off, because the best of many policies does worse on new turns."""
    return max(0, math.floor(round(budget * (turns + 1), 9)) - 1)


def turns_needed(budget: float) -> int | None:
    """The fewest turns for which no cut-off at all puts the whole interval within the budget."""
    return math.ceil(critical(CONFIDENCE) ** 2 * (1 - budget) / budget) if budget > 1e-9 else None


def fastest(candidates: Sequence[Candidate], most_cutoffs: int) -> Candidate | None:
    """By mean delay, which unlike the median feels every turn that waits for the timeout."""

    def rank(row: SweepRow) -> tuple[float, ...]:
        # A policy that never ends a turn would be spared its delay.
        return row["missed_rate"], row["delay_mean_ms"], row["cutoffs"]

    within = [c for c in candidates if c[1]["cutoffs"] <= most_cutoffs and c[1]["delay_mean_ms"] is not None]
    if not within:
        return None
    best = min(rank(row) for _, row in within)
    tied = [candidate for candidate in within if rank(candidate[1]) == best]
    # A timer needs no model. Among a detector's settings, the middle is farthest from where results change.
    tied = [candidate for candidate in tied if candidate[0].ends_by == "timer"] or tied
    return tied[len(tied) // 2]
