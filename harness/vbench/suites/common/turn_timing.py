"""Turns one replayed turn's events into its outcome, latencies and stage times."""

from collections.abc import Sequence
from typing import Any

from vbench.results.facts import Record

# In the order in which they happen. They add up to first audio.
STAGES = {
    "wait_ms": "Waiting for silence",
    "detector_ms": "Turn detector",
    "asr_ms": "Recognition",
    "brain_ms": "First sentence",
    "tts_ms": "Synthesis",
    "lead_ms": "Leading silence",
    "other_ms": "Remainder",
}


class Event(Record):
    """Times are seconds from the clip's first sample. `since` is when the work that ended here began."""

    name: str
    at: float
    since: float | None = None
    # How much of the clip the stack had been given by then; it trails `at` under a backlog.
    heard: float | None = None
    reply: int | None = None
    text: str | None = None
    value: float | None = None


class Replayed(Record):
    events: list[Event] = []
    first_chunk: float | None = None
    first_audio: float | None = None
    reply_s: float = 0.0
    # A whole agent need not send events, so their absence says nothing about it.
    whole_agent: bool = False
    whole_clip_text: str | None = None

    def named(self, name: str) -> list[Event]:
        return [event for event in self.events if event.name == name]

    def joined_text(self, name: str) -> str | None:
        texts = [event.text.strip() for event in self.named(name) if event.text is not None]
        return " ".join(filter(None, texts)) if texts else None


def outcome_of(turn: Replayed, speech_end: float) -> str:
    # `heard` catches a stack so far behind that it acts on a pause after the speaker has finished.
    moments = [min(event.at, event.heard or event.at) for event in turn.named("commit")]
    if turn.first_audio is not None:
        moments.append(turn.first_audio)
    if moments and min(moments) < speech_end:
        return "cut off"
    return "missed" if turn.first_audio is None else "answered"


def _stages(turn: Replayed, speech_end: float, first_chunk: float, first_audio: float) -> dict[str, float]:
    chunks = [event for event in turn.named("first_chunk") if event.at <= first_audio]
    if not chunks:
        return {}
    # Reversed, so that the first event of each name is the one kept.
    own = {event.name: event for event in reversed(turn.events) if event.reply == chunks[-1].reply}
    if not {"commit", "transcript", "sentence"} <= own.keys():
        return {}
    # An agent that commits only once its transcript is in says when it "decided".
    commit = own.get("decided", own["commit"])

    def spent(event: Event) -> float:
        # Work done ahead of the commit, by speculation, cost the listener nothing.
        return max(0.0, event.at - max(event.since or commit.at, commit.at))

    detector = 0.0 if commit.since is None else commit.at - max(commit.since, speech_end)
    seconds = {
        "wait_ms": commit.at - speech_end - detector,
        "detector_ms": detector,
        "asr_ms": spent(own["transcript"]),
        "brain_ms": spent(own["sentence"]),
        "tts_ms": spent(own["first_chunk"]),
        "lead_ms": first_audio - max(first_chunk, own["first_chunk"].at),
    }
    seconds["other_ms"] = first_audio - speech_end - sum(seconds.values())
    return {stage: 1000 * value for stage, value in seconds.items()}


def _brain_speed(tokens: Sequence[Event], ends: Sequence[Event]) -> dict[str, float]:
    if not tokens or tokens[0].since is None:
        return {}
    columns = {"first_token_ms": 1000 * (tokens[0].at - tokens[0].since)}
    for end in ends:
        if end.reply == tokens[0].reply and end.value is not None and end.value > 1 and end.at > tokens[0].at:
            # The first token's time is prompt processing, so the rate covers the rest.
            columns |= {"later_tokens": end.value - 1, "later_tokens_s": end.at - tokens[0].at}
    return columns


def latency_columns(turn: Replayed, speech_end: float) -> dict[str, Any]:
    """For an answered turn."""
    if turn.first_audio is None or turn.first_chunk is None:
        return {}
    commits = turn.named("commit")
    return {
        "turn_end_ms": 1000 * (commits[0].at - speech_end) if commits else None,
        "first_audio_ms": 1000 * (turn.first_audio - speech_end),
        # An agent that streams silence all along has no first chunk to speak of.
        "first_chunk_ms": 1000 * (turn.first_chunk - speech_end) if turn.first_chunk >= speech_end else None,
        **_stages(turn, speech_end, turn.first_chunk, turn.first_audio),
        **_brain_speed(turn.named("first_token"), turn.named("brain_done")),
    }
