"""One replayed turn on a time axis, for the `timeline` macro."""

from dataclasses import dataclass

from vbench.suites.common.turn_timing import STAGES, Event, Replayed

STAGE_HUES = dict(zip(STAGES, ("slate", "purple", "teal", "gold", "pink", "brown", "grey"), strict=True))
# The stage whose work each event ends.
_ENDS = {"commit": "detector_ms", "transcript": "asr_ms", "sentence": "brain_ms", "first_chunk": "tts_ms"}
_REPLY_SHOWN_S = 1.0
_MOST_EVENTS = 40


@dataclass(frozen=True)
class Span:
    label: str
    hue: str
    start: float
    end: float

    @property
    def order(self) -> int:
        """Its place in a legend."""
        labels = list(STAGES.values())
        return labels.index(self.label) if self.label in labels else len(labels)


@dataclass(frozen=True)
class Timeline:
    """Times are seconds from the clip's first sample."""

    length: float
    speech_end: float
    work: list[Span]
    commits: list[float]
    reply: Span | None
    events: list[Event]
    events_left_out: int

    def percent(self, seconds: float) -> float:
        return round(100 * min(max(seconds / self.length, 0), 1), 2)

    @property
    def ticks(self) -> range:
        """Whole seconds from the end of speech."""
        step = max(1, round(self.length / 6))
        return range(-int(self.speech_end // step) * step, int(self.length - self.speech_end) + 1, step)


def timeline(turn: Replayed, speech_end: float) -> Timeline:
    events = sorted(turn.events, key=lambda event: event.at)
    shown = events[:_MOST_EVENTS]
    commits = [event for event in shown if event.name == "commit"]
    waits = [
        Span(STAGES["wait_ms"], STAGE_HUES["wait_ms"], speech_end, event.at)
        for event in commits[:1]
        if event.at > speech_end
    ]
    work = [
        Span(STAGES[stage], STAGE_HUES[stage], event.since, event.at)
        for event in shown
        if (stage := _ENDS.get(event.name)) and event.since is not None
    ]
    reply = None
    if turn.first_audio is not None:
        end = max(turn.first_audio, (turn.first_chunk or 0) + turn.reply_s)
        reply = Span("Replies, first sound to last", "good", turn.first_audio, end)
    last = max(speech_end, turn.first_audio or 0, *(event.at for event in shown if event.name == "commit"))
    moments = [event.at for event in commits]
    return Timeline(
        last + _REPLY_SHOWN_S, speech_end, waits + work, moments, reply, shown, len(events) - len(shown)
    )
