"""The one voice loop. It listens on the caller's thread while the models work on theirs."""

import threading
from collections.abc import Mapping

from vbench.worker.agent import Output
from vbench.worker.calls import as_audio, probability_of
from vbench.worker.endpointer import Endpointer, Signal, frames_in
from vbench.worker.responder import Reply, Responder
from vbench.worker.rig import Model, blame
from vbench.worker.settings import FRAME_S, Audio, LoopSettings
from vbench.worker.talk_key import TalkKey
from vbench.worker.turn_audio import TurnAudio

# The gap between two words is shorter, and a recogniser started there would only be in the way.
SPECULATE_AFTER_FRAMES = 2


class VoiceLoop:
    def __init__(self, models: Mapping[str, Model], settings: LoopSettings) -> None:
        self.settings = settings
        self.lock = threading.Condition()
        self._models = models
        self._by_key = settings.ends_by == "push-to-talk"

    def start(self, output: Output) -> None:
        for model in self._models.values():
            model.optional("reset")
        self._output = output
        self._endpointer = Endpointer(self.settings)
        self._audio = TurnAudio(self._endpointer)
        # Whoever plays a turn says when it is held. Only a push-to-talk stack looks at it.
        self.key = TalkKey()
        self._responder = Responder(self._models, output, self.lock)
        self._reply: Reply | None = None
        self._speculation: Reply | None = None

    @property
    def busy(self) -> bool:
        return self._responder.tasks > 0

    @property
    def turn_open(self) -> bool:
        return self._endpointer.open

    @property
    def replying(self) -> bool:
        """From a commit until its reply has been played out or interrupted."""
        reply = self._reply
        return reply is not None and not reply.cancelled and (reply.tasks > 0 or self._output.queued_s() > 0)

    def hear(self, frame: Audio) -> None:
        if "aec" in self._models:
            with blame("aec"):
                frame = as_audio(self._models["aec"].component.cancel(frame, self._output.played()))
        with blame("vad"):
            probability = None if self._by_key else probability_of(self._models["vad"].component, frame)
        with self.lock:
            if probability is None:
                signal = self._endpointer.step_key(
                    self.key.is_down((self._endpointer.position + 1) * FRAME_S)
                )
            else:
                signal = self._endpointer.step(probability)
            self._audio.add(frame)
            if self.replying:
                self._listen_while_replying(signal)
            else:
                self._listen(signal)
            self._audio.forget_between_turns()

    def stop(self) -> None:
        with self.lock:
            self._endpointer.drop()
            self._abandon_speculation()
            if self._reply:
                self._responder.cancel(self._reply)
            self.lock.wait_for(lambda: not self.busy)
        # The output refers back to this loop. Left as a cycle, its audio would look like the stack's leak.
        del self._output, self._responder

    def _listen(self, signal: Signal | None) -> None:
        if signal is Signal.OPEN:
            self._output.event("open")
        elif signal is Signal.RESUME:
            self._abandon_speculation()
        elif signal is Signal.ASK:
            self._ask_detector()
        elif signal is Signal.COMMIT:
            self._commit()
        if self.settings.speculate and self.turn_open and self._endpointer.silence == SPECULATE_AFTER_FRAMES:
            self._speculation = self._responder.recognise(self._audio.for_recogniser())

    def _listen_while_replying(self, signal: Signal | None) -> None:
        if signal is Signal.OPEN:
            self._output.event("open")
        elif signal in (Signal.ASK, Signal.COMMIT):
            # It ended without interrupting: a backchannel or a cough, which is no turn.
            self._endpointer.drop()
            self._output.event("ignored")
        if self._reply and self.turn_open and self._interrupts(self._reply):
            self._output.silence()
            self._output.event("interrupt", reply=self._reply.number)
            self._responder.cancel(self._reply)

    def _interrupts(self, reply: Reply) -> bool:
        if self._by_key:
            # A key is never pressed by a cough or an echo.
            return self.settings.barge_in
        needed = frames_in(self.settings.interrupt_ms)
        if not self.settings.barge_in or self._endpointer.speech_run < needed:
            return False
        if reply.began_playing is None:
            return True
        # Speech in the reply's first moments does not count: an echo canceller is still adapting then.
        counted_from = (self._endpointer.position - needed) * FRAME_S
        return counted_from >= reply.began_playing + self.settings.grace_ms / 1000

    def _ask_detector(self) -> None:
        pause, audio = self._endpointer.speech_stop, self._audio.for_detector()

        def work() -> None:
            if pause != self._endpointer.speech_stop:
                return
            since = self._output.now()
            probability = probability_of(self._models["turn"].component, audio)
            with self.lock:
                self._output.event("verdict", since=since, value=probability)
                if self._endpointer.judge(pause, probability):
                    self._commit(detector_since=since)

        self._responder.spawn("turn", work)

    def _commit(self, detector_since: float | None = None) -> None:
        self._reply = self._speculation or self._responder.recognise(self._audio.for_recogniser())
        self._speculation = None
        self._output.event("commit", since=detector_since, reply=self._reply.number)
        self._responder.commit(self._reply)

    def _abandon_speculation(self) -> None:
        if self._speculation:
            self._responder.cancel(self._speculation)
            self._speculation = None
