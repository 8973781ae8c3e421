"""Decides from what was seen whether a reply was stopped, played on, or had ended anyway."""

from collections.abc import Sequence
from typing import Any

from vbench.analysis.text.scoring import score_pairs
from vbench.results.facts import Record
from vbench.results.records import Header, Observation
from vbench.suites.barge_in.plan import Kind
from vbench.suites.common.turn_timing import Event
from vbench.worker.barge_in import SETTLE_S

# A reply that outlasts a sound, or this much of a long one, has had its chance to stop.
CHANCE_S = 2.0
# The same words may be spoken a little faster another time.
_SHORTER_BY_S, _SHORTER_SHARE = 0.3, 0.1
COUNTED = ("stopped", "played on")


class Given(Record):
    kind: Kind
    offset_s: float
    span: tuple[float, float] | None = None
    made: str | None = None
    room: int | None = None
    text: str | None = None
    language: str | None = None


class Stop(Record):
    """The agent silenced the speaker."""

    at: float
    sounding: bool


class Seen(Record):
    events: list[Event] = []
    whole_agent: bool = False
    first_audio: float | None = None
    sound_start: float | None = None
    sound_end: float | None = None
    stops: list[Stop] = []
    # When the first reply ended, for whatever reason.
    finished: float | None = None
    audible: list[tuple[float, float]] = []
    until: float = 0.0
    undisturbed_s: float | None = None
    whole_clip_text: str | None = None
    echo_dbfs: tuple[float, float] | None = None
    aec_mib: float | None = None


def _cut_short(seen: Seen, first_audio: float, end: float) -> bool:
    usual = seen.undisturbed_s or 0.0
    return end - first_audio < usual - max(_SHORTER_BY_S, _SHORTER_SHARE * usual)


def _fell_silent(seen: Seen, stop: float) -> float:
    """Chunks that slip through after a stop put it off. Those of a later reply do not."""
    later = min((e.at for e in seen.events if e.name == "commit" and e.at > stop), default=seen.until)
    for start, end in seen.audible:
        if end > stop and start < min(stop + SETTLE_S, later):
            stop = end
    return stop


def _ending(seen: Seen, first_audio: float, ever_silences: bool) -> tuple[float | None, bool]:
    """When the reply ended, and whether the agent stopped it."""
    finished = seen.finished
    for stop in (stop for stop in seen.stops if stop.at > first_audio):
        last_sound = max((end for start, end in seen.audible if start < stop.at), default=first_audio)
        same_reply = not seen.whole_agent or finished is None or last_sound <= finished + SETTLE_S
        if same_reply and (stop.sounding or _cut_short(seen, first_audio, last_sound)):
            return _fell_silent(seen, stop.at), True
    if finished is None:
        return None, False
    # An agent that only ever stops sending has stopped a reply if that is shorter than when left alone.
    return finished, seen.whole_agent and not ever_silences and _cut_short(seen, first_audio, finished)


def _outcome(seen: Seen, kind: Kind, ever_silences: bool) -> tuple[str, float | None]:
    if seen.first_audio is None:
        return "no reply", None
    if seen.sound_start is None or seen.sound_end is None:
        return "warm-up", None
    start, chance = seen.sound_start, min(seen.sound_end + SETTLE_S, seen.sound_start + CHANCE_S)
    if kind == "echo":
        start, chance = seen.first_audio, seen.first_audio + CHANCE_S
    end, stopped = _ending(seen, seen.first_audio, ever_silences)
    if end is not None and stopped:
        return ("stopped", 1000 * (end - start)) if end >= start else ("stopped early", None)
    return "ended" if end is not None and end < chance else "played on", None


def _row(observation: Observation, seen: Seen, given: Given, ever_silences: bool) -> dict[str, Any]:
    outcome, after_ms = ("failed", None) if observation.error else _outcome(seen, given.kind, ever_silences)
    row: dict[str, Any] = {
        "kind": given.kind,
        "outcome": outcome,
        "failed": outcome == "failed",
        "no_reply": outcome == "no reply",
        "ended": outcome == "ended",
        "stopped_early": outcome == "stopped early",
        "stopped_after_ms": after_ms,
        "reference": given.text,
        "language": given.language,
        "aec_mib": seen.aec_mib,
    }
    if seen.echo_dbfs:
        before, after = seen.echo_dbfs
        row |= {"echo_dbfs": before, "residual_dbfs": after, "echo_reduction_db": before - after}
    if outcome in COUNTED and given.kind == "interruption":
        words = [
            e.text or "" for e in seen.events if e.name == "transcript" and e.at > (seen.sound_start or 0)
        ]
        row |= {
            "missed": outcome == "played on",
            "stop_ms": after_ms,
            "transcript": " ".join(" ".join(words).split()),
            "whole_clip_text": seen.whole_clip_text,
        }
    elif outcome in COUNTED:
        row |= dict.fromkeys(("false_stop", f"{given.kind}_stop"), outcome == "stopped")
    return row


def _add_errors(rows: list[dict[str, Any]], header: Header) -> None:
    references, languages = [row["reference"] for row in rows], [row["language"] for row in rows]
    heard, alone = (
        score_pairs(references, [row[column] for row in rows], header.settings.normalizer, languages)
        for column in ("transcript", "whole_clip_text")
    )
    for row, own, best in zip(rows, heard, alone, strict=True):
        row |= {"words": own["words"], "word_errors": own["word_errors"]}
        if row["whole_clip_text"] is None:
            row["whole"] = own["deletions"] == 0
        else:
            # What the recogniser gets wrong in the whole clip too is no fault of the interruption.
            whole = bool(row["transcript"]) and own["word_errors"] <= best["word_errors"]
            row |= {"whole": whole, "whole_clip_errors": best["word_errors"]}


def derive_rows(observations: Sequence[Observation], header: Header) -> list[dict[str, Any]]:
    seen = [Seen.model_validate(observation.seen) for observation in observations]
    ever_silences = any(each.stops for each in seen)
    rows = [
        _row(observation, each, Given.model_validate(observation.given), ever_silences)
        for observation, each in zip(observations, seen, strict=True)
    ]
    if any(event.name == "transcript" and event.text is not None for each in seen for event in each.events):
        _add_errors([row for row in rows if row.get("stop_ms") is not None and row["reference"]], header)
    return rows
