"""Reads a run folder. Every consumer goes through `load_run`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import ValidationError

from vbench.errors import UserError
from vbench.results.facts import Record
from vbench.results.records import FORMAT, Header, Observation, Process

HEADER_FILE = "run.json"
OBSERVATIONS_FILE = "observations.jsonl"
PROCESSES_FILE = "processes.jsonl"
AUDIO_FOLDER = "audio"
REPORT_FILE = "report.html"

Status = Literal["ok", "failed", "incomplete"]
R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Run:
    header: Header
    observations: list[Observation]
    processes: list[Process]
    # None for a run that exists only in memory, such as a submission's.
    folder: Path | None = None

    @property
    def report_path(self) -> Path:
        return (self.folder or Path()) / REPORT_FILE

    def errors(self, stack: str) -> list[str]:
        """Each distinct failure of a stack, the first first."""
        records: list[Observation | Process] = [*self.observations, *self.processes]
        return list(dict.fromkeys(r.error for r in records if r.stack == stack and r.error))

    def status(self, stack: str) -> Status:
        if self.errors(stack):
            return "failed"
        return "ok" if self.played_all(stack) else "incomplete"

    def played_all(self, stack: str) -> bool:
        played = sum(o.stack == stack and not o.cold for o in self.observations)
        return played >= sum(suite.trials for suite in self.header.suites.values())

    def audio_path(self, name: str | None) -> Path | None:
        """The stored file that an observation names, if it is there."""
        if not name or self.folder is None:
            return None
        path = self.folder / AUDIO_FOLDER / Path(name).name
        return path if path.is_file() else None


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    field = ".".join(map(str, problem["loc"]))
    return f"{field}: {problem['msg']}" if field else problem["msg"]


def check_format(stored: object, source: Path) -> None:
    version = stored.get("format") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise UserError(
            f"{source} has format {version}, and this vbench reads up to {FORMAT}. Upgrade vbench."
        )
    if version != FORMAT:
        raise UserError(f"{source} has no valid 'format' field, so vbench did not write it.")


def _read_header(path: Path) -> Header:
    try:
        stored = json.loads(path.read_bytes())
        check_format(stored, path)
        return Header.model_validate(stored)
    except ValidationError as error:
        raise UserError(f"{path}: {first_problem(error)}. Restore the file, or measure again.") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid JSON ({error}). Restore the file, or measure again.") from None


def _read_lines(path: Path, record: type[R]) -> Iterator[R]:
    if not path.exists():
        return
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                yield record.model_validate_json(line)
            except ValidationError as error:
                if not line.endswith(b"\n"):
                    return  # A kill tore the last line; --resume plays that trial again.
                raise UserError(
                    f"{path}, line {number}: {first_problem(error)}. Restore the file, or measure again."
                ) from None


def load_run(folder: Path | str) -> Run:
    folder = Path(folder)
    if folder.is_file() and folder.name in (HEADER_FILE, REPORT_FILE):
        folder = folder.parent
    if not (folder / HEADER_FILE).is_file():
        raise UserError(
            f"{folder} is not a run: it has no {HEADER_FILE}. Name a folder that `vbench compare` wrote."
        )
    header = _read_header(folder / HEADER_FILE)
    processes = {process.id: process for process in _read_lines(folder / PROCESSES_FILE, Process)}
    observations = {
        (o.stack, o.suite, o.trial, o.process, o.cold): o
        for o in _read_lines(folder / OBSERVATIONS_FILE, Observation)
    }
    # A load that failed is no result once --resume has got past it.
    last_loaded = {(p.stack, p.suite): p.id for p in processes.values() if p.load}
    kept = [p for p in processes.values() if p.load or p.id > last_loaded.get((p.stack, p.suite), -1)]
    return Run(header, list(observations.values()), kept, folder)
