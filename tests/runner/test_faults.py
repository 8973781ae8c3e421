import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from scripted import compare, component, scripted_stack, tone_clip, tone_set, write_manifest
from vbench.results.run import load_run

SECRET = "hunter2-very-secret"
FAULTS = {
    "load": "no weights here",
    "raise": "bad day",
    "segfault": "SIGSEGV",
    "kill": "SIGKILL",
    "hang": "hung",
    "flood": "flooded",
    "none": "must return a str",
}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def start(*args):
    return subprocess.Popen(
        [sys.executable, "-m", "vbench", "compare", *map(str, args)],
        stderr=subprocess.PIPE,
        text=True,
        # A shell ignores Ctrl-C for what it runs in the background, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.fixture(scope="module")
def faulty(vbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    # Warm-ups come from the end, so each process is warm when it meets the loud clip.
    rows = [tone_clip(folder, "loud", level=0.9), tone_clip(folder, "soft")]
    stacks = [
        scripted_stack(
            folder,
            fault,
            asr=component("Faulty", fault=fault, above=0.8, pid_file=str(folder / "pids")),
            timeout_s=3 if fault == "hang" else 60,
        )
        for fault in FAULTS
    ]
    arguments = (*stacks, scripted_stack(folder, "sound"), "--clips", write_manifest(folder, rows))
    return folder, compare(vbench, folder / "run", *arguments, expect=3, env={"MY_API_KEY": SECRET})


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_recorded_with_its_log(faulty, fault):
    folder, figures = faulty
    stack = figures["stacks"][fault]
    assert stack["status"] == "failed"
    assert FAULTS[fault] in stack["errors"][0]
    log = "".join(process.log for process in load_run(folder / "run").processes if process.stack == fault)
    assert {"load": "no weights here", "flood": "xxx", "hang": "in transcribe"}.get(
        fault, "last words"
    ) in log
    assert len(log) < 20_000
    if fault == "load":
        assert stack["metrics"]["loop.peak_footprint_mib"]["value"] is None
    else:
        assert stack["metrics"]["loop.failed_rate"]["value"] == 0.5
        assert stack["metrics"]["loop.answered_rate"]["value"] == 0.5


def test_other_stacks_finish_and_nothing_is_left(faulty):
    folder, figures = faulty
    assert figures["stacks"]["sound"]["status"] == "ok"
    assert (folder / "run" / "report.html").exists()
    assert all(map(gone, (folder / "pids").read_text().split()))


def test_secrets_reach_no_file(faulty):
    files = [path for path in (faulty[0] / "run").rglob("*") if path.is_file()]
    assert any(b"bad day [redacted]" in path.read_bytes() for path in files)
    assert not any(SECRET.encode() in path.read_bytes() for path in files)


def test_killing_the_harness_kills_a_stuck_worker_and_its_child(tmp_path):
    pids = tmp_path / "pids"
    stack = scripted_stack(tmp_path, "s", asr=component("Faulty", fault="hang", pid_file=str(pids)))
    with start(stack, "--clips", tone_set(tmp_path), "--out", tmp_path / "run") as harness:
        eventually(lambda: pids.exists() and pids.read_text())
        time.sleep(1)
        harness.kill()
    eventually(lambda: all(map(gone, pids.read_text().split())))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes(vbench, tmp_path, stop):
    out, lines = tmp_path / "run", tmp_path / "run" / "observations.jsonl"
    arguments = (scripted_stack(tmp_path, "s"), "--clips", tone_set(tmp_path, 5))
    with start(*arguments, "--rounds", 1, "--out", out) as harness:
        eventually(lambda: lines.exists() and lines.read_text().count("\n") >= 2)
        os.kill(harness.pid, stop)
        message = harness.communicate()[1]
    if stop == signal.SIGINT:
        assert harness.returncode == 130
        assert "--resume" in message
        assert "Traceback" not in message
    kept = lines.read_text()
    lines.write_text(kept + '{"stack": "s", "sui')
    assert load_run(out).status("s") == "incomplete"

    assert "--resume" in vbench("compare", *arguments, "--out", out, expect=2).stderr
    changed = vbench("compare", *arguments, "--set", "turn.wait_ms=200", "--out", out, "--resume", expect=2)
    assert "other stacks" in changed.stderr
    figures = compare(vbench, out, *arguments, "--resume")
    assert figures["stacks"]["s"]["metrics"]["loop.answered_rate"]["n"] == 5
    assert lines.read_text().startswith(kept)


def test_a_load_that_failed_is_forgotten_once_resumed(vbench, tmp_path):
    arguments = (scripted_stack(tmp_path, "s", asr={"use": "parts.py:Asr"}), "--clips", tone_set(tmp_path, 1))
    (tmp_path / "parts.py").write_text(
        "class Asr:\n    def transcribe(self, audio):\n        return 'hi'\nimport later"
    )
    compare(vbench, tmp_path / "run", *arguments, expect=3)
    (tmp_path / "later.py").touch()
    resumed = compare(vbench, tmp_path / "run", *arguments, "--resume")["stacks"]["s"]
    assert resumed["metrics"]["loop.load_s"]["value"] > 0


def test_stacks_alternate_in_fresh_processes(vbench, tmp_path):
    stacks = [scripted_stack(tmp_path, name) for name in "ab"]
    compare(vbench, tmp_path / "run", *stacks, "--clips", tone_set(tmp_path), rounds=3)
    assert "".join(process.stack for process in load_run(tmp_path / "run").processes) == "abbaab"


def test_corrupt_audio_is_reported_before_any_model_loads(vbench, tmp_path):
    clips = tone_set(tmp_path)
    (tmp_path / "clip1.wav").write_bytes(b"not audio")
    stack = scripted_stack(tmp_path, "s", asr=component("Faulty", fault="load"))
    assert (
        "clip1.wav" in vbench("compare", stack, "--clips", clips, "--out", tmp_path / "run", expect=2).stderr
    )
    assert not (tmp_path / "run").exists()


def test_a_newer_run_is_refused_with_advice(vbench, tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format": 99}))
    assert "Upgrade" in vbench("gate", tmp_path, expect=2).stderr


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--suite", "lop"], "'loop'"),
        (["--limit", "0"], "1 or more"),
        (["--shard", "3/2"], "I/N"),
        (["--option", "x=1"], "--set"),
        (["--resume"], "--out"),
    ],
)
def test_bad_usage(vbench, arguments, advice):
    assert advice in vbench("compare", *arguments, expect=2).stderr
