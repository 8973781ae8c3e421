import sys
from itertools import pairwise
from types import SimpleNamespace

import pytest

from scripted import compare, component, scripted_stack, tone_set, turns_of
from vbench.results.run import load_run
from vbench.runner.resources import beyond_loopback
from vbench.summary import summarize

QUICK = {"turn": {"wait_ms": 32}}
SERVER = """
import socket, sys
server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
while True:
    with server.accept()[0] as client:
        client.sendall(b"Hello.")
"""
CLIENT = """
import socket

class Client:
    def __init__(self, port):
        self.port = int(port)

    def reply(self, text):
        with socket.create_connection(("127.0.0.1", self.port)) as server:
            yield server.recv(100).decode()
"""


def soak(vbench, folder, stacks, turns, *options):
    flags = [flag for option in options for flag in ("--option", option)]
    clips = tone_set(folder, 2, bursts=[(0, 0.128)])
    arguments = (*stacks, "--suite", "soak", "--clips", clips, *(["--limit", turns] if turns else []), *flags)
    figures = compare(vbench, folder / "run", *arguments)
    return {
        stack: {name.removeprefix("soak."): metric["value"] for name, metric in own["metrics"].items()}
        for stack, own in figures["stacks"].items()
    }


def test_leaks_are_measured_and_a_flat_stack_is_not_flagged(vbench, tmp_path):
    stacks = [
        # A long reply, which vbench must not keep and then blame on the stack.
        scripted_stack(tmp_path, "flat", **QUICK, tts={"seconds": 20}),
        scripted_stack(tmp_path, "late", **QUICK, brain=component("Diarist", path=str(tmp_path / "diary"))),
        scripted_stack(
            tmp_path, "leaky", **QUICK, brain=component("LeakyBrain", log=str(tmp_path / "said.log"))
        ),
        scripted_stack(tmp_path, "chatty", **QUICK, brain=component("LeakyBrain", log="-")),
    ]
    figures = soak(vbench, tmp_path, stacks, 20, "secret_every=5")
    flat, leaky = figures["flat"], figures["leaky"]
    assert leaky["footprint_mib_per_turn"] == pytest.approx(1, rel=0.1)
    assert (leaky["threads_per_turn"], leaky["open_files_per_turn"]) == pytest.approx((1, 1))
    assert abs(flat["footprint_mib_per_turn"]) < 0.05
    assert (flat["secrets_planted"], flat["leaked_secrets"], flat["outside_connections"]) == (4, 0, 0)
    assert (
        leaky["leaked_secrets"]
        == figures["chatty"]["leaked_secrets"]
        == figures["late"]["leaked_secrets"]
        == 4
    )
    findings = summarize(load_run(tmp_path / "run")).findings("soak")
    assert "leaky leaked 4 planted secrets, to said.log." in findings
    assert any(finding.startswith("leaky grows: footprint +1.") for finding in findings)
    assert not any(finding.startswith("flat") for finding in findings)
    assert "said.log" in vbench("gate", tmp_path / "run", expect=1).stdout


def test_a_timed_soak_recovers_from_a_kill_and_a_freeze(vbench, tmp_path):
    options = ("duration=2s", "every=0.25s", "kills=1", "freezes=1", "watchdog=2")
    figures = soak(vbench, tmp_path, [scripted_stack(tmp_path, "s", **QUICK)], None, *options)["s"]
    turns = turns_of(tmp_path / "run", "s", "soak")
    assert [turn["turn"] for turn in turns] == list(range(8))
    assert figures["faults"] == figures["turns_lost"] == 2
    recoveries = {turn["fault"]: after["recovery_s"] for turn, after in pairwise(turns) if turn["fault"]}
    assert recoveries["kill"] > 0
    assert recoveries["freeze"] > 2


def test_a_killed_server_is_started_again(vbench, tmp_path):
    (tmp_path / "client.py").write_text(CLIENT)
    brain = {"use": "client.py:Client", "port": "{port}"}
    stack = scripted_stack(
        tmp_path, "s", brain=brain, server={"command": [sys.executable, "-c", SERVER, "{port}"]}
    )
    figures = soak(vbench, tmp_path, [stack], 4, "kills=1", "target=server")["s"]
    assert figures["recovery_s"] > 0
    assert figures["server_footprint_mib"] > 1
    assert turns_of(tmp_path / "run", "s", "soak")[-1]["outcome"] == "answered"


def test_connections_beyond_loopback_in_a_made_up_table():
    ends = [
        (),
        ("127.0.0.1", 80),
        ("::1", 80),
        ("::ffff:127.0.0.2", 80),
        ("192.0.2.7", 443),
        ("2001:db8::1", 53),
    ]
    assert beyond_loopback(SimpleNamespace(raddr=end) for end in ends) == {
        "192.0.2.7:443",
        "[2001:db8::1]:53",
    }


@pytest.mark.parametrize(
    ("option", "advice"), [("duration=soon", "8h"), ("kils=1", "'kills'"), ("kills=100", "fewer")]
)
def test_bad_options(vbench, option, advice):
    assert advice in vbench("compare", "--suite", "soak", "--option", option, expect=2).stderr
