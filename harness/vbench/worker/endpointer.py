"""Decides when a turn opens and ends. It is pure: probabilities in, signals out, and no clock."""

import math
from enum import Enum, auto

from vbench.worker.settings import FRAME_MS, LoopSettings


def frames_in(milliseconds: float) -> int:
    """The frame that completes this much time."""
    return max(1, math.ceil(milliseconds / FRAME_MS))


def timeout_frames(settings: LoopSettings) -> float:
    """How much silence ends a turn whatever a detector says."""
    if settings.ends_by == "push-to-talk":
        return math.inf
    patient = settings.ends_by == "detector"
    return frames_in(max(settings.wait_ms, settings.max_wait_ms) if patient else settings.wait_ms)


class Signal(Enum):
    OPEN = auto()
    RESUME = auto()
    ASK = auto()
    COMMIT = auto()


class Endpointer:
    """Positions count frames from the first. A turn's speech is the frames in [start, speech_stop)."""

    def __init__(self, settings: LoopSettings) -> None:
        self._settings = settings
        self._open_frames = frames_in(settings.open_ms)
        self._ask_frames = frames_in(settings.wait_ms) if settings.ends_by == "detector" else None
        self._timeout_frames = timeout_frames(settings)
        self.position = 0
        self.open = False
        self.start = 0
        self.speech_stop = 0
        # Unbroken frames of speech, up to the latest frame.
        self.speech_run = 0

    @property
    def silence(self) -> int:
        return self.position - self.speech_stop

    def step(self, probability: float) -> Signal | None:
        paused = self.silence > 0
        self.position += 1
        if probability >= self._settings.speech_threshold:
            self.speech_run += 1
            self.speech_stop = self.position
            if self.open:
                return Signal.RESUME if paused else None
            if self.speech_run < self._open_frames:
                return None
            self.open, self.start = True, self.position - self.speech_run
            return Signal.OPEN
        self.speech_run = 0
        if not self.open:
            return None
        if self.silence >= self._timeout_frames:
            self.open = False
            return Signal.COMMIT
        return Signal.ASK if self.silence == self._ask_frames else None

    def step_key(self, down: bool) -> Signal | None:
        """In place of `step`, for push-to-talk: the turn lasts exactly as long as the key is held."""
        self.position += 1
        self.speech_run = self.speech_run + 1 if down else 0
        if down:
            self.speech_stop = self.position
        if down == self.open:
            return None
        self.open = down
        if down:
            self.start = self.position - 1
        return Signal.OPEN if down else Signal.COMMIT

    def judge(self, speech_stop: int, probability: float) -> bool:
        """Takes the detector's answer about the pause at `speech_stop`, and says whether it ends the turn."""
        still_paused = self.open and speech_stop == self.speech_stop
        if still_paused and probability >= self._settings.turn_threshold:
            self.open = False
            return True
        return False

    def drop(self) -> None:
        """Forgets the open turn."""
        self.open = False
