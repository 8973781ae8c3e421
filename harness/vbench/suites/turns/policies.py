"""The ways to end a turn that a sweep tries."""

from itertools import product
from typing import Literal, Self

from pydantic import ConfigDict, Field

from vbench.results.facts import Record
from vbench.worker.settings import LoopSettings

# The VAD listens to this much silence after each clip, so no policy that is tried waits longer.
LONGEST_WAIT_MS = 5000
_WAITS_MS = (100, 150, 200, 250, 300, 400, 500, 600, 800, 1000, 1250, 1500)
_THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)
_TIMEOUTS_MS = (400, 500, 750, 1000, 1250, 1500, 2000, 2500, 3000, 4000, LONGEST_WAIT_MS)


class Policy(Record):
    """The keys of a stack's [turn] table. A timer has `wait_ms` alone."""

    model_config = ConfigDict(frozen=True)

    ends_by: Literal["timer", "detector"]
    wait_ms: float = Field(ge=0)
    threshold: float = LoopSettings.turn_threshold
    max_wait_ms: float = Field(default=LoopSettings.max_wait_ms, ge=0)

    @classmethod
    def of(cls, settings: LoopSettings) -> Self:
        return cls(
            ends_by="detector" if settings.ends_by == "detector" else "timer",
            wait_ms=settings.wait_ms,
            threshold=settings.turn_threshold,
            max_wait_ms=settings.max_wait_ms,
        )

    def settings(self) -> LoopSettings:
        return LoopSettings(
            ends_by=self.ends_by,
            wait_ms=self.wait_ms,
            turn_threshold=self.threshold,
            max_wait_ms=self.max_wait_ms,
        )

    def turn_keys(self) -> dict[str, float]:
        """Those that have an effect."""
        keys = ["wait_ms"] if self.ends_by == "timer" else ["wait_ms", "threshold", "max_wait_ms"]
        return {key: getattr(self, key) for key in keys}

    def __str__(self) -> str:
        if self.ends_by == "timer":
            return f"a {self.wait_ms:g} ms timer"
        return (
            f"the detector after {self.wait_ms:g} ms, with threshold {self.threshold:g} "
            f"and a {self.max_wait_ms:g} ms timeout"
        )


def policy_grid(own: Policy) -> list[Policy]:
    """Plain timers, the detector's settings if the stack has one, and the stack's own policy."""
    policies = [Policy(ends_by="timer", wait_ms=wait) for wait in range(100, LONGEST_WAIT_MS + 1, 50)]
    if own.ends_by == "detector":
        policies += [
            Policy(ends_by="detector", wait_ms=wait, threshold=threshold, max_wait_ms=timeout)
            for wait, timeout, threshold in product(_WAITS_MS, _TIMEOUTS_MS, _THRESHOLDS)
            if wait < timeout
        ]
    return list(dict.fromkeys([*policies, own]))
