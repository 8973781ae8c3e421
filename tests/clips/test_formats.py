import gzip
import json

import pytest

from clips.sounds import RATE, bursts, save
from vbench.clips.audio import read_audio
from vbench.clips.sets import load_clips
from vbench.errors import UserError


@pytest.mark.parametrize(
    ("folder", "count", "first", "text", "duration", "speaker"),
    [
        ("manifest-formats/audiofolder", 3, "LJ001-0006", "And it is worth", 5.68, None),
        ("manifest-formats/common-voice", 3, "common_voice_en_1", '"And it is worth', 5.68, "speaker1"),
        ("manifest-formats/kaldi", 2, "test/resources/dataset/aishell-BAC009S0724W0121", "广州", 4.28, None),
        ("manifest-formats/kaldi-segments", 5, "hv44-0002f70f7386445b-1", "hi my name", 8.17, "hv44"),
        ("manifest-formats/lhotse", 4, "ES2011a.Headset-0-40s-46s-0-3", "I'M", 1.36, "ES2011a.Headset-1"),
        ("manifest-formats/nemo", 3, "LJ001-0002", "in being", 1.9, None),
        ("librispeech", 160, "1089-134686-0001", "STUFF IT", 3.275, "1089"),
    ],
)
def test_real_examples(data, folder, count, first, text, duration, speaker):
    clips = load_clips(str(data / folder)).clips
    assert (len(clips), clips[0].id, clips[0].speaker) == (count, first, speaker)
    assert clips[0].text.startswith(text)
    assert all(clip.text for clip in clips)
    assert len(read_audio(clips[0])) / RATE == pytest.approx(duration, abs=0.01)


def test_kaldi_segments_are_the_same_audio_as_the_cut_turns(data):
    segments = load_clips(str(data / "manifest-formats/kaldi-segments"), need_speech_end=True).clips
    for segment, turn in zip(segments, load_clips(str(data / "turns-harper-valley")).clips, strict=False):
        assert read_audio(segment) == pytest.approx(read_audio(turn), abs=1e-4)
        assert segment.speech_end == pytest.approx(turn.speech_end, abs=0.02)


def test_a_folder_of_audio_with_some_text(tmp_path):
    save(tmp_path / "a.wav")
    save(tmp_path / "more/b.FLAC")
    (tmp_path / "a.txt").write_text("\ufeffhello\r\nthere\r\n", encoding="utf-8")
    (tmp_path / "._a.wav").write_text("left by Finder")
    (tmp_path / "more/loop").symlink_to(tmp_path)
    clip_set = load_clips(str(tmp_path))
    assert [(clip.id, clip.text) for clip in clip_set.clips] == [("a", "hello there"), ("b", None)]
    assert "no transcript" in clip_set.notes[0]
    assert load_clips(str(tmp_path / "a.wav")).clips == clip_set.clips[:1]


def test_two_manifests_in_a_folder_are_ambiguous(tmp_path):
    for name in "monday.csv", "tuesday.csv":
        (tmp_path / name).write_text("audio\na.wav\n")
    with pytest.raises(UserError, match=r"monday\.csv, tuesday\.csv"):
        load_clips(str(tmp_path))


def test_a_kaldi_command_is_refused_and_not_run(tmp_path):
    save(tmp_path / "a.wav")
    (tmp_path / "wav.scp").write_text(f"a a.wav\nb touch {tmp_path}/ran |\n")
    (tmp_path / "text").write_text("a one\nb two\nc three\n")
    with pytest.raises(UserError, match=r"(?s)wav.scp:2: this is a command.*text:3: 'c' is not in wav.scp"):
        load_clips(str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_lhotse_times_add_up_and_channels_stay_apart(tmp_path):
    save(tmp_path / "left.wav", bursts(length=4))
    save(tmp_path / "right.wav", bursts((1.7, 2.2), length=4))
    sources = [
        {"type": "file", "channels": [n], "source": f} for n, f in enumerate(["left.wav", "right.wav"])
    ]
    cut = {"id": "cut", "start": 1, "duration": 3, "channel": [0, 1], "recording": {"sources": sources}}
    cut["supervisions"] = [{"id": "s", "start": 0.5, "duration": 1, "channel": 1, "language": "Chinese"}]
    path = tmp_path / "calls_cuts_test.jsonl.gz"
    path.write_bytes(gzip.compress(json.dumps(cut).encode()))
    (clip,) = load_clips(str(path), need_speech_end=True).clips
    assert (clip.id, clip.offset, clip.speech_end, clip.language) == ("s", 1.5, 0.7, "zh")
    sources[1]["type"] = "command"
    path.write_bytes(gzip.compress(json.dumps(cut).encode()))
    with pytest.raises(UserError, match="runs no command"):
        load_clips(str(path))
