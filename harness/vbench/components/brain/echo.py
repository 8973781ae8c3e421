"""Repeats what it heard, at once, so that only the voice pipeline is measured."""

from collections.abc import Iterator


class Echo:
    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix

    def reply(self, text: str) -> Iterator[str]:
        yield self._prefix + text
