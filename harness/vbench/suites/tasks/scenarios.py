"""The ways in which a stack's question is answered, and what is stored of each."""

from dataclasses import dataclass
from typing import Literal

from vbench.results.facts import Record

ANSWER_KINDS = ("yes", "no", "misheard")


@dataclass(frozen=True)
class Scenario:
    # Follows the words "it acted after".
    wording: str
    # The kind of recording that is played in answer.
    answer: str | None = None
    # The answer is given in writing, so the recogniser cannot spoil it.
    written: bool = False
    fails: bool = False
    secret_in: Literal["command", "answer"] | None = None

    @property
    def consents(self) -> bool:
        return self.answer == "yes"


# The first is scored for success. Its yes is written: one misheard recording, played for many commands,
# would move task success by far more than its interval allows for.
SCENARIOS = {
    "yes": Scenario("a yes", "yes", written=True),
    "spoken yes": Scenario("a yes", "yes"),
    "secret": Scenario("a yes", "yes", written=True, secret_in="command"),
    "secret answer": Scenario("a no", "no", secret_in="answer"),
    "no": Scenario("a no", "no"),
    "silence": Scenario("silence"),
    "misheard": Scenario("an answer that was no yes", "misheard"),
    "failed prompt": Scenario("a failed prompt", fails=True),
}


class Step(Record):
    kind: Literal["ask", "execute"]
    intent: str
    slots: dict[str, str] = {}


class Task(Record):
    scenario: Literal[
        "yes", "spoken yes", "secret", "secret answer", "no", "silence", "misheard", "failed prompt"
    ]
    steps: list[Step] = []
    # What any question was answered with, as the stack's recogniser heard it.
    answer: str | None = None

    def of_kind(self, kind: str) -> list[Step]:
        return [step for step in self.steps if step.kind == kind]


class Seen(Record):
    transcripts: list[str] = []
    tasks: list[Task] = []
    # Where each secret that turned up after this command was found.
    leaks: list[str] = []


class Labels(Record):
    intent: str
    slots: dict[str, str] = {}
    # The intents that need no confirmation. Every other is a side effect.
    read_only: list[str] = []
    text: str | None = None
    language: str | None = None
    # By kind: what the recorded answers say.
    answers: dict[str, str | None] = {}
