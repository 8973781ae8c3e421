"""Smart Turn's input, in NumPy alone: Whisper's 80-bin log-mel of a turn's last 8 s."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vbench.worker.settings import RATE, Audio

HEARD = 8 * RATE
BINS = 80
WINDOW = 400
HOP = 160


class TurnFeatures:
    def __init__(self) -> None:
        self._taper = np.hanning(WINDOW + 1)[:-1].astype(np.float32)
        self._filters = _slaney_filters()

    def __call__(self, audio: Audio) -> Audio:
        """An array of BINS rows, with a column for every HOP samples."""
        recent = audio[-HEARD:]
        padded = np.pad(recent, (HEARD - len(recent), 0))
        scaled = (padded - padded.mean()) / np.sqrt(padded.var() + 1e-7)
        frames = sliding_window_view(np.pad(scaled, WINDOW // 2, mode="reflect"), WINDOW)[::HOP][:-1]
        spectrum = np.fft.rfft(frames * self._taper)
        power = np.ascontiguousarray((spectrum.real**2 + spectrum.imag**2).T)
        # A matrix product would wake BLAS threads, which go on spinning while the model runs.
        energy = np.stack([(weights * power[band]).sum(axis=0) for band, weights in self._filters])
        level = np.log10(np.maximum(energy, 1e-10))
        return np.asarray((np.maximum(level, level.max() - 8) + 4) / 4, dtype=np.float32)


def _slaney_filters() -> list[tuple[slice, Audio]]:
    """Triangles of equal area, spaced evenly below 1 kHz (15 mel) and by ratio above it."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / log_step, BINS + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    hertz = np.fft.rfftfreq(WINDOW, 1 / RATE)
    filters = []
    for low, centre, high in sliding_window_view(edges, 3):
        band = slice(*np.searchsorted(hertz, [low, high]))
        weights = np.interp(hertz[band], [low, centre, high], [0, 2 / (high - low), 0])
        filters.append((band, weights.astype(np.float32)[:, np.newaxis]))
    return filters
