"""Keeps the audio of the turn in progress."""

from collections import deque
from itertools import islice

import numpy as np

from vbench.worker.endpointer import Endpointer, frames_in
from vbench.worker.settings import Audio

# A VAD fires late, and misses soft first sounds.
PRE_ROLL_FRAMES = frames_in(500)
# Soft last sounds, likewise.
POST_ROLL_FRAMES = frames_in(200)
# In a room that never falls silent, memory must not grow for ever. No clip is this long.
LONGEST_TURN_FRAMES = frames_in(15 * 60 * 1000)


class TurnAudio:
    """Call `add` with each frame, just after the endpointer has stepped over it."""

    def __init__(self, endpointer: Endpointer) -> None:
        self._endpointer = endpointer
        self._frames: deque[Audio] = deque(maxlen=LONGEST_TURN_FRAMES)

    def add(self, frame: Audio) -> None:
        self._frames.append(frame)

    def forget_between_turns(self) -> None:
        if not self._endpointer.open:
            while len(self._frames) > PRE_ROLL_FRAMES + self._endpointer.speech_run:
                self._frames.popleft()

    def for_detector(self) -> Audio:
        return self._until(self._endpointer.speech_stop)

    def for_recogniser(self) -> Audio:
        return self._until(self._endpointer.speech_stop + POST_ROLL_FRAMES)

    def _until(self, stop: int) -> Audio:
        oldest = self._endpointer.position - len(self._frames)
        first = max(0, self._endpointer.start - PRE_ROLL_FRAMES - oldest)
        return np.concatenate(list(islice(self._frames, first, max(first + 1, stop - oldest))))
