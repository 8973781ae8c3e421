import sys
from pathlib import Path

import pytest

from scripted import compare, scripted_stack
from vbench.suites.parity.context import blocks_of, differences

EXAMPLE = Path(__file__).parents[2] / "examples" / "parity"
KEY = "pass-through-1234"
PROBES = ("--suite", "parity", "--option", f"probes={EXAMPLE / 'probes.csv'}")


def path(folder, name, context):
    brain = {"base_url": "http://127.0.0.1:{port}/v1", "context": context, "api_key_env": "OPEN_SESAME"}
    command = [sys.executable, str(Path(__file__).with_name("chat_server.py")), "{port}", KEY[::-1]]
    return scripted_stack(
        folder, name, brain={"use": f"{EXAMPLE}/assistant.py:Assistant", **brain}, server={"command": command}
    )


def test_the_example_fails_its_gate_until_mended(vbench, tmp_path):
    stacks = (path(tmp_path, "online", "always"), path(tmp_path, "local", "by-intent"))
    figures = compare(vbench, tmp_path / "run", *stacks, *PROBES, env={"OPEN_SESAME": KEY})
    local = figures["stacks"]["local"]["metrics"]
    assert (local["parity.context_difference_rate"]["value"], local["parity.lost_fact_rate"]["value"]) == (
        3 / 5,
        2 / 4,
    )
    assert (
        "local lacks the block “system: Memory” in: dog, city, follow-up."
        in vbench("gate", tmp_path / "run", expect=1).stdout
    )
    assert not any(KEY in file.read_text() for file in (tmp_path / "run").iterdir())

    compare(
        vbench,
        tmp_path / "mended",
        *stacks,
        *PROBES,
        "--set",
        "local:brain.context=always",
        env={"OPEN_SESAME": KEY},
    )
    vbench("gate", tmp_path / "mended")


@pytest.mark.heavy
def test_the_example_on_a_real_model_server(vbench, tmp_path):
    compare(vbench, tmp_path / "run", EXAMPLE / "online.toml", EXAMPLE / "local.toml", *PROBES)
    assert "system: Memory" in vbench("gate", tmp_path / "run", expect=1).stdout


def test_history_tools_and_text_added_to_the_question_are_blocks():
    def chat(*messages, **more):
        roles = ("user", "assistant", "user")[-len(messages) :]
        return {
            "messages": [{"role": r, "content": text} for r, text in zip(roles, messages, strict=True)],
            **more,
        }

    tool = {"type": "function", "function": {"name": "timer"}}
    full = blocks_of(
        [chat("classify"), chat("Hi", "Hello", "<memory>Likes tea</memory>\n\nWhy?", tools=[tool])], "Why?"
    )
    bare = blocks_of([chat("Why?")], "Why?")
    assert [(each["how"], each["block"]) for each in differences(bare, full, None)] == [
        ("lacks", "history"),
        ("lacks", "added to the question: memory"),
        ("lacks", "tool: timer"),
    ]
    assert len(differences(bare, full, "tool")) == 2
    assert blocks_of([chat("Hi", "Hello", "Why?")], "Why?") == blocks_of([chat("Hi", "Hey", "Why?")], "Why?")


def test_a_misspelt_column_is_refused(vbench, tmp_path):
    (tmp_path / "probes.csv").write_text("text,mustt\nWho are you?,Juniper\n")
    refused = vbench(
        "compare", "--suite", "parity", "--option", f"probes={tmp_path / 'probes.csv'}", expect=2
    )
    assert "'must'" in refused.stderr
