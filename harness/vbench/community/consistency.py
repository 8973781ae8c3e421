"""Finds what no run of vbench could have written."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from vbench.analysis.metrics import Row
from vbench.community.protocol import StandardTest
from vbench.results.records import Observation, Usage
from vbench.results.submission import MOST_STACKS, Submission

LONGEST_NAME = 100
LONGEST_TEXT = 5000
# No honest time in seconds, or size in MiB, comes near it.
LARGEST_NUMBER = 1e7
_SLACK_S = 0.005


def _usage_is_impossible(usage: Usage) -> bool:
    if not all(0 <= value < LARGEST_NUMBER for value in vars(usage).values() if value is not None):
        return True
    return not usage.footprint_mib <= usage.peak_mib <= usage.total_peak_mib


def _header_problems(submission: Submission) -> Iterator[str]:
    header = submission.header
    if list(header.suites) != ["loop"]:
        yield "it must hold the loop suite alone"
    if not 0 < len(header.stacks) <= MOST_STACKS:
        yield f"it must hold 1 to {MOST_STACKS} stacks"
    machine = header.machine
    names = [*header.stacks, *submission.skipped, machine.chip, machine.os, header.created, header.vbench]
    names += [text for suite in header.suites.values() for text in (suite.clips, suite.digest)]
    if not all(0 < len(name) <= LONGEST_NAME for name in names):
        yield f"a name is empty, or longer than {LONGEST_NAME} characters"
    if not (0 < machine.memory_gib < LARGEST_NUMBER and 0 < machine.cores < LARGEST_NUMBER):
        yield "the machine's memory or cores are impossible"


def _turn_problems(o: Observation, labels: Mapping[str, Any] | None) -> Iterator[str]:
    if o.usage is None and not o.error:
        yield "has no memory reading"
    if o.usage and (_usage_is_impossible(o.usage) or not o.usage.peak_mib):
        yield "has impossible memory or time"
    if labels and any(o.given.get(key) != labels.get(key) for key in ("text", "speech_end")):
        yield "has another text or speech end than its clip"
    events = o.seen.get("events")
    texts = [o.given.get("text"), o.seen.get("whole_clip_text")]
    texts += [
        event.get("text") for event in (events if isinstance(events, list) else ()) if isinstance(event, dict)
    ]
    if sum(len(text) for text in texts if isinstance(text, str)) > LONGEST_TEXT:
        yield f"holds over {LONGEST_TEXT:,} characters of text"


def stored_problems(submission: Submission, test: StandardTest) -> Iterator[str]:
    """Take the first: later checks rely on earlier ones."""
    yield from _header_problems(submission)
    suite = submission.header.suites["loop"]
    owners = {process.id: (process.stack, process.suite, process.round) for process in submission.processes}
    for process in submission.processes:
        if process.stack not in submission.header.stacks or not 0 <= process.round < suite.rounds:
            yield f"process {process.id} belongs to no stack or round"
        if any(usage and _usage_is_impossible(usage) for usage in (process.load, process.running)):
            yield f"process {process.id} has impossible memory or time"
    standard = suite.digest == test.digest
    labels = dict(test.labels) if standard else {}
    for o in submission.observations:
        if o.suite != "loop" or owners.get(o.process) != (o.stack, "loop", o.round):
            yield f"turn {o.trial[:LONGEST_NAME]} belongs to no process"
        if standard and o.trial not in labels:
            yield f"turn {o.trial[:LONGEST_NAME]} is not one of the standard clips"
        for problem in _turn_problems(o, labels.setdefault(o.trial, o.given)):
            yield f"turn {o.trial[:LONGEST_NAME]} of {o.stack} {problem}"
    played = Counter((o.stack, o.trial) for o in submission.observations if not o.cold)
    if max(played.values(), default=0) != 1:
        yield "it has no turns, or has one twice"
    if max(Counter(stack for stack, _ in played).values()) > suite.trials:
        yield "it has more turns than it planned"


def derived_problems(stack: str, rows: Sequence[Row], realtime: bool) -> Iterator[str]:
    for row in rows:
        if row["answered"]:
            audio, chunk, end = (row.get(key) for key in ("first_audio_ms", "first_chunk_ms", "turn_end_ms"))
            turn = f"turn {row['trial'][:LONGEST_NAME]} of {stack}"
            if audio is None or audio > LARGEST_NUMBER or max(chunk or 0, end or 0) > audio + 1000 * _SLACK_S:
                yield f"{turn} is audible before it was committed or synthesized"
            elif realtime and row["wall_s"] + _SLACK_S < row["speech_end"] + (chunk or 0) / 1000:
                yield f"{turn} took less time than --realtime allows"
