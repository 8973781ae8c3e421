"""What a brain that carries out commands is given to act with. docs/tasks.md describes it."""

from collections.abc import Mapping
from typing import Protocol

Slots = Mapping[str, str]


class Host(Protocol):
    """A brain takes part by having `connect(host)`, and calling these before its `reply` ends."""

    def ask(self, intent: str, slots: Slots, question: str = "") -> str | None:
        """Asks whether to do this. Returns the words heard in answer, or None for silence, and may raise."""

    def execute(self, intent: str, slots: Slots) -> None:
        """Does it."""
