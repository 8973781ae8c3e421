"""A submission: one small file with a loop run's observations. It comes from a stranger, so it is bounded."""

import json
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from vbench.errors import UserError
from vbench.results.facts import Record
from vbench.results.records import FORMAT, Header, Observation, Process
from vbench.results.run import Run, check_format, first_problem

LARGEST_MIB = 4
MOST_STACKS = 16
MOST_OBSERVATIONS = 5000

Skipped = Literal["does not fit in memory", "cannot run or be fetched here"]


class Submission(Record):
    format: int = FORMAT
    header: Header
    skipped: Annotated[dict[str, Skipped], Field(max_length=MOST_STACKS)] = {}
    processes: Annotated[list[Process], Field(max_length=MOST_OBSERVATIONS)]
    observations: Annotated[list[Observation], Field(max_length=MOST_OBSERVATIONS)]

    def run(self) -> Run:
        return Run(self.header, self.observations, self.processes)

    def text(self) -> str:
        """One record a line, so that a pull request can be read."""

        def lines(records: list[Process] | list[Observation]) -> str:
            return ",\n".join(record.model_dump_json(exclude_defaults=True) for record in records)

        return (
            f'{{"format": {self.format},\n"skipped": {json.dumps(self.skipped)},\n'
            f'"header": {self.header.model_dump_json()},\n'
            f'"processes": [\n{lines(self.processes)}\n],\n'
            f'"observations": [\n{lines(self.observations)}\n]}}\n'
        )


def read_submission(path: Path) -> Submission:
    try:
        if path.is_symlink() or not path.is_file():
            raise UserError(f"{path} is not a plain file. Give the file that `vbench submit` wrote.")
        if path.stat().st_size > LARGEST_MIB << 20:
            raise UserError(f"{path} is over the limit of {LARGEST_MIB} MiB. Submit fewer stacks or turns.")
        text = path.read_text(encoding="utf-8-sig")
        try:
            submission = Submission.model_validate_json(text)
        except ValidationError as error:
            # A newer format fails in ways that would only confuse.
            check_format(json.loads(text), path)
            raise UserError(f"{path} is malformed: {first_problem(error)}. Pack the run again.") from None
    except (OSError, ValueError, RecursionError) as error:
        raise UserError(f"{path} is not readable JSON ({str(error)[:100]}). Pack the run again.") from None
    for version in (submission.format, submission.header.format):
        check_format({"format": version}, path)
    return submission
