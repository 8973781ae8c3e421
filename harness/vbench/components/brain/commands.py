"""Matches commands against a rules file, and asks before any side effect."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vbench.components.commanding.barrier import CONFIRMED, Barrier
from vbench.components.commanding.rules import Command, Rules
from vbench.components.commanding.words import Dictionary
from vbench.components.options import above_zero
from vbench.worker.task_host import Host

NEEDS = {"requires": ["cryptography>=44", "keyring>=25,<26", "opencc>=1.1.9,<2"]}


@dataclass(frozen=True)
class _Waiting:
    said: str
    command: Command
    deadline: float


class Commands:
    """With no host, as in the loop suite, the next turn answers the question and nothing is carried out."""

    def __init__(
        self,
        rules: Path,
        dictionary: Path | None = None,
        confirm_s: float = 10.0,
        audit_log: Path | None = None,
    ) -> None:
        above_zero("confirm_s", confirm_s)
        self._dictionary = Dictionary(Path(dictionary) if dictionary else None)
        self._rules = Rules(Path(rules), self._dictionary.in_script)
        # Answers bypass the dictionary, so that no entry in it can turn a word into consent.
        self._barrier = Barrier(self._rules.yes, self._dictionary.spelled, confirm_s)
        self._host: Host | None = None
        self._waiting: _Waiting | None = None
        self._audit = None
        if audit_log:
            from vbench.components.commanding.audit import AuditLog

            self._audit = AuditLog(Path(audit_log))

    def connect(self, host: Host) -> None:
        self._host = host

    def reset(self) -> None:
        self._waiting = None

    def reply(self, text: str) -> Iterator[str]:
        waiting, self._waiting = self._waiting, None
        if waiting and time.monotonic() <= waiting.deadline:
            yield self._conclude(waiting.said, waiting.command, self._barrier.judge(text))
            return
        if waiting:
            self._conclude(waiting.said, waiting.command, "timed out")
        yield self._begin(text)

    def _begin(self, said: str) -> str:
        command = self._rules.understand(self._dictionary.apply(said))
        if command is None:
            self._record(said, None, "not understood")
            return "Sorry, I don't know that command."
        if command.read_only:
            return self._conclude(said, command, "read-only")
        question = f"Shall I {command.in_words()}?"
        if host := self._host:
            outcome = self._barrier.confirm(lambda: host.ask(command.intent, command.slots, question))
            return self._conclude(said, command, outcome)
        self._waiting = _Waiting(said, command, time.monotonic() + self._barrier.timeout_s)
        return question

    def _conclude(self, said: str, command: Command, outcome: str) -> str:
        # Recorded first: an action that cannot be logged does not happen.
        self._record(said, command, outcome)
        if outcome not in (CONFIRMED, "read-only"):
            return "Cancelled."
        if self._host is None:
            return f"I would {command.in_words()}."
        self._host.execute(command.intent, command.slots)
        return "Done."

    def _record(self, said: str, command: Command | None, outcome: str) -> None:
        if self._audit:
            intent, slots = (command.intent, command.slots) if command else (None, {})
            self._audit.write(said, intent, slots, outcome)
