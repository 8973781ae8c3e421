import subprocess
import sys

import numpy as np
import pytest

from clips.sounds import RATE, bursts, dbfs, save
from vbench.clips.audio import read_audio
from vbench.clips.clip import Clip
from vbench.clips.conditions import CLEAN, parse_condition, parse_conditions, render
from vbench.clips.labels import label_speech
from vbench.clips.sets import load_clips
from vbench.errors import UserError


@pytest.fixture
def noise(tmp_path):
    return save(tmp_path / "a+b@home" / "kitchen.wav", bursts(length=1.3, noise_dbfs=-20))


def clip_of(folder, audio, name="a"):
    return Clip(name, save(folder / f"{name}.wav", audio))


def test_names_hold_no_path(noise):
    conditions = parse_conditions(
        ["clean,Telephone", f"telephone + {noise}@20, -2.5dB", f"{noise}@0", "clean"]
    )
    assert [(each.name, each.noise, each.snr_db) for each in conditions] == [
        ("clean", None, None),
        ("telephone", None, None),
        ("kitchen@20dB+telephone", "kitchen", 20),
        ("kitchen@-2.5dB+telephone", "kitchen", -2.5),
        ("kitchen@0dB", "kitchen", 0),
    ]
    assert len({each.digest for each in conditions}) == 5
    assert parse_condition(f"{noise}@0+clean").digest == conditions[-1].digest


def test_bad_conditions(noise, tmp_path):
    other = save(tmp_path / "kitchen.flac")
    silent = save(tmp_path / "silent.wav", np.zeros(100))
    for specs, message in [
        (["telefone"], "not a condition"),
        ([str(noise)], "FILE@SNR"),
        (["clean+"], "not a condition"),
        (["absent.wav@5"], "absent.wav does not exist"),
        ([f"{silent}@5"], "is silent"),
        ([f"{noise}@900"], "between"),
        ([f"{noise}@5", f"{other}@5"], "both called 'kitchen'"),
    ]:
        with pytest.raises(UserError, match=message):
            parse_conditions(specs)
    with pytest.raises(UserError, match="names 2 conditions"):
        parse_condition(f"{noise}@5,10")


@pytest.mark.parametrize("length", [1.5, 10])
def test_snr_counts_speech_only_and_noise_runs_through_the_tail(noise, tmp_path, length):
    clean = bursts((0.2, 1.2), length=length)
    heard, tail = render(clip_of(tmp_path, clean), parse_condition(f"{noise}@10"), 0, tail_s=2)
    speech = dbfs(clean[3200:19_200])
    assert speech - dbfs(heard - clean) == pytest.approx(10, abs=0.1)
    assert speech - dbfs(tail) == pytest.approx(10, abs=0.3)
    assert (heard.dtype, tail.dtype, len(tail)) == (np.float32, np.float32, 2 * RATE)


def test_a_loud_mix_is_turned_down_and_not_clipped(noise, tmp_path):
    clean = bursts((0.5, 1.5), length=2, amplitude=0.95)
    heard, _ = render(clip_of(tmp_path, clean), parse_condition(f"{noise}@0"), 0)
    speech = clean * (heard @ clean) / (clean @ clean)
    assert np.abs(heard).max() <= 1
    assert dbfs(speech[8000:24_000]) - dbfs(heard - speech) == pytest.approx(0, abs=0.3)


def test_samples_depend_on_the_seed_alone(noise, tmp_path):
    clip = clip_of(tmp_path, bursts((0.2, 0.8), length=1.2, noise_dbfs=-60))
    spec = f"{noise}@5+telephone"
    heard, tail = render(clip, parse_condition(spec), 3, 1)
    script = (
        "import sys, pathlib; from vbench.clips.conditions import *; _, path, spec = sys.argv;"
        "parts = render(Clip('a', pathlib.Path(path)), parse_condition(spec), 3, 1);"
        "sys.stdout.buffer.write(b''.join(parts))"
    )
    elsewhere = subprocess.run(
        [sys.executable, "-c", script, clip.path, spec], capture_output=True, check=True
    )
    assert elsewhere.stdout == heard.tobytes() + tail.tobytes()
    assert np.array_equal(render(clip, parse_condition(spec), 3)[0], heard)
    assert not np.array_equal(render(clip, parse_condition(spec), 4)[0], heard)


@pytest.mark.parametrize("floor", [-70, -48, -35])
def test_room_tone_is_at_the_clips_noise_floor(tmp_path, floor):
    clean = bursts((0.3, 1), length=1.4, noise_dbfs=floor)
    heard, tail = render(clip_of(tmp_path, clean), CLEAN, 0, 1)
    assert np.array_equal(heard, clean)
    assert dbfs(tail) == pytest.approx(floor, abs=1)


def test_digital_silence_stays_silent(tmp_path):
    for audio in bursts((0.3, 1), length=1.4), bursts(length=1), bursts((0, 1), length=0.01):
        assert not render(clip_of(tmp_path, audio), CLEAN, 0, 1)[1].any()


def test_a_clip_with_no_quiet_stretch_gets_a_faint_tone(tmp_path):
    tight = [bursts((0, 1), length=1)]
    for clip in load_clips("requests", limit=24).clips:
        end = clip.pauses[0][0] if clip.pauses else clip.speech_end
        tight.append(read_audio(clip)[4800 : round(end * RATE)])
    for audio in tight:
        assert dbfs(render(clip_of(tmp_path, audio), CLEAN, 0, 1)[1]) < dbfs(audio) - 25


@pytest.mark.parametrize(("hz", "passes"), [(100, False), (500, True), (3000, True), (5000, False)])
def test_the_telephone_keeps_its_band_and_the_timing(tmp_path, hz, passes):
    clean = bursts((0.5, 1.5), length=2.0001, hz=hz)
    heard, _ = render(clip_of(tmp_path, clean), parse_condition("telephone"), 0)
    assert len(heard) == len(clean)
    if passes:
        assert dbfs(heard - clean) < dbfs(clean) - 25
        assert label_speech(heard).speech_end == pytest.approx(1.5, abs=0.005)
    else:
        assert dbfs(heard) < dbfs(clean) - 30
