import json
import sys

import numpy as np
import pytest

from scripted import scripted_stack, tone_set
from vbench.session.plan import Order
from vbench.session.session import measure
from vbench.summary import summarize

MAPPING = """
import mmap, os, subprocess, time
import numpy as np

class Mapped:
    def __init__(self, path):
        self.weights = np.memmap(path, np.uint8, "r")

    def transcribe(self, audio):
        return f"hello {self.weights[::4096].sum()}"

class LoadSpike:
    def __init__(self):
        np.ones(100 << 20, np.uint8)

    def transcribe(self, audio):
        return "hello"

class Growing:
    def transcribe(self, audio):
        return f"hello {np.ones(len(audio) * 1000, np.uint8)[0]}"

class OwnServer:
    def __init__(self):
        self.child = subprocess.Popen(["sleep", "60"])

    def facts(self):
        return {"server_pid": self.child.pid}

    def reply(self, text):
        yield "Half an emoji: \\ud83d"

class Forking:
    def __init__(self):
        self.held = np.ones(200 << 20, np.uint8)
        if not os.fork():
            time.sleep(60)
            os._exit(0)

    def transcribe(self, audio):
        for _ in range(30):
            subprocess.run(["true"])
        return "hello"
"""


def test_calibration_finds_known_allocations(vbench):
    # Whether timing meets its goal depends on the machine's load, and so does the exit code.
    checks = json.loads(vbench("calibrate", "--turns", 1, "--json", expect=(0, 1)).stdout)
    assert checks["Short spike"]["measured"] == pytest.approx(300, rel=0.02)
    assert checks["Child process"]["measured"] == pytest.approx(200, rel=0.02)
    assert 5 < checks["Empty stack"]["measured"] < 50
    assert checks["First audio, timer"]["measured"] >= 499


@pytest.fixture(scope="module")
def sizes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("memory")
    (folder / "parts.py").write_text(MAPPING)
    (folder / "weights").write_bytes(b"\1" * (100 << 20))
    server = "import socket, time; held = b'x' * (80 << 20); s = socket.create_server(('127.0.0.1', {port})); time.sleep(60)"  # noqa: E501
    stacks = {
        "empty": {},
        "spike": {"asr": {"spike_mib": 100}},
        "mapped": {"asr": {"use": "parts.py:Mapped", "path": str(folder / "weights")}},
        "own-server": {"asr": {"use": "parts.py:LoadSpike"}, "brain": {"use": "parts.py:OwnServer"}},
        "growing": {"asr": {"use": "parts.py:Growing"}},
        "forking": {"asr": {"use": "parts.py:Forking"}},
        "served": {"server": {"command": [sys.executable, "-c", server]}},
    }
    files = [str(scripted_stack(folder, name, **tables)) for name, tables in stacks.items()]
    ballast = np.ones(2**30, np.uint8)
    run = measure(
        Order(files, clips=[str(tone_set(folder, 1, tail_s=10, text="hello"))], out=folder / "run"), print
    )
    del ballast
    return {
        stack: {name.removeprefix("loop."): estimate.value for name, estimate in figures.items()}
        for stack, figures in summarize(run).figures.items()
    }


def test_a_worker_does_not_inherit_the_harness_memory(sizes):
    assert sizes["empty"]["peak_footprint_mib"] < 50


def test_load_and_running_peaks_are_apart(sizes):
    assert sizes["spike"]["load_peak_mib"] < 50
    assert sizes["spike"]["running_peak_mib"] > 100


def test_a_brains_own_server_does_not_hide_the_load_peak(sizes):
    assert sizes["own-server"]["load_peak_mib"] > 100
    assert sizes["own-server"]["server_footprint_mib"] < 10


def test_transcribing_the_whole_clip_is_in_no_peak(sizes):
    assert sizes["growing"]["wer_whole_clip"] == 1
    assert sizes["growing"]["peak_footprint_mib"] < 60


def test_mapped_weights_are_resident_but_in_no_footprint(sizes):
    assert sizes["mapped"]["peak_footprint_mib"] < 50
    assert sizes["mapped"]["resident_mib"] > 100


@pytest.mark.skipif(sys.platform != "linux", reason="macOS does its own accounting of forks")
def test_pages_shared_with_a_fork_count_once(sizes):
    added = sizes["forking"]["peak_footprint_mib"] - sizes["empty"]["peak_footprint_mib"]
    assert added == pytest.approx(200, abs=20)


def test_a_server_is_apart_and_in_the_total(sizes):
    served = sizes["served"]
    assert served["peak_footprint_mib"] < 50
    assert served["server_footprint_mib"] == pytest.approx(88, abs=8)
    assert served["total_footprint_mib"] == pytest.approx(
        served["peak_footprint_mib"] + served["server_footprint_mib"], abs=2
    )
    assert sizes["empty"]["server_footprint_mib"] is None
