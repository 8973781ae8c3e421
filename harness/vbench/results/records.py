"""The stored form of a run: observations only. Every figure is derived from these."""

from typing import Any, Literal

from vbench.results.facts import Disturbances, Machine, Record, StackFacts

# Raise FORMAT when stored fields change, and METHOD when the same stack would get another figure.
FORMAT = 1
METHOD = 1


class Settings(Record):
    normalizer: Literal["spoken", "whisper", "none"] = "spoken"
    seed: int = 0
    realtime: bool = False
    conditions: list[str] = ["clean"]
    shard: tuple[int, int] | None = None
    # Columns for which headline metrics are repeated.
    by: list[str] = []


class SuiteRecord(Record):
    clips: str
    # Of the whole test, conditions and options included; shards of one test share it.
    digest: str
    public: bool
    # How many trials each stack is to play, in this shard.
    trials: int
    rounds: int
    options: dict[str, Any] = {}


class StackRecord(Record):
    description: str = ""
    definition: dict[str, Any]
    facts: StackFacts = StackFacts()


class Header(Record):
    format: int = FORMAT
    method: int = METHOD
    vbench: str
    created: str
    machine: Machine
    # Where parts of a merged run came from. Time and memory are then left unmeasured.
    other_machines: list[Machine] = []
    settings: Settings
    suites: dict[str, SuiteRecord]
    # The first is the baseline.
    stacks: dict[str, StackRecord]

    def stack_versions(self) -> list[object]:
        return [(name, s.definition, s.facts.packages, s.facts.models) for name, s in self.stacks.items()]

    def other_test(self, other: "Header", suite: str) -> str | None:
        """How the other run's test of this suite differs, if it does. Shards of one test do not."""
        if suite not in self.suites or suite not in other.suites:
            return f"only one of them ran the {suite} suite"
        if self.method != other.method:
            return f"they were measured by method versions {self.method} and {other.method}"
        if (self.suites[suite].digest, self.settings.seed) != (
            other.suites[suite].digest,
            other.settings.seed,
        ):
            return "they differ in clips, conditions, options or seed"
        if self.settings.normalizer != other.settings.normalizer:
            return f"they use the normalisers {self.settings.normalizer} and {other.settings.normalizer}"
        return None


class Usage(Record):
    """What one stretch of work cost, as read from outside the worker."""

    # When it ended, in seconds since its process started.
    at_s: float
    wall_s: float
    cpu_s: float
    energy_j: float | None = None
    footprint_mib: float
    peak_mib: float
    resident_mib: float
    neural_mib: float | None = None
    cuda_mib: float | None = None
    server_cpu_s: float | None = None
    server_mib: float | None = None
    server_peak_mib: float | None = None
    total_peak_mib: float


class Observation(Record):
    """One trial, played to one stack. If it is stored again with more, the later line holds."""

    stack: str
    suite: str
    trial: str
    clip: str | None = None
    speaker: str | None = None
    groups: dict[str, str] = {}
    process: int
    round: int
    # A warm-up, kept out of every other figure.
    cold: bool = False
    # What was known beforehand, such as the reference text, and what the suite saw.
    given: dict[str, Any] = {}
    seen: dict[str, Any] = {}
    usage: Usage | None = None
    error: str | None = None
    # By role ("heard", "reply"): a file name in the run's audio folder.
    audio: dict[str, str] = {}


class Process(Record):
    """One fresh worker. It is stored once loaded and again once ended; the later line holds."""

    id: int
    stack: str
    suite: str
    round: int
    load_s: float | None = None
    load: Usage | None = None
    # The whole life after loading, the gaps between trials included.
    running: Usage | None = None
    torch_imported: bool | None = None
    # By table: device, threads and whatever else a component says of itself.
    components: dict[str, dict[str, Any]] = {}
    # Seconds since the start, peak footprint in MiB, and the server's.
    memory: list[tuple[float, float, float | None]] = []
    disturbances: Disturbances = Disturbances()
    error: str | None = None
    # The end of the worker's output, kept when something failed.
    log: str = ""
