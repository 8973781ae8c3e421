"""Where sound begins: above -40 dBFS RMS, and staying there for 50 ms."""

import numpy as np
from numpy.typing import NDArray

from vbench.worker.settings import Audio

AUDIBLE = 10 ** (-40 / 20)
HOLD_S = 0.050
# A whole period of a low voice, so that the level does not dip at each zero crossing.
LEVEL_WINDOW_S = 0.010
EDGE_WINDOW_S = 0.001
# How much audio after an onset it takes to confirm it.
LOOKAHEAD_S = HOLD_S + LEVEL_WINDOW_S


def _loud(energy: NDArray[np.float64], window: int) -> NDArray[np.bool_]:
    """For each sample, whether the window that starts there is audible."""
    return energy[window:] - energy[:-window] > AUDIBLE**2 * window


def onset(samples: Audio, rate: int) -> int | None:
    """The index of the first audible sample."""
    level, edge = round(LEVEL_WINDOW_S * rate), round(EDGE_WINDOW_S * rate)
    hold = round(HOLD_S * rate) - edge
    padded = np.concatenate([[0.0], samples, np.zeros(hold + level)])
    energy = np.cumsum(np.square(padded))
    dips = np.concatenate([[0], np.cumsum(~_loud(energy, level))])
    count = len(samples)
    held = (dips[hold:] == dips[:-hold])[:count]
    starts = np.flatnonzero(held & _loud(energy, edge)[:count])
    if not starts.size:
        return None
    first = int(starts[0])
    return first + int(np.argmax(np.abs(samples[first : first + edge]) > AUDIBLE))
