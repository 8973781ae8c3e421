"""What a suite is: what to play, what to record, and which metrics follow."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from vbench.analysis.metrics import Metric, Row
from vbench.clips.clip import Clip
from vbench.errors import UserError
from vbench.results.facts import Record
from vbench.results.records import Header, Observation, Settings, Usage
from vbench.worker.settings import Audio

if TYPE_CHECKING:
    from vbench.clips.conditions import Condition
    from vbench.runner.worker import Worker
    from vbench.stacks.stack import ReadyStack, Stack

PIPELINE = ("aec", "vad", "turn", "asr", "brain", "tts")


@dataclass(frozen=True)
class Request:
    """What the user asked of a suite. `options` is an instance of the suite's own `Options`."""

    clips: Sequence[str]
    limit: int | None
    conditions: Sequence["Condition"]
    settings: Settings
    options: Any


@dataclass(frozen=True, slots=True)
class Trial:
    id: str
    clip: Clip | None = None
    condition: "Condition | None" = None
    groups: Mapping[str, str] = field(default_factory=dict)
    # Stored with the observation even if the trial fails, so that a failure still counts against the stack.
    given: Mapping[str, Any] = field(default_factory=dict)

    @property
    def speaker(self) -> str | None:
        return self.clip.speaker if self.clip else None


@dataclass(frozen=True)
class Plan:
    trials: Sequence[Trial]
    clips: str
    digest: str
    public: bool
    # What the user should know about the input.
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Measured:
    seen: dict[str, Any]
    usage: Usage | None
    # By role: samples and their rate.
    audio: Mapping[str, tuple[Audio, int]] = field(default_factory=dict)
    # The suite itself broke the worker, and wants a fresh one.
    restart: bool = False


def digest_of(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


class Suite(ABC):
    """A module in this package that defines `SUITE` is a suite, named after the module.

    Each stack is measured by an instance of its own, which may keep state from trial to trial.
    """

    name: ClassVar[str]
    description: ClassVar[str]
    # The components that the worker loads.
    tables: ClassVar[tuple[str, ...]] = PIPELINE
    metrics: ClassVar[tuple[Metric, ...]]
    # Headline metrics are repeated for each value of these columns, where a run has several.
    breakdowns: ClassVar[tuple[str, ...]] = ("source", "condition")
    # False for a suite that plays texts, and so ignores --clips and --condition.
    plays_clips: ClassVar[bool] = True
    rounds: ClassVar[int] = 3
    # How many of its last trials a process revisits before it ends; None for all.
    revisited: ClassVar[int | None] = 0
    # Set by `--option KEY=VALUE`.
    Options: ClassVar[type[Record]] = Record
    # What the suite's own helper has used beside the current worker, which is no other program's load.
    helper_cpu_s = 0.0

    def check(self, stack: "Stack", request: Request) -> None:
        """Raises UserError if this suite cannot measure the stack."""
        if "agent" in stack.components and self.tables != PIPELINE:
            raise UserError(f"{stack.name} is a whole agent, and the {self.name} suite measures components.")

    @abstractmethod
    def plan(self, request: Request) -> Plan:
        """Checks the input and lists the trials, the same for every stack. No model is loaded yet."""

    @abstractmethod
    def measure(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        """Plays one trial."""

    @abstractmethod
    def derive(self, observations: Sequence[Observation], header: Header) -> list[dict[str, Any]]:
        """The metrics' columns: one row for each observation of one stack, failed ones included."""

    def around_process(self, ready: "ReadyStack", request: Request) -> AbstractContextManager["ReadyStack"]:
        """Entered before each worker starts, to run a helper beside it or to change what it loads."""
        return nullcontext(ready)

    def warm_up(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        """Plays one trial to a worker that has just loaded."""
        return self.measure(worker, trial, request)

    def warmed(self, measured: Measured) -> bool:
        """Whether this warm-up trial made every model do its first, slow call."""
        return True

    def parts(self, observation: Observation) -> list[dict[str, Any]]:
        """Rows for the things inside one trial, such as its pauses. Each has a `trial` of its own."""
        return []

    def revisit(self, worker: "Worker", trial: Trial, seen: Row, request: Request) -> dict[str, Any]:
        """More to store in `seen`, from work that must count in no time or memory figure."""
        return {}

    def against_baseline(self, row: Row, baseline: Row, header: Header) -> dict[str, Any]:
        """More columns for a trial, from how it differs from the same trial of the first stack."""
        return {}

    def findings(self, rows: Mapping[str, Sequence[Row]], header: Header) -> list[str]:
        """Sentences that name what went wrong, given each stack's rows."""
        return []
