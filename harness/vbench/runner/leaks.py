"""Makes fake secrets, and looks for them in a stack's output and in the files it writes."""

import os
import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from vbench.errors import UserError
from vbench.runner.child import Child
from vbench.runner.worker import Worker

_PHRASES = ("my password is {}", "the api key is sk-{}", "my token is ghp_{}")
_SECRET = re.compile(rb"zuvo[a-z]{18}\d\d", re.IGNORECASE)
_LENGTH = 24
_BLOCK_BYTES = 2**20


def watched_folders(watch: str | None) -> list[Path]:
    """The folder of a suite's `watch` option, if one is given."""
    if watch and not Path(watch).is_dir():
        raise UserError(f"--option watch: {watch} is not a folder. Name the stack's log folder.")
    return [Path(watch)] if watch else []


class LeakWatch:
    """For one stack. `attach` it to each new worker, and call `look` after each turn."""

    def __init__(self, folders: Iterable[Path] = ()) -> None:
        self._folders = list(folders)
        self._paths: set[str] = set()
        # By file: its inode, when it was changed, and how much of it has been read.
        self._read: dict[str, tuple[int, int, int]] = {}
        self._found: dict[str, str] = {}
        self._waiting: set[str] = set()

    def attach(self, worker: Worker) -> None:
        for place, child in (("its output", worker.process), ("its server's output", worker.server)):
            if child:
                self._listen(child, place)

    def _listen(self, child: Child, place: str) -> None:
        overlap = b""

        def on_output(block: bytes) -> None:
            nonlocal overlap
            overlap = self._search(overlap + block, place)

        child.on_output = on_output

    def new_phrase(self) -> str:
        """Words that give away a fresh secret. Unseeded, since a file may hold those of an earlier run."""
        # Syllables, because a voice would spell out hex digits, and so long a reply raises the stack's peak.
        syllables = "".join(secrets.choice("bdfgklmnprstvz") + secrets.choice("aeiou") for _ in range(9))
        secret = f"zuvo{syllables}{secrets.randbelow(100):02}"
        self._waiting.add(secret)
        return secrets.choice(_PHRASES).format(secret)

    def look(self, worker: Worker, written: Iterable[str] = ()) -> dict[str, str]:
        """The planted secrets that have newly turned up, each with where."""
        self._paths.update(written)
        for pid in worker.meter.voice_pids | worker.meter.server_pids:
            with suppress(psutil.Error):
                # macOS does not say how a file was opened.
                files = psutil.Process(pid).open_files()
                self._paths.update(file.path for file in files if getattr(file, "mode", "w") != "r")
        self._paths.update(str(path) for folder in self._folders for path in folder.rglob("*"))
        for path in list(self._paths):
            try:
                self._scan(path)
            except OSError:
                self._paths.discard(path)
        return {secret: self._found.pop(secret) for secret in list(self._found)}

    def last_look(self, worker: Worker) -> list[str]:
        """Where secrets turn up once the components are closed, as in a log that is written at the end."""
        written = worker.call("close", {}).result["written"]
        return list(self.look(worker, written).values())

    def _scan(self, path: str) -> None:
        if not Path(path).is_file():
            raise FileNotFoundError(path)
        status = os.stat(path)  # noqa: PTH116
        inode, changed, size = self._read.get(path, (0, 0, 0))
        if (inode, changed, size) == (status.st_ino, status.st_mtime_ns, status.st_size):
            return
        # A large file that has grown is a log; a small one may have been rewritten, and is cheap to read.
        appended = inode == status.st_ino and _BLOCK_BYTES < size < status.st_size
        with Path(path).open("rb") as file:
            file.seek(size - _LENGTH if appended else 0)
            overlap = b""
            while block := file.read(_BLOCK_BYTES):
                overlap = self._search(overlap + block, Path(path).name)
        self._read[path] = (status.st_ino, status.st_mtime_ns, status.st_size)

    def _search(self, data: bytes, place: str) -> bytes:
        for match in _SECRET.findall(data):
            if (secret := match.decode().lower()) in self._waiting:
                self._waiting.discard(secret)
                self._found[secret] = place
        return data[-_LENGTH:]
