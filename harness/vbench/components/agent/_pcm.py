"""Microphone frames as 16-bit PCM at another rate, and PCM as audio."""

import numpy as np

from vbench.worker.resampling import reach, read_at
from vbench.worker.settings import FRAME, RATE, Audio


def from_pcm(data: bytes, channels: int = 1) -> Audio:
    samples = np.frombuffer(data, "<i2").reshape(-1, channels).mean(axis=1, dtype=np.float32)
    return np.asarray(samples / 32768, np.float32)


class FrameEncoder:
    """Each frame in gives a whole frame out, delayed by the filter's reach: 1 ms, or 2 ms to 8 kHz.

    General-purpose streaming resamplers hold back tens of milliseconds, which would count against the agent.
    """

    def __init__(self, rate: int) -> None:
        if rate <= 0 or FRAME * rate % RATE:
            raise ValueError(f"the input sample rate is {rate}. Use 8000, 16000, 24000 or 48000.")
        self._rate = rate
        side = reach(RATE, rate)
        self._history: Audio = np.zeros(2 * side, np.float32)
        self._positions = side + np.arange(FRAME * rate // RATE) * RATE / rate

    def encode(self, frame: Audio) -> bytes:
        if self._rate != RATE:
            recent = np.concatenate([self._history, frame])
            self._history = recent[FRAME:]
            frame = read_at(recent, self._positions, RATE, self._rate)
        return np.clip(np.rint(frame * 32768), -32768, 32767).astype("<i2").tobytes()
