"""Components with known delays and allocations, against which the harness measures its own error."""

import mmap
import subprocess
import sys
import time
from collections.abc import Iterator

import numpy as np

from vbench.worker.replay import sleep_until
from vbench.worker.settings import Audio

_HOLD = "import sys; held = b'x' * (int(sys.argv[1]) << 20); print(flush=True); sys.stdin.read()"


def _wait(milliseconds: float) -> None:
    sleep_until(time.perf_counter() + milliseconds / 1000)


def _touched(mib: int) -> mmap.mmap:
    # Straight from the system, so that no allocator rounds it up or keeps it afterwards.
    memory = mmap.mmap(-1, mib << 20, flags=mmap.MAP_PRIVATE)
    np.frombuffer(memory, np.uint8)[:: mmap.PAGESIZE] = 1
    return memory


class EnergyVad:
    def __init__(self, level: float = 0.02, delay_ms: float = 0) -> None:
        self._level, self._delay_ms = level, delay_ms

    def probability(self, frame: Audio) -> float:
        _wait(self._delay_ms)
        return float(np.sqrt(np.mean(np.square(frame))) > self._level)


class FixedDetector:
    def __init__(self, answer: float = 1.0, delay_ms: float = 0) -> None:
        self._answer, self._delay_ms = answer, delay_ms

    def probability(self, audio: Audio) -> float:
        _wait(self._delay_ms)
        return self._answer


class FixedRecogniser:
    """Holds `hold_mib` for good, and a child holds `child_mib`; each call takes and frees `spike_mib`."""

    def __init__(
        self,
        text: str = "hello there",
        delay_ms: float = 0,
        hold_mib: int = 0,
        spike_mib: int = 0,
        child_mib: int = 0,
    ) -> None:
        self._text, self._delay_ms, self._spike_mib = text, delay_ms, spike_mib
        self._held = _touched(hold_mib) if hold_mib else None
        if child_mib:
            command = [sys.executable, "-S", "-c", _HOLD, str(child_mib)]
            self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            if self._child.stdout:
                self._child.stdout.readline()

    def transcribe(self, audio: Audio) -> str:
        _wait(self._delay_ms)
        if self._spike_mib:
            _touched(self._spike_mib).close()
        return self._text


class ToneVoice:
    """Speaks a tone in `chunks` pieces, each after `delay_ms`, and the first after `silence_ms` of zeros."""

    sample_rate = 24_000

    def __init__(
        self, delay_ms: float = 0, silence_ms: float = 0, seconds: float = 0.5, chunks: int = 1
    ) -> None:
        self._delay_ms = delay_ms
        tone = 0.2 * np.sin(2 * np.pi * 220 * np.arange(round(seconds * self.sample_rate)) / self.sample_rate)
        self._chunks = np.array_split(tone.astype(np.float32), chunks)
        self._chunks[0] = np.pad(self._chunks[0], (round(silence_ms * self.sample_rate / 1000), 0))

    def stream(self, text: str) -> Iterator[Audio]:
        for chunk in self._chunks:
            _wait(self._delay_ms)
            yield chunk
