from pathlib import Path

import numpy as np
import pytest
import soundfile

from scripted import scripted_stack, tone_clip


@pytest.fixture(scope="session")
def detector_stack():
    def write(folder, name, detector="Loudness", **options):
        use = f"{Path(__file__).with_name('turn_components.py')}:{detector}"
        return scripted_stack(folder, name, turn={"use": use, **options})

    return write


@pytest.fixture(scope="session")
def scored_clip():
    """Bursts of 320 ms at the given levels, which `Loudness` returns as scores, with pauses between them."""

    def write(folder, name, scores, pause_s=0.64, **labels):
        starts = 0.096 + np.arange(len(scores)) * (0.32 + pause_s)
        bursts = [(round(start, 3), round(start + 0.32, 3)) for start in starts]
        pauses = [[end, round(end + pause_s, 3)] for _, end in bursts[:-1]]
        row = tone_clip(folder, name, bursts, level=0.99, **{"pauses": pauses, **labels})
        samples, rate = soundfile.read(folder / row["audio_filepath"])
        for (start, end), score in zip(bursts, scores, strict=True):
            samples[round(start * rate) : round(end * rate)] *= score / 0.99
        soundfile.write(folder / row["audio_filepath"], samples, rate)
        return row

    return write
