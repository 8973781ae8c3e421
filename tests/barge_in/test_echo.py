from pathlib import Path

import numpy as np
import pytest
import soundfile

from scripted import compare, scripted_stack
from vbench.clips.audio import read_file, resample
from vbench.components.aec.webrtc import WebRtc
from vbench.paths import BUILTIN_CLIPS
from vbench.suites.barge_in.sounds import room_response
from vbench.worker.room import Room
from vbench.worker.speaker import VirtualSpeaker

SPEECH = read_file(BUILTIN_CLIPS / "requests/audio/finished-07.flac")


def frames(sound):
    return sound[: len(sound) // 512 * 512].reshape(-1, 512)


def test_webrtc_removes_a_room_echo_that_otherwise_stops_the_agent(vbench, tmp_path):
    soundfile.write(tmp_path / "voice.wav", 2 * resample(SPEECH, 16000, 22050), 22050)
    voice = {"use": f"{Path(__file__).with_name('voices.py')}:RecordedVoice", "path": "./voice.wav"}
    tables = {"tts": voice, "turn": {"wait_ms": 480}, "vad": {"level": 0.01}}
    stacks = [
        scripted_stack(tmp_path, "bare", **tables),
        scripted_stack(tmp_path, "cancelling", **tables, aec={"use": "webrtc"}),
    ]
    how = ["--suite", "barge-in", "--option", "kinds=echo,noise", "--limit", 2]
    figures = compare(vbench, tmp_path / "run", *stacks, *how)["stacks"]
    bare, cancelling = ({m: f["value"] for m, f in own["metrics"].items()} for own in figures.values())

    assert (bare["barge-in.echo_stop_rate"], cancelling["barge-in.echo_stop_rate"]) == (1, 0)
    assert bare["barge-in.echo_reduction_db"] is None
    assert cancelling["barge-in.echo_reduction_db"] >= 30
    assert 2 < cancelling["barge-in.aec_footprint_mib"] < cancelling["barge-in.peak_footprint_mib"] / 2
    assert figures["bare"]["metrics"]["barge-in.noise_stop_rate"]["n"] == 2


def test_frames_pass_the_cancellers_shorter_blocks_without_a_seam():
    canceller, wave = WebRtc(), np.exp(2j * np.pi * 440 * np.arange(512 * 40) / 16000)
    tone = frames(0.2 * wave.real.astype(np.float32))
    cleaned = np.concatenate([canceller.cancel(frame, np.zeros(512, np.float32)) for frame in tone])
    assert len(cleaned) == len(wave)
    cleaned, wave = cleaned[-8000:], wave[-8000:]
    fitted = (2 * np.mean(cleaned * wave.conj()) * wave).real
    assert fitted.max() > 0.15
    assert np.abs(cleaned - fitted).max() < 0.01


def test_the_room_convolves_across_frames_at_the_given_level():
    response, played = room_response(4, -10, seed=0), frames(SPEECH).ravel()
    room = Room(response)
    echo = np.concatenate([room.echo(frame) for frame in frames(played)])
    assert np.allclose(echo, np.convolve(played, response)[: len(played)], atol=1e-5)
    assert 10 * np.log10(np.mean(echo**2) / np.mean(played**2)) == pytest.approx(-10, abs=2)


@pytest.mark.parametrize(("rate", "to_rate"), [(22050, 16000), (24000, 48000), (16000, 16000)])
def test_the_speaker_is_resampled_without_seams_or_aliases(rate, to_rate):
    def wave(hertz, at_rate):
        return np.sin(2 * np.pi * hertz * np.arange(at_rate) / at_rate).astype(np.float32)

    speaker = VirtualSpeaker()
    too_high = wave(10_000, rate) * (rate > 20_000 > to_rate)
    for chunk in np.array_split(wave(1000, rate) + too_high, 7):
        speaker.play(chunk, rate, 0.0)
    sound = np.concatenate([speaker.resampled(n * 512 / to_rate, 512, to_rate) for n in range(30)])
    assert np.abs(sound - wave(1000, to_rate)[: len(sound)])[100:].max() < 0.005


def test_a_speaker_that_forgets_can_play_for_hours():
    speaker = VirtualSpeaker()
    for second in range(0, 36_000, 10):
        speaker.forget_before(second - 1)
        speaker.play(np.full(800, 0.2, np.float32), 8000, second)
    assert len(speaker.chunks) == 1
    assert speaker.first_audible() == pytest.approx(35_990)
