import av
import numpy as np
import pytest
import soundfile

from clips.sounds import RATE, bursts, save
from vbench.clips import audio as audio_module
from vbench.clips.audio import read_audio, read_file
from vbench.clips.clip import Clip
from vbench.clips.labels import label_speech
from vbench.errors import UserError


def encode(path, codec, container):
    with av.open(str(path), "w", format=container) as media:
        stream = media.add_stream(codec, rate=48_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(bursts((0.5, 1.5), length=2, rate=48_000)[None], "fltp", "mono")
        frame.sample_rate, frame.pts = 48_000, 0
        media.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def assert_burst(audio, start, end, within):
    labels = label_speech(audio)
    assert (audio.dtype, audio.ndim) == (np.float32, 1)
    assert (labels.speech_start, labels.speech_end) == pytest.approx((start, end), abs=within)
    spectrum = np.abs(np.fft.rfft(audio))
    assert spectrum.argmax() * RATE / len(audio) == pytest.approx(440, abs=2)


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100, 48_000])
@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3", ".ogg", ".aiff"])
def test_every_rate_and_format_gives_16_khz_mono_on_time(tmp_path, rate, suffix):
    sound = bursts((0.5, 1.5), length=2, rate=rate)
    audio = read_file(save(tmp_path / f"a{suffix}", np.stack([sound, sound], axis=1), rate))
    assert len(audio) == 2 * RATE
    assert_burst(audio, 0.5, 1.5, 0.04 if suffix in (".mp3", ".ogg") else 0.002)


@pytest.mark.parametrize(
    ("name", "codec", "container"),
    [("memo.m4a", "aac", "ipod"), ("memo.m4a", "alac", "ipod"), ("browser.wav", "libopus", "webm")],
)
def test_voice_memos_and_browser_recordings(tmp_path, name, codec, container):
    path = encode(tmp_path / name, codec, container)
    assert_burst(read_file(path), 0.5, 1.5, 0.015)
    assert_burst(read_audio(Clip("a", path, offset=0.25, duration=1.5)), 0.25, 1.25, 0.015)


def test_a_segment_of_one_channel(tmp_path):
    both = np.stack([bursts((0, 0.4), length=3), bursts((1.5, 2), length=3)], axis=1)
    audio = read_audio(Clip("a", save(tmp_path / "a.flac", both), offset=1, duration=1.5, channel=1))
    assert len(audio) == 1.5 * RATE
    assert_burst(audio, 0.5, 1, 0.002)


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3", ".ogg", ".aiff", ".m4a"])
def test_truncated_files_are_refused(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    if suffix == ".m4a":
        encode(path, "aac", "ipod")
    else:
        save(path, bursts((0, 6), length=6, noise_dbfs=-30))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(UserError, match=r"cut short|damaged"):
        read_file(path)


def test_a_wav_written_to_a_pipe_is_not_truncated(tmp_path):
    content = save(tmp_path / "a.wav").read_bytes()
    size = content.index(b"data") + 4
    (tmp_path / "a.wav").write_bytes(content[:size] + b"\xff" * 4 + content[size + 4 :])
    assert len(read_file(tmp_path / "a.wav")) == RATE


def test_unusable_samples_are_refused(tmp_path, monkeypatch):
    soundfile.write(tmp_path / "none.wav", np.zeros(0), RATE)
    with pytest.raises(UserError, match="holds no audio"):
        read_file(tmp_path / "none.wav")
    with pytest.raises(UserError, match="not numbers"):
        read_file(save(tmp_path / "nan.wav", np.full(100, np.nan)))
    monkeypatch.setattr(audio_module, "MAX_CLIP_S", 1)
    for path in save(tmp_path / "long.wav", np.zeros(2 * RATE)), encode(tmp_path / "a.m4a", "aac", "ipod"):
        with pytest.raises(UserError, match="minutes long"):
            read_file(path)
