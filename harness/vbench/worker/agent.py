"""The agent interface: audio in, audio and events out. Suites measure through it."""

from typing import Any, Protocol

from vbench.worker.settings import Audio


class Output(Protocol):
    """Where an agent speaks. Any thread may call it."""

    def play(self, chunk: Audio, sample_rate: int) -> None:
        """Queues audio behind what is already playing."""

    def silence(self) -> None:
        """Stops the speaker, and drops what is queued."""

    def event(self, name: str, **fields: Any) -> None:
        """Notes that something has just happened, such as "commit", or "transcript" with its `text`.

        `at` dates it earlier, `since` is when the work began, and `reply` numbers the reply it belongs to.
        """

    def fail(self, error: BaseException) -> None:
        """Fails this turn, from a thread on which raising would reach nobody."""

    def now(self) -> float:
        """Seconds since the first sample was captured."""

    def queued_s(self) -> float:
        """How long the speaker will go on playing."""

    def played(self) -> Audio:
        """What the speaker played, at 16 kHz, while the latest frame was captured."""


class Agent(Protocol):
    """Built once a process. It may have a `busy` attribute, true while a reply or transcript is to come."""

    def start(self, output: Output) -> None:
        """Begins a conversation. The clock starts when this returns; earlier output is dropped."""

    def hear(self, frame: Audio) -> None:
        """Takes 512 samples at 16 kHz, as a microphone finishes capturing them."""

    def stop(self) -> None:
        """Ends the conversation, and any work on it."""
