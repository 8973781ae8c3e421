"""What it would take to ship each stack, and how it failed, arranged for the page."""

import re
from dataclasses import dataclass
from typing import Any

import tomli_w

from vbench.results.facts import Licensed, StackFacts
from vbench.results.run import Run

# Worst first.
_FLAGGED = ("non-commercial", "copyleft", "weak-copyleft")
_MOST_ERRORS = 5
# A page gets shared, and a folder may name its owner.
_FOLDERS = re.compile(r'"/[^"\n]*/')
_LOG_LINES = 40
_LOG_CHARACTERS = 6000


@dataclass(frozen=True)
class Shipping:
    stack: str
    description: str
    facts: StackFacts
    # None if no worker got far enough to say.
    torch_imported: bool | None
    components: dict[str, dict[str, Any]]
    restricted: list[Licensed]
    unknown: int
    definition: str


@dataclass(frozen=True)
class Failure:
    stack: str
    errors: list[str]
    errors_left_out: int
    log: str


def _shipping(run: Run, stack: str) -> Shipping:
    record = run.header.stacks[stack]
    processes = [process for process in run.processes if process.stack == stack]
    torch = [process.torch_imported for process in processes if process.torch_imported is not None]
    licensed = [*record.facts.models, *record.facts.packages]
    return Shipping(
        stack,
        record.description,
        record.facts,
        any(torch) if torch else None,
        {table: said for process in processes for table, said in process.components.items()},
        [item for terms in _FLAGGED for item in licensed if item.terms == terms],
        sum(item.terms == "unknown" for item in licensed),
        _FOLDERS.sub(r'"…/', tomli_w.dumps(record.definition)),
    )


def shipping(run: Run) -> list[Shipping]:
    return [_shipping(run, stack) for stack in run.header.stacks]


def failures(run: Run) -> list[Failure]:
    found = []
    for stack in run.header.stacks:
        if errors := run.errors(stack):
            log = next(
                (process.log for process in run.processes if process.stack == stack and process.log), ""
            )
            end = "\n".join(log[-_LOG_CHARACTERS:].splitlines()[-_LOG_LINES:])
            found.append(Failure(stack, errors[:_MOST_ERRORS], len(errors[_MOST_ERRORS:]), end))
    return found
