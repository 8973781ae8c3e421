import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clips.sounds import RATE, bursts
from vbench.clips.audio import read_audio
from vbench.clips.conditions import parse_condition, render
from vbench.clips.labels import label_speech
from vbench.clips.sets import load_clips


@given(
    start=st.floats(0, 0.5),
    length=st.floats(0.1, 1.5),
    hz=st.sampled_from([150, 220, 440, 1000, 3000]),
    noise_dbfs=st.sampled_from([None, -80, -48, -35]),
)
def test_a_tone_burst_is_timed_within_two_milliseconds(start, length, hz, noise_dbfs):
    end = start + length
    labels = label_speech(bursts((start, end), length=end + 0.4, hz=hz, noise_dbfs=noise_dbfs))
    assert (labels.speech_start, labels.speech_end) == pytest.approx((start, end), abs=0.002)


@pytest.mark.parametrize("amplitude", [0.3, 0.002])
def test_only_long_gaps_are_pauses(amplitude):
    labels = label_speech(bursts((0.2, 0.6), (0.75, 1.2), (2.1, 2.5), length=3, amplitude=amplitude))
    assert labels.pauses == (pytest.approx((1.2, 2.1), abs=0.002),)


def test_clicks_hum_offset_and_padding_are_not_speech():
    audio = bursts((0.3, 1), length=2, noise_dbfs=-48) + bursts((0, 2), length=2, hz=50, amplitude=0.01) + 0.1
    audio[round(1.6 * RATE) : round(1.605 * RATE)] += 0.5
    assert label_speech(audio).speech_end == pytest.approx(1, abs=0.012)
    padded = np.pad(bursts((0.3, 1), length=1.4, noise_dbfs=-40), (0, RATE))
    assert label_speech(padded).speech_end == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize("length", [0.001, 2])
@pytest.mark.parametrize("noise_dbfs", [None, -60, -20])
def test_silence_and_noise_have_no_speech(length, noise_dbfs):
    assert label_speech(bursts(length=length, noise_dbfs=noise_dbfs)) is None


@pytest.mark.parametrize("name", ["turns-harper-valley", "turns-coffee-orders"])
def test_agrees_with_the_labels_of_real_turns(data, name):
    clips = load_clips(str(data / name)).clips
    found = [label_speech(read_audio(clip)) for clip in clips]
    errors = [abs(labels.speech_end - clip.speech_end) for labels, clip in zip(found, clips, strict=True)]
    assert np.median(errors) < 0.01
    assert np.percentile(errors, 95) < 0.06
    assert abs(sum(len(labels.pauses) for labels in found) - sum(len(clip.pauses) for clip in clips)) <= 1


@pytest.mark.parametrize("noise", ["cafe", "kitchen-dishes"])
def test_holds_in_real_noise(data, noise):
    condition = parse_condition(f"{data}/noise/{noise}.flac@25")
    clips = load_clips(str(data / "turns-coffee-orders")).clips
    errors = [abs(label_speech(render(clip, condition, 0)[0]).speech_end - clip.speech_end) for clip in clips]
    assert np.median(errors) < 0.05
    assert np.percentile(errors, 90) < 0.25
