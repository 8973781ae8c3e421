"""Plays frames to an agent as a microphone would, and stands in for its speaker."""

import threading
import time
from collections.abc import Iterator
from itertools import count
from typing import Any, Self

import numpy as np

from vbench.worker.agent import Agent
from vbench.worker.calls import as_audio
from vbench.worker.channel import Message
from vbench.worker.rig import blame
from vbench.worker.settings import FRAME, FRAME_S, RATE, Audio
from vbench.worker.speaker import VirtualSpeaker
from vbench.worker.voice_loop import VoiceLoop

_LAST_SLEEP_S = 0.0003


def sleep_until(deadline: float) -> None:
    """On `perf_counter`. macOS stretches a sleep by a share of its length, so approach in halves."""
    while (left := deadline - time.perf_counter()) > 0:
        time.sleep(left / 2 if left > _LAST_SLEEP_S else left)


def clip_frames(clip: Audio, tail: Audio) -> Iterator[Audio]:
    """The clip from its first sample, then the tail, over and over."""
    for start in count(0, FRAME):
        part = clip[start : start + FRAME]
        after = np.arange(start + len(part), start + FRAME) - len(clip)
        yield np.concatenate([part, tail.take(after, mode="wrap")])


class Replay:
    """One conversation. Its clock is the wall clock, plus the idle time that was skipped."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        # Only the built-in loop can say that it is idle, so only there is time ever skipped.
        self.loop = agent if isinstance(agent, VoiceLoop) else None
        self.speaker = VirtualSpeaker()
        self.events: list[Message] = []
        self._frames = 0
        self._open, self._starting = True, False
        self._origin = time.perf_counter()
        self._speaker_lock = threading.Lock()
        self._error: BaseException | None = None

    def __enter__(self) -> Self:
        # Audio from before the clock starts would sit in the speaker's queue, and delay the reply.
        self._open, self._starting = False, True
        with blame("agent"):
            self.agent.start(self)
        self._origin = time.perf_counter()
        self._open, self._starting = True, False
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        # Whatever an agent does while it shuts down is not part of the conversation.
        with self._speaker_lock:
            self._open = False
        error = self._error
        with blame("agent"):
            self.agent.stop()
        if error and not error_type:
            raise error

    @property
    def heard(self) -> float:
        """Seconds of audio delivered so far."""
        return self._frames * FRAME_S

    def wait_for_frame(self, may_skip: bool) -> None:
        """Until a microphone would have finished capturing the next frame."""
        due = self.heard + FRAME_S
        if may_skip and self.loop and not self.loop.busy:
            self._origin -= max(0.0, due - self.now())
        sleep_until(self._origin + due)

    def deliver(self, frame: Audio, may_skip: bool = False) -> None:
        self.wait_for_frame(may_skip)
        self._frames += 1
        with blame("agent"):
            self.agent.hear(frame)
        if self._error:
            raise self._error

    def named(self, name: str) -> list[Message]:
        return [event for event in self.events if event["name"] == name]

    def observed(self) -> Message:
        speaker = self.speaker
        first_audio = speaker.first_audible()
        return {
            "events": self.events,
            "first_chunk": speaker.chunks[0].start if speaker.chunks else None,
            "first_audio": first_audio,
            "reply_s": 0.0 if first_audio is None else speaker.ends_at - first_audio,
            "reply_rate": speaker.rate if speaker.chunks else None,
            "whole_agent": self.loop is None,
        }

    # The rest is the agent's `Output`.

    def now(self) -> float:
        return 0.0 if self._starting else time.perf_counter() - self._origin

    def play(self, chunk: Audio, sample_rate: int) -> None:
        # The loop has forced its chunks already, inside the synthesiser's time.
        samples = chunk if self.loop else as_audio(chunk)
        with self._speaker_lock:
            if self._open and samples.size:
                self.speaker.play(samples, sample_rate, self.now())

    def silence(self) -> None:
        with self._speaker_lock:
            if self._open:
                self.speaker.silence(self.now())

    def event(
        self,
        name: str,
        *,
        at: float | None = None,
        text: str | None = None,
        value: float | None = None,
        since: float | None = None,
        reply: int | None = None,
        **_: Any,
    ) -> None:
        details = {"text": text, "value": value, "since": since, "reply": reply}
        if self._open:
            event = {"name": name, "at": self.now() if at is None else at, "heard": self.heard}
            self.events.append(event | {key: item for key, item in details.items() if item is not None})

    def fail(self, error: BaseException) -> None:
        self._error = self._error or error

    def queued_s(self) -> float:
        return max(0.0, self.speaker.ends_at - self.now())

    def played(self) -> Audio:
        return self.played_during(self.heard - FRAME_S)

    def played_during(self, start: float) -> Audio:
        """One frame of the speaker's sound, at 16 kHz."""
        with self._speaker_lock:
            return self.speaker.resampled(start, FRAME, RATE)
