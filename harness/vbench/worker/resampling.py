"""Reads a sound between its samples. A canceller cannot remove echo whose reference is aliased."""

import math
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from vbench.worker.settings import Audio

_ZERO_CROSSINGS = 16
_PHASES = 512


def reach(from_rate: int, to_rate: int) -> int:
    """How many samples on each side of a position are read."""
    return math.ceil(_ZERO_CROSSINGS * max(1.0, from_rate / to_rate))


@lru_cache(4)
def _kernels(from_rate: int, to_rate: int) -> Audio:
    side, band = reach(from_rate, to_rate), min(1.0, to_rate / from_rate)
    distance = np.arange(-side + 1, side + 1) - np.arange(_PHASES + 1)[:, np.newaxis] / _PHASES
    window = np.cos(np.pi * distance / (2 * side)) ** 2
    return np.asarray(band * np.sinc(band * distance) * window, np.float32)


def read_at(sound: Audio, positions: NDArray[np.float64], from_rate: int, to_rate: int) -> Audio:
    """Positions count the sound's own samples, and lie at least `reach` from both of its ends."""
    side, whole = reach(from_rate, to_rate), positions.astype(int)
    kernels = _kernels(from_rate, to_rate)[np.round((positions - whole) * _PHASES).astype(int)]
    around = sliding_window_view(sound, 2 * side)[whole - side + 1]
    return np.asarray(np.einsum("ij,ij->i", around, kernels), np.float32)
