"""What a soak stores of each turn, and the figures that follow."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from vbench.analysis.metrics import Mean, Metric, Percentile, Row, Slope, Total
from vbench.analysis.statistics import estimate
from vbench.results.facts import Record
from vbench.results.records import Observation
from vbench.suites.common.costs import cost_metrics, rate_metric, time_metric
from vbench.suites.soak.plan import Options


class Seen(Record):
    outcome: str = "failed"
    first_audio: float | None = None
    threads: int | None = None
    open_files: int | None = None
    planted: bool = False
    # Where each secret that turned up after this turn was found.
    leaks: list[str] = []
    connections: list[str] = []
    # From the fault before this turn until the stack had loaded again.
    recovery_s: float | None = None


def _slope(name: str, label: str, y: str, x: str, unit: str, margin: float, **fields: Any) -> Metric:
    kind = "time" if unit.startswith("ms") else "memory"
    return Metric(f"soak.{name}", label, Slope(y, x), unit, kind, margin=margin, **fields)  # type: ignore[arg-type]


def _count(name: str, label: str, column: str, **fields: Any) -> Metric:
    return Metric(f"soak.{name}", label, Total(column), "", "accuracy", **fields)


# Growth per turn that is both certain and above the margin is flagged.
PER_TURN = (
    _slope(
        "footprint_mib_per_turn",
        "Footprint growth a turn",
        "footprint_mib",
        "settled",
        "MiB",
        0.05,
        headline=True,
    ),
    _slope(
        "server_mib_per_turn", "Server growth a turn", "server_mib", "settled", "MiB", 0.05, headline=True
    ),
    _slope("threads_per_turn", "Thread growth a turn", "threads", "settled", "", 0.01),
    _slope("open_files_per_turn", "Open file growth a turn", "open_files", "settled", "", 0.01),
)
METRICS = (
    _slope(
        "footprint_mib_per_hour", "Footprint growth", "footprint_mib", "hours", "MiB/h", 30, headline=True
    ),
    _slope("server_mib_per_hour", "Server growth", "server_mib", "hours", "MiB/h", 30),
    *PER_TURN,
    time_metric(
        "soak.first_audio_ms.p50", "First audio, p50", Percentile("first_audio_ms", 50), headline=True
    ),
    _slope("first_audio_ms_per_hour", "Latency drift", "excess_ms", "hours", "ms/h", 20, headline=True),
    Metric(
        "soak.recovery_s",
        "Time to recover",
        Mean("recovery_s"),
        "s",
        "time",
        "lower",
        0.1,
        0.1,
        headline=True,
    ),
    _count("faults", "Faults caused", "fault_count", better=None),
    _count("turns_lost", "Turns lost to faults", "lost", better=None, headline=True),
    rate_metric("soak.missed_rate", "Missed", "missed"),
    rate_metric("soak.failed_rate", "Failed", "failed", headline=True),
    _count("secrets_planted", "Secrets planted", "planted", better=None),
    _count("leaked_secrets", "Secrets leaked", "leak_count", better=None, headline=True, ceiling=0),
    _count("outside_connections", "Addresses beyond loopback", "new_connections", better=None, headline=True),
    *cost_metrics("soak"),
)


def _row(observation: Observation, seen: Seen) -> dict[str, Any]:
    given = observation.given
    row: dict[str, Any] = seen.model_dump(exclude={"first_audio"}) | {
        "turn": given.get("turn"),
        "fault": given.get("fault"),
        "fault_count": int("fault" in given),
        "missed": seen.outcome == "missed",
        "failed": observation.error is not None,
    }
    # A planted phrase lengthens the reply, and so the wait for it.
    if seen.outcome == "answered" and seen.first_audio is not None and not seen.planted:
        row["first_audio_ms"] = 1000 * (seen.first_audio - given["speech_end"])
    return row


def _add_excess(observations: Sequence[Observation], rows: Sequence[dict[str, Any]]) -> None:
    """Latency beyond the clip's own mean, so that the order of short and long clips is not read as drift."""
    by_clip: dict[str | None, list[dict[str, Any]]] = {}
    for observation, row in zip(observations, rows, strict=True):
        if "first_audio_ms" in row and "hours" in row:
            by_clip.setdefault(observation.clip, []).append(row)
    for own in (own for own in by_clip.values() if len(own) > 1):
        mean = sum(row["first_audio_ms"] for row in own) / len(own)
        for row in own:
            row["excess_ms"] = row["first_audio_ms"] - mean


def rows(observations: Sequence[Observation], options: Options) -> list[dict[str, Any]]:
    seen = [Seen.model_validate(observation.seen) for observation in observations]
    found = [_row(*pair) for pair in zip(observations, seen, strict=True)]
    # Buffers grow until the longest clip has been heard, so each process's first pass is its warm-up.
    first_pass = len({observation.clip for observation in observations})
    played: Counter[int] = Counter()
    known: set[str] = set()
    searched = any(turn.planted for turn in seen)
    for observation, turn, row in zip(observations, seen, found, strict=True):
        played[observation.process] += 1
        if observation.usage and played[observation.process] > first_pass:
            row |= {"settled": played[observation.process], "hours": observation.usage.at_s / 3600}
        row["lost"] = int(turn.outcome == "lost") if options.kills or options.freezes else None
        row["leak_count"] = len(turn.leaks) if searched else None
        row["new_connections"] = len(set(turn.connections) - known)
        known.update(turn.connections)
    _add_excess(observations, found)
    return found


def growth(own: Sequence[Row]) -> Iterator[str]:
    for metric in PER_TURN:
        slope = estimate(metric, own)
        if slope.low is not None and slope.low > metric.margin:
            what = metric.label.removesuffix(" growth a turn").lower()
            yield f"grows: {what} {slope.value:+.2f}{metric.unit and ' '}{metric.unit} a turn"
