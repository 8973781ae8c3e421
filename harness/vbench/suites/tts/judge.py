"""The recogniser that hears every voice, in a process of its own that no figure includes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vbench.clips.audio import resample
from vbench.errors import UserError, say
from vbench.runner.worker import StackFailure, Worker, for_tables, run_one_off_work
from vbench.stacks.prepare import check_stack, prepare_stack
from vbench.stacks.selection import select_stacks
from vbench.stacks.stack import ReadyStack, Stack
from vbench.suites.common.playing import transcribe
from vbench.worker.settings import RATE, Audio

DEFAULT = Path(__file__).with_name("judge.toml")
_TABLES = ("asr",)


@contextmanager
def _blaming_the_judge() -> Iterator[None]:
    try:
        yield
    except StackFailure as failure:
        raise UserError(
            f"The recogniser that judges speech failed ({failure}). Mend it, or use --option judge=none."
        ) from None


def choose(name: str | None) -> Stack:
    (stack,) = select_stacks([name or str(DEFAULT)])
    check_stack(stack, _TABLES)
    return stack


def prepare(name: str | None) -> ReadyStack:
    ready = prepare_stack(choose(name), _TABLES, say)
    with _blaming_the_judge():
        return run_one_off_work(for_tables(ready, _TABLES))


@contextmanager
def started(ready: ReadyStack) -> Iterator[Worker]:
    with Worker(ready) as judge:
        with _blaming_the_judge():
            judge.load()
        yield judge


def hear(judge: Worker, speech: Audio, rate: int) -> tuple[str, float]:
    """The transcript, and the CPU time that it took."""
    with _blaming_the_judge():
        reply = transcribe(judge, resample(speech, rate, RATE))
    return reply.result["text"], reply.usage.cpu_s
