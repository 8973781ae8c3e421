"""Runs one of the checks that every component of a table should pass.

A check returns what it saw, raises Doubt about behaviour that is allowed but suspect, or raises anything
else if the component would break a run or its figures.
"""

import json
import threading
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np

from vbench.worker.audibility import onset
from vbench.worker.calls import chunks_of, closing_stream, probability_of, transcript_of
from vbench.worker.channel import Arrays, Message
from vbench.worker.rig import ComponentError, Rig, describe_error
from vbench.worker.settings import FRAME, RATE, Audio

Check = Callable[[Any, Audio], str]

SENTENCE = "Your timer is set for ten minutes."
QUESTION = "What is the capital of France?"
CANCEL_WITHIN_S = 5.0
# Longer than Whisper's window of 30 s.
LONG_TURN = 35 * RATE


class Doubt(Exception):
    pass


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ComponentError(problem)


def _untouched(call: Callable[[Any, Audio], Any], component: Any, audio: Audio) -> Any:
    given = audio.copy()
    result = call(component, given)
    _require(np.array_equal(given, audio), "it changed its input, which later stages also hear; copy it")
    return result


def _probability(component: Any, audio: Audio) -> float:
    value: float = _untouched(probability_of, component, audio)
    _require(0 <= value <= 1, f"probability() gave {value:g}; it must be from 0 to 1")
    return value


def _reset(component: Any) -> None:
    if hasattr(component, "reset"):
        component.reset()


def _silence(samples: int) -> Audio:
    return np.zeros(samples, np.float32)


def _frame_scores(vad: Any, audio: Audio) -> list[float]:
    _reset(vad)
    return [_probability(vad, frame) for frame in audio[: len(audio) // FRAME * FRAME].reshape(-1, FRAME)]


def vad_hears_speech(vad: Any, speech: Audio) -> str:
    loud, quiet = max(_frame_scores(vad, speech)), max(_frame_scores(vad, _silence(RATE)))
    _require(loud > quiet, f"speech scored {loud:.2f}, no more than silence ({quiet:.2f})")
    return f"speech {loud:.2f}, silence {quiet:.2f}"


def vad_starts_afresh(vad: Any, speech: Audio) -> str:
    _frame_scores(vad, _silence(RATE))
    after_silence = _frame_scores(vad, speech)
    _frame_scores(vad, speech[: max(FRAME, int(np.argmax(np.abs(speech))))])
    same = np.allclose(after_silence, _frame_scores(vad, speech), atol=1e-3)
    _require(same, "one clip changes the scores of the next; clear its state in reset()")
    return ""


def turn_gives_a_probability(turn: Any, speech: Audio) -> str:
    return f"{_probability(turn, speech):.2f}"


def turn_takes_any_length(turn: Any, speech: Audio) -> str:
    for audio in (speech[:FRAME], _silence(RATE), np.resize(speech, LONG_TURN)):
        _probability(turn, audio)
    return ""


def asr_transcribes(asr: Any, speech: Audio) -> str:
    text: str = _untouched(transcript_of, asr, speech)
    if not text.strip():
        raise Doubt("it heard no words in clear speech")
    return text


def asr_takes_any_length(asr: Any, speech: Audio) -> str:
    for audio in (speech[:FRAME], _silence(RATE), np.concatenate([speech, _silence(LONG_TURN), speech])):
        transcript_of(asr, audio)
    return ""


def asr_repeats_itself(asr: Any, speech: Audio) -> str:
    if transcript_of(asr, speech.copy()) != transcript_of(asr, speech.copy()):
        raise Doubt("the same audio gave two transcripts, so its error rate will vary between runs")
    return ""


def brain_replies(brain: Any, speech: Audio) -> str:
    _reset(brain)
    stream = brain.reply(QUESTION)
    _require(not isinstance(stream, str), "reply() returned a str; yield it instead")
    pieces = list(stream)
    _require(all(isinstance(piece, str) for piece in pieces), "reply() must yield str")
    tokens = brain.usage().get("tokens") if hasattr(brain, "usage") else None
    _require(
        tokens is None or (type(tokens) is int and tokens >= 0), "usage()['tokens'] must be a count or None"
    )
    if not (text := "".join(pieces).strip()):
        raise Doubt("the reply was empty")
    return text


def brain_survives_interruption(brain: Any, speech: Audio) -> str:
    """As in the loop: cancel() comes from another thread, and the iterator is then closed."""
    returned = threading.Event()

    def cancel() -> None:
        getattr(brain, "cancel", lambda: None)()
        returned.set()

    with closing(closing_stream(brain.reply(QUESTION))) as pieces:
        next(pieces, None)
        threading.Thread(target=cancel, daemon=True).start()
        _require(returned.wait(CANCEL_WITHIN_S), "cancel() raised or blocked; it must return at once")
    brain_replies(brain, speech)
    return ""


def _spoken(tts: Any, text: str) -> list[Audio]:
    rate = tts.sample_rate
    _require(rate == int(rate) and 8000 <= rate <= 192_000, f"sample_rate is {rate!r}; give it in hertz")
    return list(chunks_of(tts, text))


def tts_speaks(tts: Any, speech: Audio) -> str:
    chunks, rate = _spoken(tts, SENTENCE), int(tts.sample_rate)
    _require(chunks, "stream() yielded no audio")
    audio = np.concatenate(chunks)
    peak, start = float(np.abs(audio).max()), onset(audio, rate)
    _require(peak < 100, f"samples reach {peak:g}; scale them to the range -1 to 1")
    _require(start is not None, "the audio never stays above -40 dBFS, so no turn would be answered")
    if peak > 1.01:
        raise Doubt(f"samples reach {peak:.2f}, and would clip at a speaker")
    return (
        f"{len(audio) / rate:.1f} s in {len(chunks)} chunk(s), sound from {1000 * (start or 0) / rate:.0f} ms"
    )


def tts_takes_any_text(tts: Any, speech: Audio) -> str:
    for text in ("...", "A", "Café: $4.50 😀"):
        try:
            _spoken(tts, text)
        except Exception as error:
            raise ComponentError(f"on {text!r}: {describe_error(error)}") from error
    return ""


def tts_survives_interruption(tts: Any, speech: Audio) -> str:
    with closing(chunks_of(tts, SENTENCE)) as chunks:
        next(chunks, None)
    _require(_spoken(tts, "Yes."), "after a stream was closed early, the next gave no audio")
    return ""


def any_states_facts(component: Any, speech: Audio) -> str:
    facts = component.facts() if hasattr(component, "facts") else {}
    plain = all(value is None or isinstance(value, str | int | float) for value in facts.values())
    _require(plain, "facts() must hold only text, numbers, booleans and None")
    return json.dumps(facts, allow_nan=False) if facts else ""


def any_closes(component: Any, speech: Audio) -> str:
    if hasattr(component, "close"):
        component.close()
    return ""


_BY_TABLE: dict[str, list[Check]] = {
    "vad": [vad_hears_speech, vad_starts_afresh],
    "turn": [turn_gives_a_probability, turn_takes_any_length],
    "asr": [asr_transcribes, asr_takes_any_length, asr_repeats_itself],
    "brain": [brain_replies, brain_survives_interruption],
    "tts": [tts_speaks, tts_takes_any_text, tts_survives_interruption],
}


def checks_for(table: str) -> dict[str, Check]:
    """By name, in the order in which they run."""
    checks = [any_states_facts, *_BY_TABLE.get(table, []), any_closes]
    return {check.__name__.partition("_")[2].replace("_", " "): check for check in checks}


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    check = checks_for(request["table"])[request["check"]]
    # Once closed here, it is not the rig's to close again.
    model = rig.models.pop(request["table"]) if check is any_closes else rig.models[request["table"]]

    def attempt() -> Message:
        try:
            return {"status": "pass", "detail": check(model.component, arrays["speech"])}
        except Doubt as doubt:
            return {"status": "warn", "detail": str(doubt)}

    return model.run(attempt), {}
