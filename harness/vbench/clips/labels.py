"""Where speech starts, pauses and ends, judged by level alone so that no stack's model is favoured."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from vbench.clips.audio import RATE, Audio

FRAME = RATE // 100
MIN_PAUSE_S = 0.3

_SILENT_DB = -100.0
_SPEECH_RANGE_DB = 35.0
_CLEAR_OF_NOISE_DB = 10.0
_ABOVE_NOISE_DB = 7.0
_VOICE_RANGE_DB = 25.0
_NOISY_DB = 25.0
_SURELY_VOICE_DB = 10.0
_MIN_VOICE_FRAMES = 4
# How long a word can go on without a voice, as in "texts".
_REACH_FRAMES = 40
_QUIET_FRAMES = 20
_ROOM_FRAMES = 35
_STEADY_DB = 3.5
_SURELY_ROOM_DB = 28.0

Levels = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Labels:
    speech_start: float
    speech_end: float
    pauses: tuple[tuple[float, float], ...]
    # The background hides the faint ends of words, so the times are rougher.
    noisy: bool = False


@dataclass(frozen=True, slots=True)
class Activity:
    """A clip's 10 ms frames, sorted into speech and background."""

    speech: Mask
    threshold_db: float
    loud_db: float
    # The samples of the quietest stretch; None where the background is digital silence.
    quiet: slice | None
    # That stretch is background for certain, and not just the weakest speech.
    quiet_is_room: bool


def label_speech(audio: Audio) -> Labels | None:
    """Times in seconds for 16 kHz audio, or None if nothing stands out from the background."""
    activity = find_activity(audio)
    stretches = _runs(activity.speech, bridge=round(MIN_PAUSE_S * RATE / FRAME))
    if not stretches:
        return None
    centred = audio - np.median(audio[::16])
    edges = [_exact_edges(centred, start, stop, activity.threshold_db) for start, stop in stretches]
    pauses = tuple((before[1], after[0]) for before, after in pairwise(edges))
    return Labels(edges[0][0], edges[-1][1], pauses, activity.loud_db - activity.threshold_db < _NOISY_DB)


def find_activity(audio: Audio) -> Activity:
    if len(audio) < FRAME * _MIN_VOICE_FRAMES:
        return Activity(np.zeros(len(audio) // FRAME, bool), _SILENT_DB, _SILENT_DB, None, False)
    levels, voice = _levels(audio)
    loud = _loud(levels)
    floor, quiet, steady = _background(levels, loud)
    if (loud_voice := _loud(voice)) < loud - _VOICE_RANGE_DB:
        # A whisper or a test tone has nothing in the voice's band.
        voice, loud_voice = levels, loud
    edge = max(loud - _SPEECH_RANGE_DB, floor + _ABOVE_NOISE_DB, _SILENT_DB)
    voiced = loud_voice - _VOICE_RANGE_DB
    if quiet:
        voice_floor = float(np.percentile(voice[quiet], 30))
        voiced = max(voiced, voice_floor + _CLEAR_OF_NOISE_DB)
        between = ~_near(voice > loud_voice - _SURELY_VOICE_DB, 20) & (levels > _SILENT_DB)
        if between.sum() >= _QUIET_FRAMES and floor > loud - _SPEECH_RANGE_DB - 5:
            # A cafe swells far above its quietest moment, so go by how it varies away from loud speech.
            edge = max(edge, min(_swell(levels[between], floor, 2), loud - _SURELY_VOICE_DB))
            voiced = max(voiced, min(_swell(voice[between], voice_floor, 4), loud_voice - _SURELY_VOICE_DB))
    speech = np.zeros(len(levels), bool)
    # A sound starts by standing clear of the noise, and lasts until it sinks into it.
    for start, stop in _runs(levels > edge):
        speech[start:stop] = stop - start > 1 and levels[start:stop].max() > floor + _CLEAR_OF_NOISE_DB
    # Clicks, breaths and clatter far from any voice are not speech.
    anchors = np.zeros(len(levels), bool)
    for start, stop in _runs(speech & (voice > voiced)):
        anchors[start:stop] = stop - start >= _MIN_VOICE_FRAMES
    speech &= _near(anchors, _REACH_FRAMES)
    for start, stop in _runs(speech, bridge=15):
        speech[start:stop] &= anchors[start:stop].any()
    samples = quiet and slice(quiet.start * FRAME, quiet.stop * FRAME)
    return Activity(speech, edge, loud, samples, steady)


def _levels(audio: Audio) -> tuple[Levels, Levels]:
    """Each frame's level in dBFS: above the hum, and in the band where a voice is strongest."""
    frames = audio[: len(audio) // FRAME * FRAME].reshape(-1, FRAME)
    spectrum = np.fft.rfft(frames)
    power = (spectrum.real**2 + spectrum.imag**2) * (2 / FRAME**2)
    # Bins are 100 Hz apart.
    bands = power[:, 2:].sum(axis=1, dtype=np.float64), power[:, 2:11].sum(axis=1, dtype=np.float64)
    return 10 * np.log10(bands[0] + 1e-14), 10 * np.log10(bands[1] + 1e-14)


def _loud(levels: Levels) -> float:
    """The level of loud speech, unmoved by a click or by a long silence around one short word."""
    ranked = np.sort(levels)[::-1]
    sounding = int((ranked > ranked[_MIN_VOICE_FRAMES - 1] - _SPEECH_RANGE_DB).sum())
    return float(ranked[min(max(sounding // 50, _MIN_VOICE_FRAMES - 1), 10)])


def _background(levels: Levels, loud: float) -> tuple[float, slice | None, bool]:
    """The noise floor, the frames it comes from, and whether they are surely the room's."""
    width = min(_QUIET_FRAMES, len(levels))
    windows = sliding_window_view(levels, width)
    # Zeros that an editor or a codec added say nothing about the room.
    means = np.where(windows.min(axis=1) > _SILENT_DB, windows.mean(axis=1), np.inf)
    start = int(means.argmin())
    steady = windows[start].std() < _STEADY_DB
    floor = float(np.percentile(windows[start], 50 if steady else 20))
    # A held vowel is steady too, but neither far below the rest nor for long.
    longer = sliding_window_view(levels, min(_ROOM_FRAMES, len(levels)))
    longer = longer[np.abs(longer.mean(axis=1) - floor) < _STEADY_DB]
    lasting = len(levels) > _ROOM_FRAMES and (longer.std(axis=1) < _STEADY_DB - 1).any()
    is_room = bool(steady and floor < loud - (_CLEAR_OF_NOISE_DB if lasting else _SURELY_ROOM_DB))
    padded = (levels <= _SILENT_DB).sum() >= _MIN_VOICE_FRAMES
    if np.isinf(means[start]) or (padded and not is_room):
        return _SILENT_DB - _CLEAR_OF_NOISE_DB, None, True
    return floor, slice(start, start + width), is_room


def _swell(levels: Levels, floor: float, spreads: float) -> float:
    """A level that the background seldom reaches, judged by its lower half, which weak speech is not in."""
    low, middle = np.minimum(np.percentile(levels, [16, 50]), floor + _CLEAR_OF_NOISE_DB)
    return float(middle + 2 + spreads * (middle - low))


def _near(mask: Mask, frames: int) -> Mask:
    return np.asarray(np.convolve(mask, np.ones(2 * frames + 1))[frames:-frames] > 0)


def _runs(mask: Mask, bridge: int = 0) -> list[tuple[int, int]]:
    """Start and stop of each true stretch. Gaps shorter than `bridge` do not end one."""
    runs: list[tuple[int, int]] = []
    for start, stop in np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist():
        if runs and start - runs[-1][1] < bridge:
            start = runs.pop()[0]
        runs.append((start, stop))
    return runs


def _exact_edges(audio: Audio, start: int, stop: int, threshold_db: float) -> tuple[float, float]:
    """Moves a stretch's edges from frame boundaries to the millisecond in which the sound changes."""
    step = RATE // 1000

    def sounding(frame: int) -> list[int]:
        first = max(frame - 1, 0) * FRAME
        near = audio[first : (frame + 2) * FRAME]
        power = np.square(near[: len(near) // step * step]).reshape(-1, step).mean(axis=1)
        found = np.flatnonzero(power > 10 ** (threshold_db / 10)) + first // step
        return [int(ms) for ms in found] or [frame * FRAME // step]

    return sounding(start)[0] / 1000, (sounding(stop - 1)[-1] + 1) / 1000
