"""The microphone and the speaker on one clock, so that each frame comes with what was played during it."""

import queue
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from vbench.errors import UserError
from vbench.live.devices import BLOCK, DEVICE_RATE, LOST_DEVICE, STALLED_S, Device, device_errors, portaudio
from vbench.worker.resampling import reach, read_at
from vbench.worker.settings import FRAME, FRAME_S, RATE, Audio
from vbench.worker.speaker import VirtualSpeaker

# A stack this far behind the microphone will never catch up.
LONGEST_BACKLOG_S = 60


@dataclass(frozen=True)
class Frame:
    heard: Audio
    played: Audio
    # On `perf_counter`, which all processes share.
    captured: float


class _Downsampler:
    """Turns each of the device's blocks into one frame, a millisecond late."""

    def __init__(self) -> None:
        side = reach(DEVICE_RATE, RATE)
        self._recent: Audio = np.zeros(BLOCK + 2 * side, np.float32)
        self._positions = side + np.arange(FRAME, dtype=np.float64) * (DEVICE_RATE / RATE)

    def frame(self, block: Audio) -> Audio:
        self._recent = np.concatenate([self._recent[BLOCK:], block])
        return read_at(self._recent, self._positions, DEVICE_RATE, RATE)


class Duplex:
    def __init__(self, microphone: Device, speaker: Device) -> None:
        self._devices = microphone, speaker
        self._speaker = VirtualSpeaker()
        self._lock = threading.Lock()
        self._blocks_played = 0
        self._captured: queue.Queue[tuple[Audio, Audio, float]] = queue.Queue()
        self._heard, self._played = _Downsampler(), _Downsampler()
        # The devices' own buffers, there and back.
        self.latency_s = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        with device_errors(*self._devices):
            stream = portaudio().Stream(
                DEVICE_RATE,
                BLOCK,
                [device.index for device in self._devices],
                channels=1,
                dtype="float32",
                latency=2 * FRAME_S,
                callback=self._exchange,
            )
            try:
                stream.start()
                self.latency_s = sum(stream.latency)
                yield
            finally:
                stream.close()

    @property
    def overrun(self) -> bool:
        return self._captured.qsize() * FRAME_S > LONGEST_BACKLOG_S

    def _exchange(self, captured: Audio, to_play: Audio, *_: object) -> None:
        arrived = time.perf_counter()
        with self._lock:
            start = self._blocks_played * FRAME_S
            self._blocks_played += 1
            self._speaker.forget_before(start - FRAME_S)
            block = np.clip(self._speaker.resampled(start, BLOCK, DEVICE_RATE), -1, 1)
        to_play[:, 0] = block
        if not self.overrun:
            self._captured.put((captured[:, 0].copy(), block, arrived))

    def next_frame(self) -> Frame:
        try:
            heard, played, captured = self._captured.get(timeout=STALLED_S)
        except queue.Empty:
            raise UserError(LOST_DEVICE) from None
        return Frame(self._heard.frame(heard), self._played.frame(played), captured)

    def play(self, samples: Audio, rate: int) -> None:
        with self._lock:
            self._speaker.play(samples, rate, self._blocks_played * FRAME_S)

    def silence(self) -> None:
        with self._lock:
            self._speaker.silence(self._blocks_played * FRAME_S)
