import json
from pathlib import Path

import pytest
import tomli_w

from scripted import compare, tone_set, turns_of, write_manifest

PIPELINES = Path(__file__).with_name("scripted_pipelines.py")


def pipeline_stack(folder, name, **options):
    path = folder / f"{name}.toml"
    path.write_text(tomli_w.dumps({"agent": {"use": "pipecat", "file": str(PIPELINES), **options}}))
    return path


def test_a_users_pipeline_is_measured_and_its_error_fails_one_turn(vbench, tmp_path):
    # It is built to load, to warm up, and then for each clip.
    stack = pipeline_stack(tmp_path, "own", quiet_frames=5, failing_build=2, unstartable_build=3)
    compare(vbench, tmp_path / "run", stack, "--clips", tone_set(tmp_path, 3), expect=(0, 3))
    turns = turns_of(tmp_path / "run", "own")
    assert sorted(turn["outcome"] for turn in turns) == ["answered", "failed", "failed"]
    stored = (tmp_path / "run" / "observations.jsonl").read_text()
    assert "out of beeps" in stored
    assert "Use 8000, 16000, 24000 or 48000" in stored
    answered = next(turn for turn in turns if turn["answered"])
    assert 160 <= answered["turn_end_ms"] <= answered["first_audio_ms"] < 1500
    assert answered["transcript"] == "loaded 1"


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"factory": "deaf"}, "must contain transport.input()"),
        ({"factory": "absent"}, "has no absent(transport)"),
        ({"file": "absent.py"}, "not a Python file"),
    ],
)
def test_a_wrong_factory_is_named(vbench, tmp_path, options, message):
    stack = pipeline_stack(tmp_path, "own", **options)
    done = vbench("compare", stack, "--clips", tone_set(tmp_path, 1), "--out", tmp_path / "run", expect=3)
    assert message in " ".join((done.stdout + done.stderr).split())


@pytest.mark.heavy
def test_the_built_in_stack_answers_a_real_recording(vbench, data, tmp_path):
    calls = data / "turns-harper-valley"
    rows = map(json.loads, (calls / "manifest.jsonl").read_text().splitlines())
    row = next(row for row in rows if row["text"] == "my credit card")
    clips = write_manifest(tmp_path, [row | {"audio_filepath": str(calls / row["audio_filepath"])}])
    compare(vbench, tmp_path / "run", "pipecat", "--clips", clips)
    turn = turns_of(tmp_path / "run", "pipecat")[0]
    assert turn["answered"]
    assert "card" in turn["transcript"].lower()
    assert "card" in turn["reply"].lower()
    # Pipecat's VAD waits for 200 ms of silence.
    assert 150 < turn["turn_end_ms"] < turn["first_audio_ms"]
    assert turn["tts_ms"] > 10
    assert 0 <= turn["other_ms"] < turn["tts_ms"]
    assert '"torch_imported":true' not in (tmp_path / "run" / "processes.jsonl").read_text()
