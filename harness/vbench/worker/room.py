"""Carries the speaker's sound back to the microphone."""

import numpy as np

from vbench.worker.settings import FRAME, Audio


class Room:
    def __init__(self, response: Audio) -> None:
        """`response` is what the microphone would capture of one click from the speaker."""
        self._size = 1 << (len(response) + FRAME).bit_length()
        self._spectrum = np.fft.rfft(response, self._size)
        self._ringing = np.zeros(self._size, np.float32)

    def echo(self, played: Audio) -> Audio:
        """Takes each frame that the speaker plays, in order."""
        ringing = self._ringing + np.fft.irfft(np.fft.rfft(played, self._size) * self._spectrum)
        self._ringing = np.pad(ringing[FRAME:], (0, FRAME)).astype(np.float32)
        return ringing[:FRAME].astype(np.float32)
