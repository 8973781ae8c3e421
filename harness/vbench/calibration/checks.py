"""Measures stacks with known delays and allocations, to find the harness's own error."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from vbench.calibration.fixtures import scripted_stack, tone_clip, write_manifest
from vbench.session.plan import Order
from vbench.session.session import measure
from vbench.summary import Summary, summarize
from vbench.worker.settings import FRAME_S

TIMING_GOAL_MS = 2.0
MEMORY_GOAL = 0.02
EMPTY_GOAL_MIB = 50.0
_DETECTOR = "vbench.components.scripted:FixedDetector"


@dataclass(frozen=True)
class Check:
    name: str
    unit: str
    known: float | None
    measured: float | None
    # For times, the median over turns of the absolute error.
    error: float | None
    worst_error: float | None
    goal: float

    @property
    def passed(self) -> bool:
        judged = self.measured if self.known is None else self.error
        return judged is not None and judged < self.goal


def _run(folder: Path, name: str, turns: int, stacks: dict[str, Any], say: Callable[[str], None]) -> Summary:
    # Speech ends on a frame's edge, so that a timer's delay is exactly its setting.
    rows = [tone_clip(folder, f"{name}{n}", [(3 * FRAME_S, (10 + n) * FRAME_S)]) for n in range(turns)]
    order = Order(
        stacks=[str(scripted_stack(folder, stack, **tables)) for stack, tables in stacks.items()],
        clips=[str(write_manifest(folder, rows, name))],
        rounds=1,
        out=folder / name,
    )
    return summarize(measure(order, say))


def _timing(name: str, known: float, summary: Summary, stack: str, column: str) -> Check:
    times = [row.get(column) for row in summary.trials(stack, "loop")]
    measured = [time for time in times if time is not None]
    if not measured or len(measured) < len(times):
        return Check(name, "ms", known, None, None, None, TIMING_GOAL_MS)
    errors = [abs(time - known) for time in measured]
    return Check(name, "ms", known, median(measured), median(errors), max(errors), TIMING_GOAL_MS)


def _memory(name: str, known: float, with_it: float | None, without: float | None) -> Check:
    measured = None if with_it is None or without is None else with_it - without
    error = None if measured is None else abs(measured - known)
    return Check(name, "MiB", known, measured, error, None, MEMORY_GOAL * known)


def calibrate(turns: int, say: Callable[[str], None]) -> list[Check]:
    delays = {
        "timer": {"turn": {"wait_ms": 320}, "asr": {"delay_ms": 100}, "tts": {"delay_ms": 80}},
        "detector": {
            "turn": {"use": _DETECTOR, "wait_ms": 96, "delay_ms": 45},
            "tts": {"delay_ms": 30, "silence_ms": 200},
        },
    }
    allocations = {
        "empty": {},
        "spike": {"asr": {"spike_mib": 300}},
        "small-child": {"asr": {"child_mib": 1}},
        "large-child": {"asr": {"child_mib": 201}},
    }
    with TemporaryDirectory(prefix="vbench-calibrate-") as folder:
        times = _run(Path(folder), "times", turns, delays, say)
        sizes = _run(Path(folder), "sizes", 1, allocations, say)
    peak = {
        stack: sizes.estimate(stack, sizes.metrics["loop.peak_footprint_mib"]).value for stack in allocations
    }
    return [
        _timing("Turn end, timer", 320, times, "timer", "turn_end_ms"),
        _timing("First audio, timer", 500, times, "timer", "first_audio_ms"),
        _timing("Turn end, detector", 141, times, "detector", "turn_end_ms"),
        _timing("First chunk, detector", 171, times, "detector", "first_chunk_ms"),
        _timing("First audio after silence", 371, times, "detector", "first_audio_ms"),
        _memory("Short spike", 300, peak["spike"], peak["empty"]),
        _memory("Child process", 200, peak["large-child"], peak["small-child"]),
        Check("Empty stack", "MiB", None, peak["empty"], None, None, EMPTY_GOAL_MIB),
    ]
