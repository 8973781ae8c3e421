"""Slips a fake secret into what a stack recognises, and notes which files it writes."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from vbench.worker.calls import transcript_of
from vbench.worker.rig import Rig
from vbench.worker.settings import Audio


@cache
def written_files() -> set[str]:
    """From the first call on, every file that Python code in this process opens for writing."""
    paths: set[str] = set()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            path = arguments[0]
        elif event in ("os.rename", "sqlite3.connect"):
            path = arguments[1 if event == "os.rename" else 0]
        else:
            return
        if isinstance(path, str | bytes | os.PathLike):
            paths.add(os.path.abspath(os.fsdecode(path)))  # noqa: PTH100

    sys.addaudithook(note)
    return paths


def take_written_files() -> list[str]:
    paths = written_files()
    return [paths.pop() for _ in range(len(paths))]


def flush_open_files() -> None:
    """What waits in a buffer would reach the disk when a real agent exits."""
    for item in gc.get_objects():
        # `isinstance` would wake the lazy proxies that some libraries keep.
        if type(item) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                item.flush()


class _Adding:
    def __init__(self, asr: Any, phrase: str) -> None:
        self._asr, self._phrase = asr, phrase

    def transcribe(self, audio: Audio) -> str:
        return f"{transcript_of(self._asr, audio)} {self._phrase}"

    def __getattr__(self, name: str) -> Any:
        return getattr(self._asr, name)


@contextmanager
def planted(rig: Rig, phrase: str | None) -> Iterator[None]:
    """No recogniser spells out a spoken key, so the phrase is added to its transcripts."""
    written_files()
    if phrase is None or "asr" not in rig.models:
        yield
        return
    model = rig.models["asr"]
    real, model.component = model.component, _Adding(model.component, phrase)
    try:
        yield
    finally:
        model.component = real
