"""The standard protocol, which makes one person's run comparable with another's."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from vbench.errors import UserError
from vbench.results.records import METHOD, Header
from vbench.results.run import HEADER_FILE, Run, load_run
from vbench.results.submission import Skipped
from vbench.session.plan import Order, plan_suites

STANDARD = Order(clips=["requests"], limit=48, rounds=3, realtime=True)
# Parakeet on MLX needs a Mac's GPU to be the stack that people mean.
STACKS = ("lite-timer", "lite-smart", "parakeet" if sys.platform == "darwin" else "parakeet-onnx", "baseline")


@dataclass(frozen=True)
class StandardTest:
    digest: str
    # By trial: its text and speech end.
    labels: Mapping[str, Mapping[str, Any]]


@cache
def standard_test() -> StandardTest:
    (planned,) = plan_suites(STANDARD)
    return StandardTest(planned.record().digest, {trial.id: trial.given for trial in planned.plan.trials})


def follows_protocol(header: Header, test: StandardTest) -> bool:
    suite, settings = header.suites["loop"], header.settings
    return (
        (suite.digest, suite.trials, suite.rounds) == (test.digest, len(test.labels), STANDARD.rounds)
        and (settings.normalizer, settings.seed, settings.realtime)
        == (STANDARD.normalizer, STANDARD.seed, True)
        and header.method == METHOD
        and not header.other_machines
    )


def marks(run: Run, stack: str, test: StandardTest) -> list[str]:
    """Why a stack's figures take no rank."""
    cores = run.header.machine.cores
    states = [process.disturbances for process in run.processes if process.stack == stack]
    found = [] if follows_protocol(run.header, test) else ["off protocol"]
    found += dict.fromkeys(kind for state in states for kind in state.troubles(cores))
    return found + ([] if (status := run.status(stack)) == "ok" else [status])


def _finished(folder: Path) -> bool:
    run = load_run(folder) if (folder / HEADER_FILE).exists() else None
    return run is not None and all(run.status(stack) != "incomplete" for stack in run.header.stacks)


def run_protocol(
    names: Sequence[str], folder: Path, say: Callable[[str], None]
) -> tuple[Run, dict[str, Skipped]]:
    """The run goes in `folder` with a number added. One that was stopped there is continued."""
    from vbench.runner.machine import current_warnings, describe_machine
    from vbench.session.session import measure
    from vbench.stacks.prepare import check_stack
    from vbench.stacks.readiness import fits
    from vbench.stacks.selection import select_stacks
    from vbench.suites.suite import PIPELINE

    memory_gib = describe_machine().memory_gib
    chosen: list[str] = []
    skipped: dict[str, Skipped] = {}
    for name in names or STACKS:
        (stack,) = select_stacks([name])
        if not fits(stack.memory_gib or 0, memory_gib):
            skipped[stack.name] = "does not fit in memory"
            say(f"Skipping {stack.name}: it needs about {stack.memory_gib:g} of these {memory_gib:g} GiB.")
            continue
        try:
            check_stack(stack, PIPELINE)
            chosen.append(name)
        except UserError as error:
            skipped[stack.name] = "cannot run or be fetched here"
            say(f"Skipping {error}")
    if not chosen:
        raise UserError(
            "None of the stacks can run here. `vbench doctor` shows which can; name one with --stack."
        )
    for warning in current_warnings():
        say(f"This would leave the run unranked. {warning}")
    folders = (folder.with_name(f"{folder.name}-{number}") for number in count(1))
    out = next(each for each in folders if not _finished(each))
    return measure(replace(STANDARD, stacks=chosen, out=out, resume=True), say), skipped
