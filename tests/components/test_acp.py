"""The ACP brain against a scripted agent in a real subprocess."""

import threading
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
import pytest

from scripted import compare, scripted_stack, tone_set
from vbench.components.brain.acp import Acp

COMMAND = ["python", str(Path(__file__).with_name("scripted_agent.py"))]


@pytest.fixture
def start():
    with ExitStack() as running:
        yield lambda **options: running.enter_context(closing(Acp(COMMAND, **options)))


@pytest.fixture(scope="module")
def brain():
    with closing(Acp(COMMAND)) as started:
        yield started


def said(brain, text):
    return "".join(brain.reply(text))


def test_thoughts_are_not_spoken_and_reset_starts_a_session(brain):
    first = said(brain, "hello")
    assert first.startswith("This is session") and said(brain, "again") == first
    brain.reset()
    assert said(brain, "hello") != first


def test_permission_is_declined_and_never_for_always(brain):
    assert said(brain, "tool") == "reject_once"
    assert said(brain, "tool allow_once reject_always") == "cancelled"
    assert brain.usage() == {"tokens": None, "permissions_allowed": 0, "permissions_declined": 1}


def test_a_stack_may_allow_tools_keep_history_and_pass_variables(start, monkeypatch):
    monkeypatch.setenv("WANTED", "yes")
    monkeypatch.setenv("PRIVATE", "no")
    brain = start(allow_tools=True, keep_history=True, pass_env=["WANTED"])
    assert said(brain, "tool") == "allow_once"
    assert (said(brain, "getenv WANTED"), said(brain, "getenv PRIVATE")) == ("yes", "unset")
    brain.reset()
    assert said(brain, "hello") == "This is session 1."


@pytest.mark.parametrize("how", ["cancel", "close"])
def test_an_interrupted_reply_does_not_leak_into_the_next(brain, how):
    pieces = brain.reply("wait")
    assert next(pieces) == "Waiting."
    if how == "cancel":
        threading.Timer(0.05, brain.cancel).start()
        assert list(pieces) == []
    pieces.close()
    assert said(brain, "hello").startswith("This is")


def test_faults_carry_their_message(start, monkeypatch):
    brain = start()
    with pytest.raises(RuntimeError, match="Log in"):
        said(brain, "login")
    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match=r"stalled for 0\.2 s"):
        patch.setattr(brain, "_timeout", 0.2)
        said(brain, "wait")
    for text in ("die", "hello"):
        with pytest.raises(RuntimeError, match="exited"):
            said(brain, text)


@pytest.mark.parametrize(
    ("command", "message"), [(["no-such-agent"], "could not start"), (["python", "-c", "pass"], "exited")]
)
def test_a_command_that_is_no_agent_is_named(command, message):
    with pytest.raises(RuntimeError, match=message):
        Acp(command)


def test_close_ends_the_agent():
    with closing(Acp(COMMAND)) as brain:
        agent = psutil.Process(brain.facts()["server_pid"])
    assert not agent.is_running()


def test_it_conforms_and_a_run_shows_the_agent_apart(vbench, check, tmp_path):
    stack = scripted_stack(tmp_path, "agent", brain={"use": "acp", "command": COMMAND})
    assert {row["status"] for row in check(stack, only=["brain"]).values()} == {"pass"}
    metrics = compare(vbench, tmp_path / "run", stack, "--clips", tone_set(tmp_path, 2))["stacks"]["agent"][
        "metrics"
    ]
    assert metrics["loop.answered_rate"]["value"] == 1
    assert metrics["loop.server_footprint_mib"]["value"] > 10
