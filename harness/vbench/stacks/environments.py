"""Python environments, built by uv and cached by what they hold."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.specifiers import SpecifierSet

from vbench.errors import UserError
from vbench.redaction import Redactor
from vbench.stacks.cache import Say, cache_path, locked

WORKER_PYTHON = ">=3.11"
# Model libraries publish wheels for a new Python late, so built-in components stay on one known to have them.
TESTED_PYTHON = "<3.14"
# These change what gets installed, so each setting has its own environment.
_UV_SETTINGS = ("UV_TORCH_BACKEND", "UV_EXCLUDE_NEWER", "UV_RESOLUTION", "UV_PRERELEASE")
_UV_FILES = ("UV_CONSTRAINT", "UV_OVERRIDE")


@dataclass(frozen=True)
class Environment:
    requires: tuple[str, ...]
    # Version specifiers that the interpreter must meet.
    python_versions: str

    @classmethod
    def of(cls, requires: Iterable[str], python_versions: Iterable[str] = ()) -> "Environment":
        versions = SpecifierSet(",".join([WORKER_PYTHON, *python_versions]))
        return cls(tuple(sorted({"numpy", *requires})), str(versions))

    @property
    def folder(self) -> Path:
        base = [str(Path(sys.executable).resolve()), sys.version] if self._ours_fits else self.python_versions
        settings = [os.environ.get(name, "") for name in _UV_SETTINGS]
        files = [Path(file) for name in _UV_FILES for file in os.environ.get(name, "").split()]
        texts = [file.read_bytes().hex() if file.is_file() else str(file) for file in files]
        local = [Path(text) for text in self.requires if text.startswith("/")]
        metadata = [path / "pyproject.toml" if path.is_dir() else path for path in local]
        changed = [path.stat().st_mtime_ns for path in metadata if path.exists()]
        return cache_path("environments", self.requires, base, settings, texts, changed)

    @property
    def python(self) -> Path:
        return self.folder / "bin" / "python"

    @property
    def is_built(self) -> bool:
        return (self.folder / "complete").exists() and self.python.exists()

    def build(self, owner: str, say: Say) -> Path:
        """Returns the interpreter. Built in place, since installed scripts hold their own path."""
        if self.is_built:
            return self.python
        with locked(self.folder, say) as lock:
            if not self.is_built:
                say(f"Installing packages for {owner}")
                shutil.rmtree(self.folder, ignore_errors=True)
                failure = f"{owner}: its packages could not be installed"
                python = sys.executable if self._ours_fits else self.python_versions
                run_uv(["venv", "--no-project", "--python", python, str(self.folder)], failure, "", lock, say)
                # Compiling now keeps that work out of the first load time.
                install = ["pip", "install", "--python", str(self.python), "--compile-bytecode", "-r", "-"]
                run_uv(install, failure, self._lines, lock, say)
                (self.folder / "complete").write_text(self._lines, encoding="utf-8")
        return self.python

    def resolve(self, owner: str, target_platform: str | None = None) -> list[str]:
        """The pinned packages that building would install, here or on one of uv's target platforms."""
        arguments = ["pip", "compile", "-", "--no-header", "--no-annotate", "--python", sys.executable]
        if not self._ours_fits:
            oldest_first = (f"3.{minor}" for minor in range(11, 30))
            fitting = list(SpecifierSet(self.python_versions).filter(oldest_first))
            arguments += ["--python-version", fitting[0]] if fitting else []
        arguments += ["--python-platform", target_platform] if target_platform else []
        lines = run_uv(arguments, f"{owner}: its packages cannot be installed here", self._lines)
        return [line for line in lines if re.match(r"[\w.-]+(==| @ )|-e ", line)]

    @property
    def _ours_fits(self) -> bool:
        return SpecifierSet(self.python_versions).contains(platform.python_version(), prereleases=True)

    @property
    def _lines(self) -> str:
        """A local project is installed as editable, so that a run never measures a stale copy."""
        lines = []
        for text in self.requires:
            editable = "-e " if text.startswith("/") and Path(text).is_dir() else ""
            lines.append(editable + Path(text).as_uri() if text.startswith("/") else text)
        return "\n".join(lines) + "\n"


def run_uv(
    arguments: Sequence[str], failure: str, stdin: str = "", lock: int | None = None, say: Say | None = None
) -> list[str]:
    """Returns the lines that uv printed. It announces each large download, which `say` passes on."""
    from uv import find_uv_bin

    lines = []
    with tempfile.TemporaryFile() as given:
        given.write(stdin.encode())
        given.seek(0)
        process = subprocess.Popen(
            [find_uv_bin(), "--color", "never", *arguments],
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            pass_fds=() if lock is None else (lock,),
        )
    with process:
        try:
            for line in process.stdout or ():
                lines.append(line.rstrip())
                if say and line.startswith("Downloading "):
                    say(f"  {lines[-1]}")
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        said = Redactor().text("\n".join(lines[-20:]))
        raise UserError(f"{failure}. Check `requires` and the network. uv said:\n{said}")
    return lines
