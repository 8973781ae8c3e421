"""What tuning found, in words and as JSON."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vbench.analysis.metrics import Estimate
from vbench.report.format import count, interval, quantity
from vbench.results.run import Run
from vbench.suites.turns.policies import Policy
from vbench.suites.turns.sweep import SweepRow
from vbench.summary import Summary
from vbench.tuning.choice import turns_needed
from vbench.tuning.split import Split

CURRENT, TUNED, BEST_TIMER = "current", "tuned", "best timer"


@dataclass(frozen=True)
class Tuning:
    run: Run
    stack: str
    budget: float
    split: Split
    # None if no policy meets the budget.
    policy: Policy | None
    # On the tuning turns: the policy's figures, or else those of the one with the fewest cut-offs.
    on_tuning_turns: SweepRow
    # The held-out turns under the CURRENT policy and, where they exist, the TUNED one and the BEST_TIMER.
    held_out: Summary
    file: Path | None = None

    @property
    def _cutoff(self) -> Estimate:
        return self.held_out.figures[TUNED]["turns.cutoff_rate"]

    @property
    def _held_out_clips(self) -> list[str]:
        return sorted({o.clip or o.trial for o in self.split.held_out})

    @property
    def too_few_turns(self) -> bool:
        needed = turns_needed(self.budget)
        return needed is None or len(self._held_out_clips) < needed

    @property
    def status(self) -> str:
        if self.policy is None:
            return "no policy"
        if (self._cutoff.value or 0) > self.budget:
            return "exceeded"
        high = self._cutoff.high
        return "confirmed" if high is not None and high <= self.budget else "unconfirmed"

    def _no_policy(self) -> str:
        row, budget = self.on_tuning_turns, quantity(self.budget, "%")
        if row["delay_mean_ms"] is None and not row["cutoffs"]:
            return (
                "No policy ends a finished turn, so there is no delay to tune. "
                "Check that the clips have finished turns, and that the VAD hears them."
            )
        return (
            f"No policy meets a budget of {budget}: the safest cuts off {row['cutoffs']:,} of "
            f"{count(row['turns'], 'tuning turn')}. Listen to the cut-offs in the report and check their "
            "speech_end, or raise --max-cutoff."
        )

    def _checked(self) -> str:
        others = "from other speakers" if self.split.by == "speaker" else "that it was not tuned on"
        spread = f" (95% interval {ends}%)" if (ends := interval(self._cutoff, "%")) else ""
        judgement = {
            "confirmed": "That is within the budget.",
            "unconfirmed": "That does not show the budget to hold.",
            "exceeded": "That is over the budget: lower --max-cutoff, or tune on more turns.",
        }[self.status]
        return (
            f"On {count(self._cutoff.n, 'turn')} {others}, it cuts off "
            f"{quantity(self._cutoff.value, '%')}{spread}. {judgement}"
        )

    def _too_few(self) -> str:
        if (needed := turns_needed(self.budget)) is None:
            return "No number of turns can show that nobody is ever cut off."
        return (
            f"There are too few turns to support a budget of {quantity(self.budget, '%')}: that takes at "
            f"least {needed:,} held-out clips, so {2 * needed:,} in all, and {len(self._held_out_clips):,} "
            "were held out."
        )

    def sentences(self) -> list[str]:
        found = [self._no_policy()]
        if self.policy:
            budget, turns = quantity(self.budget, "%"), count(len(self.split.tuning), "turn")
            found = [
                f"On {turns}, {self.stack}'s fastest policy within {budget} of cut-offs is {self.policy}.",
                self._checked(),
            ]
        return found + ([self._too_few()] if self.too_few_turns else [])

    def to_json(self) -> dict[str, Any]:
        return {
            "stack": self.stack,
            "max_cutoff": self.budget,
            "status": self.status,
            "too_few_turns": self.too_few_turns,
            "policy": self.policy and {"ends_by": self.policy.ends_by, **self.policy.turn_keys()},
            "file": self.file and str(self.file),
            "run": self.run.folder and str(self.run.folder),
            "tuning": {key: value for key, value in self.on_tuning_turns.items() if key != "frontier"},
            "held_out": {"by": self.split.by, "clips": self._held_out_clips, **self.held_out.to_json()},
            "notes": self.sentences(),
        }
