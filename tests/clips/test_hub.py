"""The real `datasets` library, on local files shaped like the public sets."""

import json
import subprocess
import sys
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from clips.sounds import RATE, save
from vbench.clips.audio import read_audio
from vbench.clips.catalogue import catalogue
from vbench.clips.sets import load_clips
from vbench.errors import UserError

LIBRISPEECH = {"id": "1-2-3", "file": "/home/them/1-2-3.flac", "text": "HI", "speaker_id": 1, "chapter_id": 2}
READ = {"id": "1-2-3", "text": "HI", "speaker": "1", "language": "en", "extra": {"chapter_id": 2}}
SHAPES = {
    "librispeech-clean": ("openslr/librispeech_asr", "clean", "test", LIBRISPEECH, READ),
    "librispeech-other": ("openslr/librispeech_asr", "other", "test", LIBRISPEECH, READ),
    "ami": (
        *("edinburghcstr/ami", "ihm", "test"),
        {"audio_id": "AMI_1", "text": "HI", "begin_time": 80.0, "end_time": 81.0, "speaker_id": "FEE041"},
        {"id": "AMI_1", "text": "HI", "speaker": "FEE041", "offset": 0},
    ),
    "earnings22": (
        *("hf-audio/open-asr-leaderboard", "earnings22", "test"),
        {"dataset": "earnings22", "text": "Hi.", "id": "44/1.wav", "audio_length_s": 1.0},
        {"id": "44/1.wav", "text": "Hi.", "speaker": None},
    ),
    "fleurs": (
        *("google/fleurs", "en_us", "test"),
        {
            "id": 7,
            "path": "/x/1.wav",
            "transcription": "hi",
            "raw_transcription": "Hi!",
            "language": "English",
        },
        {"id": "7", "text": "hi", "language": "en"},
    ),
    "smart-turn-test": (
        *("pipecat-ai/smart-turn-data-v3.2-test", "default", "train"),
        {"id": "u", "language": "eng", "endpoint_bool": False, "midfiller": True, "synthetic": True},
        {"finished": False, "synthesized": True, "text": None, "extra": {"midfiller": True}},
    ),
    "livekit-eot": (
        *("livekit/eot-bench-data", "en", "validation"),
        {
            "id": "t",
            "silence_spans": [{"start": 0.3, "end": 0.45}, {"start": 0.7, "end": 1.0}],
            "words": [{"word": "hi", "start": 0.2, "end": 0.3}, {"word": " you", "start": 0.45, "end": 0.7}],
        },
        {"speech_end": 0.7, "pauses": ((0.3, 0.45),), "text": "hi you"},
    ),
}


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    import datasets

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "hub")


def publish(name, config, split, *rows):
    """A folder laid out as a hub repository, which `datasets` finds under the same name."""
    audio = {"bytes": save(Path("sound.flac")).read_bytes(), "path": "sound.flac"}
    table = pyarrow.Table.from_pylist([{**row, "audio": audio} for row in rows])
    metadata = {"huggingface": json.dumps({"info": {"features": {"audio": {"_type": "Audio"}}}})}
    Path(name).mkdir(parents=True)
    pyarrow.parquet.write_table(table.replace_schema_metadata(metadata), f"{name}/0.parquet")
    card = {"configs": [{"config_name": config, "data_files": [{"split": split, "path": "0.parquet"}]}]}
    Path(name, "README.md").write_text(f"---\n{json.dumps(card)}\n---\n")


@pytest.mark.parametrize("name", [name for name, each in catalogue().items() if each.hub])
def test_named_sets(name):
    *address, row, expected = SHAPES[name]
    publish(*address, row, row)
    clip_set = load_clips(name)
    first, second = clip_set.clips
    assert {field: getattr(first, field) for field in expected} == expected
    assert clip_set.public
    assert second.id == f"{first.id}#2"
    assert len(read_audio(first)) == RATE


def test_options_and_the_cache():
    publish("me/set", "default", "dev", *({"id": n, "language": ["deu", "eng"][n % 2]} for n in range(8)))
    with pytest.raises(UserError, match="no split 'test'"):
        load_clips("hf://me/set?split=test")
    with pytest.raises(UserError, match="Cannot stream me/set"):
        load_clips("hf://me/set?config=absent")
    assert not list(Path("cache/clips").iterdir())
    streamed = load_clips("hf://me/set?language=en&rows=3")
    assert [clip.id for clip in streamed.clips] == ["1", "3", "5"]
    Path("me/set/0.parquet").unlink()
    assert load_clips("hf://me/set?language=en&rows=3") == streamed


def test_an_audiofolder_repository():
    save(Path("me/set/test/a.wav"))
    Path("me/set/test/metadata.csv").write_text("file_name,sentence\na.wav,hi\n")
    (clip,) = load_clips("hf://me/set").clips
    assert (clip.id, clip.text, clip.duration) == ("a", "hi", 1)


def test_parquet_with_paths_and_damaged_parquet():
    save(Path("set/a.wav"))
    table = pyarrow.table({"path": ["a.wav"], "offset": [0.5], "duration": [0.25]})
    pyarrow.parquet.write_table(table, "set/clips.parquet")
    assert [(clip.id, clip.duration) for clip in load_clips("set").clips] == [("a@0.500", 0.25)]
    Path("set/clips.parquet").write_text("not Parquet")
    with pytest.raises(UserError, match="cannot be read as Parquet"):
        load_clips("set")


def test_audio_columns_load_without_torch():
    publish("me/set", "default", "test", {"text": "hi"})
    script = (
        "import sys; from vbench.clips.sets import load_clips;"
        "print(*(load_clips(spec).clips[0].duration for spec in ('me/set/0.parquet', 'hf://me/set')),"
        "{'torch', 'torchcodec'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "1.0 1.0 set()\n", done.stderr
