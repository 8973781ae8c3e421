"""Shows how far a run has come. It draws only between trials, so that it never competes with a stack."""

import sys
import time
from collections.abc import Callable
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn
from rich.progress import Progress as Bar

_LINE_INTERVAL_S = 30


class Progress:
    """A bar on a terminal, and an occasional line through `say` in a log or a notebook."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._bar = Bar(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("{task.fields[left]}"),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
        )
        self._on_terminal = sys.stderr.isatty()
        self._task = self._bar.add_task("", left="")
        self._description = ""
        self._total = self._done = 0
        self._started = self._said = time.monotonic()

    def __enter__(self) -> Self:
        if self._on_terminal:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._on_terminal:
            self._bar.stop()

    def begin(self, total: int) -> None:
        self._total = total

    def forget(self, unplayed: int) -> None:
        self._total -= unplayed

    def describe(self, description: str) -> None:
        self._description = description
        self._show(always=True)

    def advance(self) -> None:
        self._done += 1
        self._show(always=False)

    def _time_left(self) -> str:
        if not self._done:
            return ""
        seconds = round((time.monotonic() - self._started) / self._done * (self._total - self._done))
        return f"{seconds // 60}:{seconds % 60:02} left"

    def _show(self, *, always: bool) -> None:
        left = self._time_left()
        if self._on_terminal:
            self._bar.update(
                self._task, description=self._description, completed=self._done, total=self._total, left=left
            )
            self._bar.refresh()
        elif always or time.monotonic() - self._said > _LINE_INTERVAL_S:
            self._said = time.monotonic()
            self._say(f"{self._description} ({self._done}/{self._total}{left and ', '}{left})")
