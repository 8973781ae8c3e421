"""A live conversation: the harness sends the microphone's frames, and plays what the agent says."""

import threading
from collections import deque
from contextlib import suppress
from typing import Any

from vbench.worker.calls import as_audio
from vbench.worker.channel import Arrays, Channel, Message
from vbench.worker.endpointer import frames_in
from vbench.worker.replay import Replay
from vbench.worker.rig import Rig, blame, describe_error
from vbench.worker.settings import FRAME_S, Audio

# A whole agent need not say when a new reply begins; sound after this much quiet stands for one.
_QUIET_S = 1.5
_CLOCK_WINDOW_FRAMES = frames_in(5000)


class Conversation(Replay):
    """Its clock is the sound card's. Its virtual speaker shadows the real one, to tell when that sounds."""

    def __init__(self, rig: Rig, channel: Channel) -> None:
        super().__init__(rig.agent())
        self._channel = channel
        self._sending = threading.RLock()
        # The voice loop calls its own canceller.
        self._canceller = None if self.loop else rig.models.get("aec")
        self._origins: deque[float] = deque(maxlen=_CLOCK_WINDOW_FRAMES)
        # Set while the start of a reply is awaited.
        self._quiet_since: float | None = 0.0
        self._sounded = 0.0

    def converse(self) -> None:
        """Until the harness hangs up."""
        self._send({"kind": "ready"})
        with suppress(EOFError):
            while True:
                self._take(*self._channel.receive())

    def _take(self, message: Message, arrays: Arrays) -> None:
        self._frames += 1
        # Frames can only be late, so the earliest recent one fixes the clock, and follows its drift.
        self._origins.append(message["captured"] - self.heard)
        self._origin = min(self._origins)
        frame, self._played = arrays["heard"], arrays["played"]
        if self._canceller:
            with blame("aec"):
                frame = as_audio(self._canceller.component.cancel(frame, self._played))
        with blame("agent"):
            self.agent.hear(frame)
        self._watch_speaker()

    def _watch_speaker(self) -> None:
        with self._speaker_lock:
            now, speaker = self.now(), self.speaker
            if self._quiet_since is not None:
                if (onset := speaker.first_audible(after=self._quiet_since)) is not None:
                    self._quiet_since, self._sounded = None, onset
                    self._send({"kind": "event", "event": {"name": "first_audio", "at": onset}})
            elif self.loop is None:
                if speaker.audible_spans(max(self._sounded, now - _QUIET_S), now + FRAME_S):
                    self._sounded = now
                elif now - self._sounded > _QUIET_S:
                    self._quiet_since = now
            speaker.forget_before(now - _QUIET_S)

    def _send(self, message: Message, arrays: Arrays | None = None) -> None:
        with self._sending, suppress(EOFError):
            self._channel.send(message, arrays)

    # The rest is the agent's `Output`.

    def play(self, chunk: Audio, sample_rate: int) -> None:
        samples = chunk if self.loop else as_audio(chunk)
        super().play(samples, sample_rate)
        if self._open and samples.size:
            self._send({"kind": "play", "rate": sample_rate}, {"samples": samples})

    def silence(self) -> None:
        self._send({"kind": "silence"})
        super().silence()

    def event(self, name: str, **fields: Any) -> None:
        with self._speaker_lock, self._sending:
            super().event(name, **fields)
            if name == "commit":
                self._quiet_since = self.now()
            while self.events:
                self._send({"kind": "event", "event": self.events.pop()})

    def fail(self, error: BaseException) -> None:
        """One failed turn does not end a conversation."""
        self.event("failure", text=describe_error(error))

    def played(self) -> Audio:
        return self._played
