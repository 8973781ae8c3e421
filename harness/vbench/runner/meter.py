"""Follows the memory and CPU time of a worker, its descendants and its server, from outside."""

import sys
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass

from vbench.errors import UserError
from vbench.results.records import Usage
from vbench.runner.readers.reading import Reader, Reading

MIB = 2**20
# The kernel keeps the peak between samples, so this sets only the resolution of the plot.
SAMPLE_INTERVAL_S = 0.05
MOST_POINTS = 600


def system_reader() -> Reader:
    if sys.platform == "darwin":
        from vbench.runner.readers.macos import MacReader

        return MacReader()
    if sys.platform == "linux":
        from vbench.runner.readers.linux import LinuxReader

        return LinuxReader()
    raise UserError("vbench measures on macOS and Linux only. On Windows, run it in WSL.")


@dataclass(frozen=True)
class Sample:
    at_s: float
    voice: Reading
    server: Reading | None


def _sum_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def _together(readings: list[Reading]) -> Reading:
    return Reading(
        sum(r.footprint for r in readings),
        sum(r.peak for r in readings),
        sum(r.resident for r in readings),
        sum(r.cpu_s for r in readings),
        _sum_known(r.energy_j for r in readings),
        sum(r.neural or 0 for r in readings) or None,
    )


class Span:
    """Peaks and costs from one sample to a later one."""

    def __init__(self, first: Sample) -> None:
        self._first = self._last = first
        self._peak = first.voice.footprint
        self._server_peak = first.server.footprint if first.server else None
        self._total_peak = self._peak + (self._server_peak or 0)
        self._resident = self._neural = 0

    def add(self, sample: Sample) -> None:
        self._last = sample
        self._peak = max(self._peak, sample.voice.peak)
        self._resident = max(self._resident, sample.voice.resident)
        self._neural = max(self._neural, sample.voice.neural or 0)
        if sample.server:
            self._server_peak = max(self._server_peak or 0, sample.server.peak)
        self._total_peak = max(
            self._total_peak, sample.voice.peak + (sample.server.peak if sample.server else 0)
        )

    def usage(self) -> Usage:
        before, after, server = self._first.voice, self._last.voice, self._last.server
        server_cpu_before = self._first.server.cpu_s if self._first.server else 0.0
        return Usage(
            at_s=round(self._last.at_s, 3),
            wall_s=self._last.at_s - self._first.at_s,
            cpu_s=round(max(0.0, after.cpu_s - before.cpu_s), 6),
            energy_j=None if after.energy_j is None else max(0.0, after.energy_j - (before.energy_j or 0)),
            footprint_mib=_mib(after.footprint),
            peak_mib=_mib(self._peak),
            resident_mib=_mib(self._resident),
            neural_mib=_mib(self._neural) or None,
            server_cpu_s=round(max(0.0, server.cpu_s - server_cpu_before), 6) if server else None,
            server_mib=_mib(server.footprint) if server else None,
            server_peak_mib=None if self._server_peak is None else _mib(self._server_peak),
            total_peak_mib=_mib(self._total_peak),
        )


def _mib(size: int) -> float:
    return round(size / MIB, 3)


class Meter:
    def __init__(self, reader: Reader | None = None) -> None:
        self._reader = reader or system_reader()
        self._started = time.perf_counter()
        self._lock = threading.RLock()
        self._voice: set[int] = set()
        self._server: set[int] = set()
        self._spans: list[Span] = []
        self._point_interval_s = SAMPLE_INTERVAL_S
        self._stopped = threading.Event()
        # Seconds, peak MiB and the server's: thinned as it grows, keeping every peak.
        self.points: list[tuple[float, float, float | None]] = []
        threading.Thread(target=self._sample_forever, name="meter", daemon=True).start()

    @property
    def voice_pids(self) -> set[int]:
        with self._lock:
            return set(self._voice)

    @property
    def server_pids(self) -> set[int]:
        with self._lock:
            return set(self._server)

    def watch_worker(self, pid: int) -> None:
        with self._lock:
            self._voice.add(pid)

    def watch_server(self, pid: int, *, forget_history: bool = False) -> None:
        with self._lock:
            self._server.add(pid)
            if forget_history:
                self._read(self._server)

    def open_span(self) -> Span:
        with self._lock:
            span = Span(self.sample())
            self._spans.append(span)
            return span

    def close_span(self, span: Span) -> Usage:
        with self._lock:
            self.sample()
            self._spans.remove(span)
            return span.usage()

    def stop(self) -> None:
        self._stopped.set()

    def _sample_forever(self) -> None:
        while not self._stopped.wait(SAMPLE_INTERVAL_S):
            self.sample()

    def _read(self, family: set[int], apart: Iterable[int] = ()) -> list[Reading]:
        """Updates `family` too. A process stays in it when its parent dies."""
        family.difference_update(apart)
        readings, waiting = [], list(family)
        while waiting:
            pid = waiting.pop()
            try:
                reading = self._reader.read(pid)
            except PermissionError:
                reading = None  # A child that runs as another user, as macOS's own `ps` does.
            if reading is None:
                family.discard(pid)
                continue
            readings.append(reading)
            born = set(self._reader.children(pid)).difference(family, apart)
            family |= born
            waiting += born
        return readings

    def sample(self) -> Sample:
        with self._lock:
            server = self._read(self._server)
            voice = _together(self._read(self._voice, apart=self._server))
            sample = Sample(time.perf_counter() - self._started, voice, _together(server) if server else None)
            for span in self._spans:
                span.add(sample)
            if voice.peak:
                self._plot(sample)
            return sample

    def _plot(self, sample: Sample) -> None:
        server = round(sample.server.peak / MIB, 1) if sample.server else None
        self.points.append((round(sample.at_s, 2), round(sample.voice.peak / MIB, 1), server))
        if len(self.points) > 1 and sample.at_s - self.points[-2][0] < self._point_interval_s:
            self.points[-2:] = [_highest(self.points[-2:])]
        if len(self.points) > MOST_POINTS:
            self._point_interval_s *= 2
            self.points = [_highest(self.points[i : i + 2]) for i in range(0, len(self.points), 2)]


def _highest(points: list[tuple[float, float, float | None]]) -> tuple[float, float, float | None]:
    servers = [server for _, _, server in points if server is not None]
    return points[0][0], max(voice for _, voice, _ in points), max(servers, default=None)
