"""Carries a committed turn through the recogniser, the brain and the synthesiser."""

import threading
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from dataclasses import dataclass

from vbench.worker.agent import Output
from vbench.worker.calls import chunks_of, closing_stream, transcript_of
from vbench.worker.rig import Model, blame
from vbench.worker.sentences import sentences
from vbench.worker.settings import Audio


@dataclass
class Reply:
    number: int
    committed: bool = False
    cancelled: bool = False
    # The recogniser's text and when it started, held back until the turn is committed.
    recognised: tuple[str, float] | None = None
    began_playing: float | None = None
    tasks: int = 0


class Responder:
    def __init__(self, models: Mapping[str, Model], output: Output, lock: threading.Condition) -> None:
        self._models = models
        self._output = output
        self._lock = lock
        self._numbered = 0
        self.tasks = 0

    def spawn(self, table: str, work: Callable[[], None], reply: Reply | None = None) -> None:
        """Runs the work on that model's thread, while the caller goes on listening."""

        def count(change: int) -> None:
            with self._lock:
                self.tasks += change
                if reply:
                    reply.tasks += change
                self._lock.notify_all()

        def task() -> None:
            try:
                with blame(table):
                    work()
            except Exception as error:
                # Cancelling may well break the stream that a brain is reading.
                if not (reply and reply.cancelled and table == "brain"):
                    self._output.fail(error)
            finally:
                count(-1)

        count(+1)
        self._models[table].submit(task)

    def recognise(self, audio: Audio) -> Reply:
        """Starts on a turn. Nothing goes further than the recogniser until `commit`."""
        self._numbered += 1
        reply = Reply(self._numbered)

        def work() -> None:
            if reply.cancelled and not reply.committed:
                return
            since = self._output.now()
            text = transcript_of(self._models["asr"].component, audio)
            with self._lock:
                reply.recognised = (text, since)
                self._answer_if_ready(reply)

        self.spawn("asr", work, reply)
        return reply

    def commit(self, reply: Reply) -> None:
        reply.committed = True
        self._answer_if_ready(reply)

    def cancel(self, reply: Reply) -> None:
        reply.cancelled = True
        brain = self._models["brain"].component
        if reply.committed and reply.tasks and hasattr(brain, "cancel"):
            with blame("brain"):
                brain.cancel()

    def _answer_if_ready(self, reply: Reply) -> None:
        if reply.committed and reply.recognised:
            text, since = reply.recognised
            self._output.event("transcript", since=since, reply=reply.number, text=text)
            if text.strip():
                self.spawn("brain", lambda: self._think(text.strip(), reply), reply)

    def _think(self, text: str, reply: Reply) -> None:
        if reply.cancelled:
            return
        since = self._output.now()
        with closing(self._tokens(text, reply, since)) as tokens:
            for sentence in sentences(tokens):
                if reply.cancelled:
                    return
                self._output.event("sentence", since=since, reply=reply.number, text=sentence)
                self._say(sentence, reply)

    def _tokens(self, text: str, reply: Reply, since: float) -> Generator[str, None, None]:
        brain = self._models["brain"].component
        count = 0
        with closing(closing_stream(brain.reply(text))) as pieces:
            for piece in pieces:
                if reply.cancelled:
                    return
                if not isinstance(piece, str):
                    raise TypeError(f"reply() must yield str, not {type(piece).__name__}")
                if piece and not count:
                    self._output.event("first_token", since=since, reply=reply.number)
                count += bool(piece)
                yield piece
        # Only a brain knows what a token is: a piece may be a word, or the whole reply.
        tokens = brain.usage().get("tokens") if hasattr(brain, "usage") else None
        self._output.event("brain_done", reply=reply.number, value=tokens)

    def _say(self, sentence: str, reply: Reply) -> None:
        tts = self._models["tts"].component

        def work() -> None:
            if reply.cancelled:
                return
            since = self._output.now()
            with closing(chunks_of(tts, sentence)) as chunks:
                for chunk in chunks:
                    with self._lock:
                        if reply.cancelled:
                            return
                        if reply.began_playing is None:
                            reply.began_playing = self._output.now()
                            self._output.event("first_chunk", since=since, reply=reply.number)
                        self._output.play(chunk, int(tts.sample_rate))

        self.spawn("tts", work, reply)
