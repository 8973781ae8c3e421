"""Scripted stacks with known stop times. A busy machine can only add delay, so checks take the quickest."""

import json
import sys
from pathlib import Path

import pytest

from scripted import compare, scripted_stack, tone_clip, turns_of, write_manifest

# A sound begins anywhere within a frame, and a loud enough end of that frame counts as one.
FRAME_MS, SLACK_MS = 32, 15
STACKS = {
    "quick": {"barge_in": {"speech_ms": 96, "grace_ms": 0}},
    "design": {},
    "deaf": {"barge_in": {"enabled": False}},
    "terse": {"tts": {"seconds": 0.06}, "barge_in": {"enabled": False}},
}


def clip_set(folder, name, bursts, **labels):
    return write_manifest(folder, [tone_clip(folder, name, bursts, tail_s=0.1, **labels)], name)


def options(folder, **given):
    given["opener"] = clip_set(folder, "opener", [(0.0, 0.16)])
    return ["--suite", "barge-in", *(f"--option={key}={value}" for key, value in given.items())]


@pytest.fixture(scope="module")
def run(vbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("barge-in")
    stacks = [scripted_stack(folder, name, **{"tts": {"seconds": 2}} | own) for name, own in STACKS.items()]
    how = options(
        folder,
        kinds="interruption,backchannel,noise",
        offsets="0.6,0.2,0.7",
        backchannels=clip_set(folder, "yeah", [(0.1, 0.26)]),
        noises=clip_set(folder, "bang", [(0.1, 0.6)], label="<b>bang"),
    )
    clips = clip_set(folder, "wait", [(0.3, 0.95)], text="hello there")
    figures = compare(vbench, folder / "run", *stacks, "--clips", clips, *how)["stacks"]
    values = {name: {m: f["value"] for m, f in figures[name]["metrics"].items()} for name in STACKS}
    return values, {name: turns_of(folder / "run", name, "barge-in") for name in STACKS}, folder / "run"


@pytest.mark.parametrize(
    ("stack", "offsets", "known"),
    [
        ("quick", ("0.2 s", "0.6 s", "0.7 s"), 96),
        ("design", ("0.6 s", "0.7 s"), 256),
        pytest.param("design", ("0.2 s",), 300 + 256 + FRAME_MS, id="the grace period is waited out"),
    ],
)
def test_a_known_stop_time_is_measured(run, stack, offsets, known):
    times = [row["stop_ms"] for row in run[1][stack] if row.get("offset") in offsets]
    assert len(times) == len(offsets)
    assert known - FRAME_MS - 2 <= min(times) <= known + (SLACK_MS if len(times) > 1 else 100)


@pytest.mark.parametrize(
    ("stack", "expected"),
    [
        ("quick", {"missed_rate": 0, "backchannel_stop_rate": 1, "noise_stop_rate": 1, "whole_rate": 1}),
        ("design", {"backchannel_stop_rate": 0, "noise_stop_rate": 1, "false_stop_rate": 0.5, "wer": 0}),
        ("deaf", {"missed_rate": 1, "false_stop_rate": 0, "stop_ms.p50": None, "whole_rate": None}),
        ("terse", {"ended_rate": 1, "missed_rate": None, "false_stop_rate": None, "stop_ms.p50": None}),
    ],
)
def test_each_trial_has_the_right_outcome(run, stack, expected):
    assert {name: run[0][stack][f"barge-in.{name}"] for name in expected} == expected


def test_the_report_shows_faults_and_the_run_holds_no_path_of_a_set(run):
    page = (run[2] / "report.html").read_text()
    assert all(
        words in page for words in ("False stop", "Missed", "<audio", "5 of 5 trials are counted apart")
    )
    assert "<b>bang" not in page
    assert "bang.jsonl" not in json.dumps(json.loads((run[2] / "run.json").read_text())["suites"])


def test_a_whole_agent_is_measured_from_its_audio(vbench, tmp_path):
    agent = f"{Path(__file__).with_name('agents.py')}:Humming"
    stack = tmp_path / "whole.toml"
    stack.write_text(
        f'python = "{sys.executable}"\n[agent]\nuse = "{agent}"\nframes = 5\nreply_frames = 44\n'
    )
    clips = clip_set(tmp_path, "wait", [(0.1, 0.35)], text="wait")
    how = options(tmp_path, kinds="interruption", offsets="0.2")
    figures = compare(vbench, tmp_path / "run", stack, "--clips", clips, *how)["stacks"]["whole"]["metrics"]
    # Five frames, and then what it had queued plays out.
    assert 4 * FRAME_MS + 60 <= figures["barge-in.stop_ms.p50"]["value"] <= 5 * FRAME_MS + 250
    assert figures["barge-in.whole_rate"]["value"] is None


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("offsets=1,soon", "offsets.1"),
        ("kinds=cough", "'backchannel'"),
        ("opener=requests", "one audio file"),
    ],
)
def test_a_bad_option_is_named(vbench, tmp_path, option, message):
    done = vbench("compare", "--suite", "barge-in", "--option", option, cwd=tmp_path, expect=2)
    assert message in done.stderr
