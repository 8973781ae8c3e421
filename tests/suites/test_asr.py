import json
import shutil

import numpy as np
import pytest
import soundfile

from scripted import compare, component, scripted_stack, tone_clip, write_manifest


def values(figures, stack):
    return {name.removeprefix("asr."): m["value"] for name, m in figures["stacks"][stack]["metrics"].items()}


@pytest.fixture(scope="module")
def shards(vbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("asr")
    rows = [
        tone_clip(folder, f"c{n}", level=0.2 + n % 2 / 10, text="turn it up", room="ab"[n % 2])
        for n in range(6)
    ]
    stacks = [
        scripted_stack(
            folder, "good", asr=component("Words", texts={"0.2": "turn it up", "0.3": "Turn it up!"})
        ),
        scripted_stack(folder, "bad", asr=component("Words", texts={"0.2": "burn it", "0.0": "thank you"})),
    ]
    arguments = (*stacks, "--suite", "asr", "--clips", write_manifest(folder, rows))
    for index in (1, 2):
        compare(vbench, folder / f"shard{index}", *arguments, "--shard", f"{index}/2")
    return folder


def test_shards_merge_into_the_whole(vbench, shards, tmp_path):
    done = vbench(
        "report", shards / "shard2", shards / "shard1", "--out", tmp_path / "all", "--by", "room", "--json"
    )
    good, bad = (values(json.loads(done.stdout), stack) for stack in ("good", "bad"))
    assert (good["wer"], good["words"], good["invented_words"]) == (0, 18, 0)
    assert (bad["substitutions"], bad["deletions"], bad["insertions"]) == (3, 12, 0)
    assert (bad["wer[room=a]"], bad["wer[room=b]"]) == pytest.approx((2 / 3, 1))
    assert bad["invented_words"] == 1
    assert good["rtfx"] > 1
    page = (tmp_path / "all" / "report.html").read_text()
    assert "<ins>burn" in page
    assert "data:audio/mpeg" in page

    side_by_side = vbench("report", tmp_path / "all", tmp_path / "all", "--out", tmp_path / "twice", "--json")
    assert list(json.loads(side_by_side.stdout)["stacks"]) == ["good@1", "bad@1", "good@2", "bad@2"]


def changed_copy(shard, copy, change):
    shutil.copytree(shard, copy)
    header = json.loads((copy / "run.json").read_text())
    change(header)
    (copy / "run.json").write_text(json.dumps(header))
    return copy


def test_gaps_overlaps_and_other_tests_are_refused(vbench, shards, tmp_path):
    def refusal(*runs):
        return vbench("report", *runs, "--out", tmp_path / "all", expect=2).stderr

    first, second = shards / "shard1", shards / "shard2"
    assert "2/2 is missing" in refusal(first)
    assert "more than once" in refusal(first, first, second)
    short = changed_copy(second, tmp_path / "short", lambda header: header["suites"]["asr"].update(trials=5))
    assert "--resume" in refusal(first, short)
    other = changed_copy(
        second, tmp_path / "other", lambda header: header["suites"]["asr"].update(digest="x")
    )
    assert "not comparable" in refusal(first, other)


def test_shards_from_different_machines_give_accuracy_alone(vbench, shards, tmp_path):
    elsewhere = changed_copy(
        shards / "shard2", tmp_path / "far", lambda header: header["machine"].update(chip="M1")
    )
    done = vbench("report", shards / "shard1", elsewhere, "--out", tmp_path / "all", "--json")
    good = values(json.loads(done.stdout), "good")
    assert (good["words"], good["rtfx"], good["peak_footprint_mib"]) == (18, None, None)


def test_every_stack_hears_the_same_noisy_samples(vbench, tmp_path):
    soundfile.write(tmp_path / "hum.wav", np.random.default_rng(1).normal(0, 0.1, 16000), 16000)
    clips = write_manifest(tmp_path, [tone_clip(tmp_path, "c", text="hello there")])
    stacks = [
        scripted_stack(tmp_path, name, asr=component("Spy", folder=str(tmp_path), name=name)) for name in "ab"
    ]
    conditions = ("--condition", "clean", "--condition", f"{tmp_path / 'hum.wav'}@10,0")
    figures = compare(vbench, tmp_path / "run", *stacks, "--suite", "asr", "--clips", clips, *conditions)
    first, second = ({np.load(path).tobytes() for path in tmp_path.glob(f"{name}-*.npy")} for name in "ab")
    assert first == second
    assert len(first) == 3 + 3
    assert values(figures, "a")["wer[condition=hum@0dB]"] == 0
    assert "Speech above the noise" in (tmp_path / "run" / "report.html").read_text()


def test_a_real_recogniser_gives_a_character_rate_for_mandarin(vbench, data, tmp_path):
    clips = data / "mandarin-aishell" / "manifest.jsonl"
    arguments = ("lite-smart", "--suite", "asr", "--clips", clips, "--limit", 3)
    figures = values(compare(vbench, tmp_path / "run", *arguments), "lite-smart")
    assert figures["words"] > 20
    assert figures["cer"] < 0.7
