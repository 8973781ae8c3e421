"""Embeds a run's audio in a page, within a budget that keeps the page small."""

import base64
import io
from dataclasses import dataclass

import numpy as np
import soundfile
import soxr

from vbench.results.run import Run

LONGEST_S = 30.0
# About 1.3 MB of page.
BUDGET_S = 240.0
# MP3 allows few rates; this one keeps speech clear.
_RATE = 16_000
# About 32 kbit/s.
_COMPRESSION = 0.85
_WAVEFORM_BARS = 160


@dataclass(frozen=True)
class Sound:
    # MP3, which every browser plays.
    uri: str
    seconds: float
    # The stored file goes on for longer.
    cut: bool
    # Loudness from 0 to 1, at even steps.
    waveform: list[float]


class Player:
    """`share` is its part of the page's budget."""

    def __init__(self, run: Run | None, share: float = 1.0) -> None:
        self._run = run
        self._left_s = share * BUDGET_S

    def sound(self, name: str | None, longest_s: float = LONGEST_S) -> Sound | None:
        """For a row's `ROLE_audio`. None if the file is gone or damaged, or the budget is spent."""
        path = self._run.audio_path(name) if self._run else None
        if path is None:
            return None
        try:
            with soundfile.SoundFile(path) as file:
                rate, frames = file.samplerate, min(file.frames, int(longest_s * file.samplerate))
                if not 0 < frames / rate <= self._left_s:
                    return None
                samples = file.read(frames, dtype="float32", always_2d=True).mean(axis=1)
                cut = frames < file.frames
        except soundfile.SoundFileError:
            return None
        self._left_s -= frames / rate
        mp3 = io.BytesIO()
        soundfile.write(
            mp3,
            soxr.resample(samples, rate, _RATE),
            _RATE,
            format="MP3",
            compression_level=_COMPRESSION,
            bitrate_mode="CONSTANT",
        )
        peaks = np.array([part.max(initial=0) for part in np.array_split(np.abs(samples), _WAVEFORM_BARS)])
        uri = "data:audio/mpeg;base64," + base64.b64encode(mp3.getvalue()).decode()
        return Sound(uri, frames / rate, cut, (peaks / (peaks.max() or 1)).tolist())
