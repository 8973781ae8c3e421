"""Microphone frames as 16-bit PCM at another rate, and PCM as audio."""

import numpy as np

from vbench.worker.settings import FRAME, RATE, Audio

# The filter reaches this many samples, of the lower rate, to each side. From 16 kHz it is flat to 6.4 kHz.
_REACH = 8
_KAISER_BETA = 5.0


def from_pcm(data: bytes, channels: int = 1) -> Audio:
    samples = np.frombuffer(data, "<i2") * np.float32(1 / 32768)
    return np.asarray(samples if channels == 1 else samples.reshape(-1, channels).mean(axis=1), np.float32)


class FrameEncoder:
    """Each frame in gives a whole frame out, delayed by the filter's reach: 0.5 ms, or 1 ms to 8 kHz.

    Its delay and its work count against the agent, so it is shorter than a general-purpose resampler's.
    """

    def __init__(self, rate: int) -> None:
        if rate <= 0 or FRAME * rate % RATE:
            raise ValueError(f"the input sample rate is {rate}. Use 8000, 16000, 24000 or 48000.")
        self._rate = rate
        band = min(1, rate / RATE)
        side = round(_REACH / band)
        self._history: Audio = np.zeros(2 * side, np.float32)
        positions = side + np.arange(FRAME * rate // RATE)[:, np.newaxis] * RATE / rate
        self._taps = positions.astype(int) + np.arange(1 - side, side + 1)
        distances = self._taps - positions
        weights = np.sinc(band * distances) * np.i0(_KAISER_BETA * np.sqrt(1 - (distances / side) ** 2))
        self._weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)

    def encode(self, frame: Audio) -> bytes:
        if self._rate != RATE:
            recent = np.concatenate([self._history, frame])
            self._history = recent[FRAME:]
            frame = np.einsum("ij,ij->i", recent.take(self._taps), self._weights)
        return np.clip(np.rint(frame * 32768), -32768, 32767).astype("<i2").tobytes()
