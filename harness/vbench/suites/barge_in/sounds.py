"""Synthesized noises and rooms, so that the default run needs no outside file."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from vbench.worker.settings import RATE, Audio

Signal = NDArray[np.float64]

# About as loud as the speech of the built-in sets.
_NOISE_DBFS = -24
_SPEECH_BAND_HZ = 200, 4000
# From speaker to microphone, buffers included, and the time in which the room's ringing falls by 60 dB.
ROOMS = ((0.02, 0.2), (0.04, 0.3), (0.06, 0.4), (0.08, 0.25), (0.1, 0.5), (0.12, 0.35))
_RINGING_DB = -10


def _times(seconds: float) -> Signal:
    return np.arange(round(seconds * RATE)) / RATE


def _tones(seconds: float, *hertz: float) -> Signal:
    return np.asarray(np.sin(2 * np.pi * np.outer(hertz, _times(seconds))).sum(axis=0))


def _hiss(seconds: float, low_hz: float, high_hz: float) -> Signal:
    white = np.random.default_rng(0).normal(size=round(seconds * RATE))
    hertz = np.fft.rfftfreq(len(white), 1 / RATE)
    return np.fft.irfft(np.fft.rfft(white) * ((hertz >= low_hz) & (hertz <= high_hz)), len(white))


def _struck(sound: Signal, moments: Sequence[float], decay_s: float) -> Signal:
    since = _times(len(sound) / RATE) - np.array(moments)[:, np.newaxis]
    return np.asarray(sound * np.where(since >= 0, np.exp(-np.abs(since) / decay_s), 0).sum(axis=0))


NOISES: dict[str, Callable[[], Signal]] = {
    "knocks": lambda: _struck(_hiss(0.8, 80, 600), [0, 0.22, 0.44], 0.03),
    "claps": lambda: _struck(_hiss(0.7, 600, 5000), [0, 0.35], 0.02),
    "typing": lambda: _struck(_hiss(1.3, 1500, 7000), [0, 0.11, 0.3, 0.38, 0.55, 0.8, 0.9, 1.13], 0.008),
    "chime": lambda: _struck(_tones(1.2, 660, 1320, 1790), [0], 0.3),
    "ringing": lambda: _tones(1.2, 440, 480),
    "rustle": lambda: _hiss(1.0, 300, 6000) * np.hanning(RATE),
}


def noise(name: str) -> Audio:
    sound = NOISES[name]()
    return np.asarray(sound * 10 ** (_NOISE_DBFS / 20) / np.sqrt(np.mean(np.square(sound))), np.float32)


def room_response(number: int, level_db: float, seed: int) -> Audio:
    """The direct sound, then ringing that dies away. Speech comes back `level_db` louder than it left."""
    delay_s, ringing_s = ROOMS[number]
    times = _times(ringing_s)
    ringing = np.random.default_rng([abs(seed), number]).normal(size=len(times)) * 1e-3 ** (times / ringing_s)
    response = ringing * 10 ** (_RINGING_DB / 20) / np.linalg.norm(ringing)
    response[0] = 1
    gain = np.abs(np.fft.rfft(response, RATE))[slice(*_SPEECH_BAND_HZ)]
    response *= 10 ** (level_db / 20) / np.sqrt(np.mean(np.square(gain)))
    return np.pad(response, (round(delay_s * RATE), 0)).astype(np.float32)
