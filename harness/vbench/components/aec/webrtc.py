"""WebRTC's echo canceller, as LiveKit packages it. It runs locally and needs no server."""

import numpy as np
from livekit import rtc

from vbench.worker.settings import FRAME, RATE, Audio

NEEDS = {"requires": ["livekit>=1.0,<2"]}

# WebRTC takes 10 ms at a time.
BLOCK = RATE // 100
# The most samples that a frame can leave waiting for their block to fill.
LAG = BLOCK - int(np.gcd(FRAME, BLOCK))
_FULL_SCALE = 32768


def _block(samples: Audio) -> rtc.AudioFrame:
    pcm = np.clip(np.round(samples * _FULL_SCALE), -_FULL_SCALE, _FULL_SCALE - 1).astype(np.int16)
    return rtc.AudioFrame(bytearray(pcm.tobytes()), RATE, 1, BLOCK)


class WebRtc:
    def __init__(self, noise_suppression: bool = False) -> None:
        self._noise_suppression = noise_suppression
        self.reset()

    def reset(self) -> None:
        self._module = rtc.AudioProcessingModule(
            echo_cancellation=True, noise_suppression=self._noise_suppression
        )
        # Microphone and speaker wait in one array, so that they cannot slip against each other.
        self._waiting: Audio = np.zeros((2, 0), np.float32)
        self._cleaned: Audio = np.zeros(LAG, np.float32)

    def cancel(self, frame: Audio, played: Audio) -> Audio:
        waiting = np.concatenate([self._waiting, np.stack([frame, played])], axis=1)
        whole = waiting.shape[1] // BLOCK * BLOCK
        parts = [self._cleaned]
        for start in range(0, whole, BLOCK):
            heard, reference = map(_block, waiting[:, start : start + BLOCK])
            self._module.process_reverse_stream(reference)
            self._module.process_stream(heard)
            parts.append((np.frombuffer(heard.data, np.int16) / _FULL_SCALE).astype(np.float32))
        cleaned = np.concatenate(parts)
        self._waiting, self._cleaned = waiting[:, whole:], cleaned[len(frame) :]
        return cleaned[: len(frame)]
