"""A virtual speaker: it plays chunks as they arrive, on paper, so that nobody has to wait them out."""

import math
from dataclasses import dataclass

import numpy as np

from vbench.worker.audibility import AUDIBLE, HOLD_S, LEVEL_WINDOW_S, LOOKAHEAD_S, onset
from vbench.worker.resampling import reach, read_at
from vbench.worker.settings import Audio

# Searching block by block keeps the harness's scratch arrays out of the stack's footprint.
_SEARCH_BLOCK_S = 0.5
# A synthesiser that never stops must fail, not fill the memory.
LONGEST_REPLY_S = 600


@dataclass
class Played:
    start: float
    samples: Audio


class VirtualSpeaker:
    """Times are seconds on the replay's clock."""

    def __init__(self) -> None:
        self.chunks: list[Played] = []
        self.rate = 0
        self.ends_at = 0.0
        self.last_loud_arrival: float | None = None

    def play(self, samples: Audio, rate: int, now: float) -> None:
        if self.rate not in (0, rate):
            raise ValueError(f"the sample rate changed from {self.rate} to {rate} within a conversation")
        self.rate = rate
        start = max(now, self.ends_at)
        self.chunks.append(Played(start, samples))
        self.ends_at = start + len(samples) / rate
        if self.ends_at - self.chunks[0].start > LONGEST_REPLY_S:
            raise ValueError(f"the reply is longer than the limit of {LONGEST_REPLY_S} s")
        if samples.max() > AUDIBLE:
            self.last_loud_arrival = now

    def silence(self, now: float) -> None:
        self.chunks = [chunk for chunk in self.chunks if chunk.start < now]
        if self.chunks:
            last = self.chunks[-1]
            last.samples = last.samples[: round((now - last.start) * self.rate)]
        self.ends_at = min(self.ends_at, now)

    def render(self, start: float, duration: float) -> Audio:
        """What came out of the speaker in that time, at its own rate."""
        sound = np.zeros(round(duration * self.rate), np.float32)
        origin = round(start * self.rate)
        for chunk in self.chunks:
            offset = round(chunk.start * self.rate) - origin
            first, stop = max(0, offset), min(len(sound), offset + len(chunk.samples))
            if first < stop:
                sound[first:stop] = chunk.samples[first - offset : stop - offset]
        return sound

    def resampled(self, start: float, count: int, rate: int) -> Audio:
        """That many samples of what came out from `start`, at another rate. Stretches join without a seam."""
        if not self.chunks:
            return np.zeros(count, np.float32)
        margin = reach(self.rate, rate) + 2
        first = math.floor(start * self.rate) - margin
        sound = self.render(first / self.rate, count / rate + 2 * margin / self.rate)
        return read_at(sound, (start + np.arange(count) / rate) * self.rate - first, self.rate, rate)

    def forget_before(self, moment: float) -> None:
        """Keeps the memory of a long conversation bounded."""
        self.chunks = [
            chunk for chunk in self.chunks if chunk.start + len(chunk.samples) / self.rate > moment
        ]

    def audible_spans(self, start: float, stop: float) -> list[tuple[float, float]]:
        """When it sounded between these times, to within 10 ms."""
        spans: list[tuple[float, float]] = []
        for begins in np.arange(start, min(stop, self.ends_at), _SEARCH_BLOCK_S).tolist():
            sound = self.render(begins, min(_SEARCH_BLOCK_S, stop - begins))
            window = round(LEVEL_WINDOW_S * self.rate)
            for first in range(0, len(sound), window):
                part = sound[first : first + window]
                if np.mean(np.square(part)) > AUDIBLE**2:
                    opens, closes = (
                        begins + (first + np.flatnonzero(abs(part) > AUDIBLE)[[0, -1]]) / self.rate
                    )
                    if spans and opens - spans[-1][1] < HOLD_S:
                        opens = spans.pop()[0]
                    spans.append((float(opens), float(closes)))
        return spans

    def first_audible(self, after: float = 0.0) -> float | None:
        if not self.chunks:
            return None
        start = max(after, self.chunks[0].start)
        while start < self.ends_at:
            index = onset(self.render(start, _SEARCH_BLOCK_S + LOOKAHEAD_S), self.rate)
            if index is not None:
                return start + index / self.rate
            start += _SEARCH_BLOCK_S
        return None

    def recording(self) -> Audio:
        """From the first chunk to the last, gaps included."""
        start = self.chunks[0].start if self.chunks else self.ends_at
        return self.render(start, self.ends_at - start)
