"""Speaks a text as the loop would, sentence by sentence: given whole, or fed at a brain's pace."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from vbench.worker.calls import chunks_of
from vbench.worker.channel import Arrays, Message
from vbench.worker.replay import sleep_until
from vbench.worker.rig import Rig
from vbench.worker.sentences import sentences
from vbench.worker.speaker import VirtualSpeaker

# About what English takes in common tokenisers.
CHARACTERS_A_TOKEN = 4
# A shorter hole is within the slack of a sound card's buffer.
SHORTEST_GAP_S = 0.02


def _paced(text: str, tokens_per_s: float, origin: float) -> Iterator[str]:
    for number, start in enumerate(range(0, len(text), CHARACTERS_A_TOKEN)):
        sleep_until(origin + number / tokens_per_s)
        yield text[start : start + CHARACTERS_A_TOKEN]


class _Speech:
    def __init__(self, rig: Rig) -> None:
        self._tts = rig.models["tts"]
        self._tts.optional("reset")
        self.speaker = VirtualSpeaker()
        self.gaps: list[Message] = []
        self.compute_s = self.audio_s = 0.0
        self.origin = time.perf_counter()

    def now(self) -> float:
        return time.perf_counter() - self.origin

    def say(self, sentence: str, written_at: float) -> None:
        self._tts.run(partial(self._synthesise, sentence, written_at))

    def _synthesise(self, sentence: str, written_at: float) -> None:
        started, rate = self.now(), int(self._tts.component.sample_rate)
        for chunk in chunks_of(self._tts.component, sentence):
            now, dry_since = self.now(), self.speaker.ends_at
            if self.speaker.chunks and now - dry_since >= SHORTEST_GAP_S:
                # Until the sentence was written, no synthesiser could have filled the silence.
                self.gaps.append({"seconds": now - dry_since, "brain_s": max(0.0, written_at - dry_since)})
            self.speaker.play(chunk, rate, now)
            self.audio_s += len(chunk) / rate
        self.compute_s += self.now() - started


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    text, pace = request["text"], request["tokens_per_s"]
    speech = _Speech(rig)
    if pace:
        with ThreadPoolExecutor(1) as queue:
            written = sentences(_paced(text, pace, speech.origin))
            for spoken in [queue.submit(speech.say, sentence, speech.now()) for sentence in written]:
                spoken.result()
    else:
        for sentence in sentences([text]):
            speech.say(sentence, 0.0)
    speaker = speech.speaker
    result = {
        "first_chunk": speaker.chunks[0].start if speaker.chunks else None,
        "first_audio": speaker.first_audible(),
        "compute_s": speech.compute_s,
        "audio_s": speech.audio_s,
        "gaps": speech.gaps,
        "rate": speaker.rate,
    }
    return result, {"speech": speaker.recording()}
