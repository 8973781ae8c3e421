import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from clips.sounds import bursts, manifest, save
from vbench.clips.audio import read_audio
from vbench.clips.catalogue import catalogue
from vbench.clips.clip import Clip
from vbench.clips.labels import label_speech
from vbench.clips.sample import sample
from vbench.clips.sets import load_clips
from vbench.errors import UserError
from vbench.paths import BUILTIN_CLIPS


@pytest.mark.parametrize(
    ("name", "digest"), [("requests", "076b3b093eaff0df"), ("backchannels", "6c95f93c82de1ae3")]
)
def test_built_in_sets_are_frozen_and_their_labels_are_in_the_audio(name, digest):
    clip_set = load_clips(name)
    assert clip_set.digest == digest == catalogue()[name].digest
    assert clip_set.public
    assert sum(file.stat().st_size for file in (BUILTIN_CLIPS / name).rglob("*")) < 8_000_000
    for clip in clip_set.clips:
        labels = label_speech(read_audio(clip))
        assert clip.synthesized
        # Nothing sounds after the label. Before it, the noise floor can hide a faint final consonant.
        assert -0.11 < labels.speech_end - clip.speech_end < 0.002, clip.id
        assert len(labels.pauses) == len(clip.pauses), clip.id
        assert bool(clip.pauses) == (clip.extra["kind"] in ("filler", "bare"))
        assert all(0.399 < end - start < 1.401 for start, end in clip.pauses)


@pytest.mark.parametrize("seed", [0, 1])
def test_24_requests_hold_each_voice_once_in_each_kind(seed):
    clips = load_clips("requests", limit=24, seed=seed).clips
    assert Counter(clip.extra["kind"] for clip in clips) == {"finished": 8, "filler": 8, "bare": 8}
    assert len({(clip.extra["kind"], clip.speaker) for clip in clips}) == 24
    assert len({clip.speaker for clip in load_clips("requests", limit=6, seed=seed).clips}) == 6


def test_a_sample_is_spread_seeded_and_free_of_row_order():
    clips = [Clip(str(n), Path(), speaker="talkative" if n > 5 else f"s{n % 3}") for n in range(100)]

    def ids(clips, limit, seed):
        return {clips[index].id for index in sample(clips, limit, seed)}

    assert set(Counter(clips[index].speaker for index in sample(clips, 8, 0)).values()) == {2}
    assert ids(clips, 8, 0) < ids(clips, 20, 0) == ids(clips[::-1], 20, 0) != ids(clips, 20, 1)


def test_problems_are_listed_together_with_their_lines(vbench, tmp_path):
    good = save(tmp_path / "good.wav")
    (tmp_path / "empty.wav").touch()
    (tmp_path / "junk.wav").write_text("not audio")
    (tmp_path / "cut.wav").write_bytes(good.read_bytes()[:9000])
    expected = [
        ({"audio_filepath": "good.wav"}, "duplicate id 'good'"),
        ({"audio_filepath": "gone\x1b[2J.wav"}, "does not exist"),
        ({"audio_filepath": "empty.wav"}, "is empty"),
        ({"audio_filepath": "junk.wav"}, "not audio"),
        ({"audio_filepath": "cut.wav"}, "cut short"),
        ({"text": "hi"}, "no 'audio_filepath'"),
        ({"speech_end": 700}, "speech_end reaches 700 s"),
        ({"speech_end": "soon"}, "speech_end is 'soon'"),
        ({"pauses": [[0.5, 0.2]]}, "pauses is"),
        ({"duration": 9}, "lasts 1.00 s"),
        ({"offset": 0.5, "duration": 2}, "ends before its segment"),
        ({"speeker": "ann"}, "Did you mean 'speaker'?"),
    ]
    rows = [row for row, _ in expected[:6]]
    rows += [{"id": n, "audio_filepath": "good.wav", **row} for n, (row, _) in enumerate(expected[6:])]
    done = vbench("clips", manifest(tmp_path, {"audio_filepath": "good.wav"}, *rows), "--json", expect=2)
    assert len(json.loads(done.stdout)["problems"]) == len(expected)
    assert "\x1b" not in done.stderr
    for line, (_, message) in enumerate(expected, 2):
        assert any(f"jsonl:{line}: " in text and message in text for text in done.stderr.splitlines()), (
            message
        )


def test_the_command_lists_and_describes(vbench):
    assert set(json.loads(vbench("clips", "--json").stdout)) == set(catalogue())
    assert "\nbackchannels" in vbench("clips").stdout
    shown = vbench("clips", "requests").stdout
    assert "96 of 96" in shown
    assert "Bryce Beattie" in shown


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("request", "Did you mean 'requests'"),
        ("", "not a file"),
        ("common-voice", "test.tsv"),
        ("hf://nothing", "hf://owner/name"),
        ("fleurs?splt=test", "Did you mean 'split'"),
    ],
)
def test_unknown_sets(spec, message):
    with pytest.raises(UserError, match=message):
        load_clips(spec)


def test_labels_are_derived_only_when_asked_and_missing(tmp_path):
    save(tmp_path / "a.wav", bursts((0.2, 0.6), (1.2, 1.6), length=2, noise_dbfs=-60))
    spec = manifest(
        tmp_path,
        {"id": "bare", "audio_filepath": "a.wav"},
        {"id": "given", "audio_filepath": "a.wav", "speech_end": 1.7},
        {"id": "part", "audio_filepath": "a.wav", "offset": 1},
    )
    assert load_clips(spec).clips[0].speech_end is None
    bare, given, part = load_clips(spec, need_speech_end=True).clips
    assert (bare.speech_end, bare.speech_end_derived, bare.duration) == (1.6, True, 2)
    assert (given.speech_end, given.speech_end_derived) == (1.7, False)
    assert bare.pauses == given.pauses == ((0.6, 1.2),)
    assert (part.speech_end, part.duration) == (0.6, 1)
    save(tmp_path / "a.wav", bursts((0.2, 1.6), length=2, noise_dbfs=-30))
    assert "are noisy" in load_clips(spec, need_speech_end=True).notes[0]
    save(tmp_path / "a.wav", bursts(length=2, noise_dbfs=-40))
    with pytest.raises(UserError, match="jsonl:1: no speech"):
        load_clips(spec, need_speech_end=True)


def test_ids_and_digest_follow_the_content_and_not_the_place(tmp_path):
    def load(folder, text="hi"):
        rows = [{"audio_filepath": str(folder / who / "1.wav"), "text": text} for who in ("ann", "bob")]
        return load_clips(manifest(folder, *rows))

    save(tmp_path / "here/ann/1.wav")
    save(tmp_path / "here/bob/1.wav")
    moved = shutil.copytree(tmp_path / "here", tmp_path / "there")
    original = load(tmp_path / "here")
    assert [clip.id for clip in original.clips] == ["ann/1.wav", "bob/1.wav"]
    assert not original.public
    assert load(moved).digest == original.digest != load(moved, "ho").digest
    save(moved / "bob/1.wav", bursts((0.2, 0.71), length=1))
    assert load(moved).digest != original.digest


def test_a_spreadsheet_from_windows(tmp_path):
    save(tmp_path / "audio/a.wav")
    (tmp_path / "My clips.csv").write_text(
        "\ufeffRecordings;;;;\r\nFile Name;Transcript;Speech End;Finished;Room\r\n"
        "audio\\a.wav;hi, you;0,7;TRUE;hall\r\n",
        encoding="utf-8",
    )
    (clip,) = load_clips(str(tmp_path)).clips
    assert (clip.id, clip.text, clip.speech_end, clip.finished) == ("a", "hi, you", 0.7, True)
    assert clip.extra == {"Room": "hall"}
