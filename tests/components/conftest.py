import json
import subprocess
from pathlib import Path

import pytest

from scripted import write_manifest
from vbench.paths import BUILTIN_CLIPS
from vbench.stacks.environments import Environment
from vbench.stacks.prepare import prepare_stack
from vbench.stacks.selection import select_stacks


@pytest.fixture(scope="session")
def ready():
    """A built-in stack with its packages installed and its models fetched."""

    def prepare(name, *sets, tables=None):
        (stack,) = select_stacks([name], sets)
        return prepare_stack(stack, tables or stack.components, print)

    return prepare


@pytest.fixture(scope="session")
def python_with():
    return lambda *requires: Environment.of(requires).build("a test", print)


@pytest.fixture(scope="session")
def script():
    """Runs a file of this folder in a stack's interpreter, and returns what it printed."""

    def run(python, name, *args):
        command = [python, "-P", Path(__file__).parent / name, *args]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def check(vbench):
    """Runs `vbench check`, and returns its rows by table and check."""

    def run(stack, *sets, only=(), expect=0):
        flags = [*(f"--set={setting}" for setting in sets), *(f"--only={table}" for table in only)]
        rows = json.loads(vbench("check", stack, *flags, "--json", expect=expect).stdout)["checks"]
        return {(row["table"], row["check"]): row for row in rows}

    return run


@pytest.fixture
def two_requests(tmp_path):
    """A manifest of two finished requests, which no stack should cut off."""
    folder = BUILTIN_CLIPS / "requests"
    rows = map(json.loads, (folder / "manifest.jsonl").read_text("utf-8").splitlines()[:2])
    return write_manifest(
        tmp_path, [{**row, "audio_filepath": str(folder / row["audio_filepath"])} for row in rows]
    )
