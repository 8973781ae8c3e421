"""Records and locks in vbench's cache, which several runs may share."""

import fcntl
import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vbench.errors import UserError
from vbench.paths import cache_dir

Say = Callable[[str], None]
MIB = 2**20


def cache_path(kind: str, *identity: Any) -> Path:
    return cache_dir() / kind / hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]


def read_record(path: Path) -> Any:
    """None if it is absent or damaged, so that the work is done again."""
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None


def write_record(path: Path, record: Any) -> None:
    with _writing(path):
        partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
        partial.write_text(json.dumps(record), encoding="utf-8")
        partial.replace(path)


@contextmanager
def locked(path: Path, say: Say) -> Iterator[int]:
    """Yields the lock's descriptor. A child that inherits it keeps the lock if we are killed."""
    with _writing(path), path.with_name(f"{path.name}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say("Waiting for another vbench that is preparing the same files")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield lock.fileno()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise UserError(
            f"cannot write to the cache {cache_dir()}: {error.strerror or error}. "
            "Free some space, or set VBENCH_CACHE to another folder."
        ) from error
