"""Reads vbench's events off a Pipecat pipeline's frames, without standing in their way."""

from typing import Any

from pipecat.frames import frames
from pipecat.metrics.metrics import TurnMetricsData
from pipecat.observers.base_observer import BaseObserver
from pipecat.processors.frame_processor import FrameDirection

from vbench.worker.agent import Output


class EventObserver(BaseObserver):  # type: ignore[misc]
    def __init__(self, output: Output) -> None:
        super().__init__(observe_every_push=False)
        self._output = output
        self._turn_open = False
        self._reply = 0
        # Held back until the turn is committed, since further speech may follow.
        self._texts: list[str] = []
        self._recognised_at: float | None = None
        # Stretches of speech, less transcripts.
        self._unrecognised = 0
        self._decision: tuple[float, float] | None = None
        # When the latest stage of the reply ended.
        self._stage_end: float | None = None
        self._has_sentence = self._has_audio = False

    @property
    def busy(self) -> bool:
        return self._turn_open or self._unrecognised > 0 or (self._reply > 0 and not self._has_audio)

    async def on_push_frame(self, data: Any) -> None:
        # Observers are called from a queue, so the frame's own time is used.
        at = self._output.now() - (data.source.get_clock().get_time() - data.timestamp) / 1e9
        frame = data.frame
        if isinstance(frame, frames.TranscriptionFrame):
            self._texts.append(frame.text.strip())
            self._recognised_at, self._unrecognised = at, max(0, self._unrecognised - 1)
            if not self._turn_open:
                self._release_texts(at)
        elif data.direction == FrameDirection.DOWNSTREAM:
            self._follow_turn(frame, at)
            self._follow_reply(frame, at)

    def _follow_turn(self, frame: Any, at: float) -> None:
        if isinstance(frame, frames.UserStartedSpeakingFrame):
            self._turn_open = True
            self._output.event("open", at=at)
        elif isinstance(frame, frames.VADUserStartedSpeakingFrame):
            self._unrecognised += 1
            self._decision = None
        elif isinstance(frame, frames.MetricsFrame):
            for verdict in (item for item in frame.data if isinstance(item, TurnMetricsData)):
                since = at - verdict.e2e_processing_time_ms / 1000
                self._output.event("verdict", at=at, since=since, value=verdict.probability)
                self._decision = (since, at) if verdict.is_complete else None
                if not self._turn_open:
                    self._decided()
        elif isinstance(frame, frames.UserStoppedSpeakingFrame):
            self._turn_open = self._has_sentence = self._has_audio = False
            self._reply += 1
            self._stage_end = at
            self._decided()
            self._output.event("commit", at=at, reply=self._reply)
            # A transcript that came late and opened this turn has been released, but is still its stage.
            if self._recognised_at is not None:
                self._release_texts(self._recognised_at, self._reply)
                self._recognised_at = None

    def _follow_reply(self, frame: Any, at: float) -> None:
        if isinstance(frame, frames.AggregatedTextFrame) and not isinstance(frame, frames.TTSTextFrame):
            self._output.event("sentence", at=at, since=self._stage_end, reply=self._reply, text=frame.text)
            if not self._has_sentence:
                self._has_sentence, self._stage_end = True, at
        elif isinstance(frame, frames.TTSAudioRawFrame) and not self._has_audio:
            self._has_audio = True
            self._output.event("first_chunk", at=at, since=self._stage_end, reply=self._reply)

    def _decided(self) -> None:
        if self._decision:
            since, at = self._decision
            # The verdict's frame trails the commit that it caused, if the transcript was in already.
            self._output.event("decided", since=since, at=min(at, self._stage_end or at), reply=self._reply)
            self._decision = None

    def _release_texts(self, at: float, reply: int | None = None) -> None:
        self._output.event("transcript", at=at, reply=reply, text=" ".join(self._texts) or None)
        self._texts = []
