import json
import textwrap

import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file under the working directory, which is a fresh folder."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    return write_file


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def own_stack(write):
    """A stack of one class of the user's, which has the given NEEDS."""

    def make(needs=None, top="", table="", name="own"):
        source = f"""
            NEEDS = {json.dumps(needs or {})}
            class Ears:
                def __init__(self, model: str | None = None, voice: str = "a"): ...
        """
        write(f"{name}.py", source)
        return write(f"{name}.toml", f'{top}\n[asr]\nuse = "{name}.py:Ears"\n{table}\n')

    return make
