"""What a gate found."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from vbench.analysis.metrics import Difference

# "refused": the two runs cannot be compared on this metric. "noted": said, but never held against anyone.
Status = Literal["failed", "inconclusive", "refused", "noted", "passed"]


@dataclass(frozen=True)
class Check:
    stack: str
    kind: Literal["health", "budget", "regression"]
    # A metric's name, or "status", "no_torch" or "permissive_licences".
    subject: str
    status: Status
    message: str
    value: float | None = None
    limit: float | None = None
    baseline: str | None = None
    change: Difference | None = None
    # How many more turns, or rounds for a figure of whole processes, would settle an inconclusive check.
    more_turns: int | None = None
    more_rounds: int | None = None
    # What the metric's suite says went wrong.
    findings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outcome:
    checks: list[Check]
    strict: bool = False
    notices: list[str] = field(default_factory=list)

    def fails(self, check: Check) -> bool:
        return check.status == "failed" or (self.strict and check.status in ("inconclusive", "refused"))

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if self.fails(check)]

    @property
    def passed(self) -> bool:
        return not self.failures

    def to_json(self) -> dict[str, Any]:
        checks = [asdict(check) for check in self.checks]
        return {"passed": self.passed, "strict": self.strict, "checks": checks, "notices": self.notices}
