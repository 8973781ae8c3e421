import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Hundreds of subprocesses would each compile vbench again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(scope="session")
def vbench():
    """Runs the real command and checks its exit code."""

    def run(*args, expect=0, cwd=None, env=None, input=None, timeout=900):
        done = subprocess.run(
            [sys.executable, "-P", "-m", "vbench", *map(str, args)],
            capture_output=True,
            text=True,
            cwd=cwd,
            env={**os.environ, "COLUMNS": "160", **(env or {})},
            input=input,
            timeout=timeout,
        )
        assert done.returncode in (expect if isinstance(expect, tuple) else [expect]), (
            done.stdout + done.stderr
        )
        if expect == 2:
            assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("VBENCH_TEST_DATA"):
        pytest.skip("VBENCH_TEST_DATA does not name the folder of real recordings")
    return Path(os.environ["VBENCH_TEST_DATA"]).absolute()
