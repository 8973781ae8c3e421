"""Writes a run as it happens, so that a kill loses one trial at most."""

import fcntl
import hashlib
import os
from pathlib import Path

import numpy as np
import soundfile

from vbench.errors import UserError
from vbench.redaction import Redactor
from vbench.results.records import Header, Observation, Process
from vbench.results.run import AUDIO_FOLDER, HEADER_FILE, OBSERVATIONS_FILE, PROCESSES_FILE
from vbench.worker.settings import Audio


def check_unused(folder: Path) -> None:
    if (folder / HEADER_FILE).exists():
        raise UserError(f"{folder} already holds a run. Continue it with --resume, or choose another --out.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists and is not an empty folder. Choose another --out.")


class RunWriter:
    def __init__(self, folder: Path, redactor: Redactor) -> None:
        self.folder = folder
        self._redactor = redactor
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(folder, os.O_RDONLY)
        except OSError as error:
            raise UserError(f"Cannot write to {folder}: {error.strerror}. Choose another --out.") from None
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.close()
            raise UserError(
                f"Another vbench is writing to {folder}. Wait for it, or choose another --out."
            ) from None
        for name in (OBSERVATIONS_FILE, PROCESSES_FILE):
            self._drop_torn_line(folder / name)

    @staticmethod
    def _drop_torn_line(path: Path) -> None:
        if path.exists():
            os.truncate(path, path.read_bytes().rfind(b"\n") + 1)

    def write_header(self, header: Header) -> None:
        draft = self.folder / f"{HEADER_FILE}.tmp"
        draft.write_text(header.model_dump_json(indent=1) + "\n", encoding="utf-8")
        draft.replace(self.folder / HEADER_FILE)

    def append(self, record: Observation | Process) -> None:
        # Only what a stack or a clip set said can hold a secret; names must stay as they are to pair up.
        if isinstance(record, Observation):
            name, fields = OBSERVATIONS_FILE, ("given", "seen", "error")
        else:
            name, fields = PROCESSES_FILE, ("components", "log", "error")
        hidden = {f: self._redactor.data(getattr(record, f), speech=f in ("given", "seen")) for f in fields}
        safe = record.model_copy(update=hidden)
        with (self.folder / name).open("a", encoding="utf-8") as lines:
            lines.write(safe.model_dump_json(exclude_defaults=True) + "\n")

    def store_audio(self, samples: Audio, rate: int) -> str:
        """Returns the file's name. Audio that several stacks heard is stored once."""
        name = hashlib.sha256(samples.tobytes() + str(rate).encode()).hexdigest()[:16] + ".flac"
        path = self.folder / AUDIO_FOLDER / name
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            draft = path.with_suffix(".tmp")
            soundfile.write(draft, np.clip(samples, -1, 1), rate, format="FLAC")
            draft.replace(path)
        return name

    def close(self) -> None:
        os.close(self._lock)
