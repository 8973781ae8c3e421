"""Checks submissions one by one, and recomputes each stack's figures from its observations."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from vbench.analysis.metrics import Estimate, Row
from vbench.community.consistency import derived_problems, stored_problems
from vbench.community.packing import builtin_public_definitions
from vbench.community.protocol import StandardTest, follows_protocol, marks, standard_test
from vbench.errors import UserError
from vbench.results.facts import Machine
from vbench.results.submission import Submission, read_submission
from vbench.summary import Summary, summarize

MOST_FILES = 20_000
SHOWN = ("first_audio_ms.p50", "turn_end_ms.p50", "cutoff_rate", "missed_rate", "wer", "peak_footprint_mib")
# Starting more processes takes longer than checking this many files.
_WORTH_A_POOL = 100


@dataclass(frozen=True)
class Entry:
    """One stack of one submission."""

    file: str
    stack: str
    # What it is made of, by component.
    parts: str
    # It has a built-in stack's name, and other settings.
    modified: bool
    machine: Machine
    date: str
    # Entries with the same test heard and were scored alike.
    test: str
    standard: bool
    marks: list[str]
    figures: Mapping[str, Estimate]
    # With its server and its mapped weights.
    needs_mib: float | None
    fingerprint: str


@dataclass(frozen=True)
class Checked:
    file: str
    entries: Sequence[Entry] = ()
    skipped: Sequence[str] = ()
    refusal: str | None = None


def _fingerprint(rows: Sequence[Row]) -> str:
    """No two real runs take the same times to the microsecond, whatever else was edited."""
    times = sorted(round(row.get("first_audio_ms") or row.get("wall_s") or 0, 3) for row in rows)
    return hashlib.sha256(repr(times).encode()).hexdigest() if any(times) else ""


def _needs_mib(summary: Summary, stack: str) -> float | None:
    def peak(name: str) -> float | None:
        return summary.estimate(stack, summary.metrics[f"loop.{name}"]).value

    if (footprint := peak("peak_footprint_mib")) is None:
        return None
    return max(footprint, peak("resident_mib") or 0) + (peak("server_footprint_mib") or 0)


def _entries(
    file: str, submission: Submission, test: StandardTest, builtin: Mapping[str, Any]
) -> list[Entry]:
    run, header = submission.run(), submission.header
    summary, suite, settings = summarize(run, breakdowns=False), header.suites["loop"], header.settings
    described = (
        f"{suite.clips}, {suite.trials} turns, {'real time' if settings.realtime else 'idle time skipped'} "
        f"({suite.digest}, {settings.normalizer}, seed {settings.seed}, method {header.method}"
        f"{f', shard {settings.shard[0]}' if settings.shard else ''})"
    )
    entries = []
    for stack, record in header.stacks.items():
        rows = summary.trials(stack, "loop")
        if problem := next(derived_problems(stack, rows, settings.realtime), None):
            raise UserError(f"{file} is inconsistent: {problem}. Pack the run again.")
        uses = (table.get("use") for table in record.definition.values() if isinstance(table, dict))
        entries.append(
            Entry(
                file=file,
                stack=stack,
                parts=", ".join(dict.fromkeys(use for use in uses if isinstance(use, str))).replace(
                    "[omitted]", "own code"
                ),
                modified=builtin.get(stack, record.definition) != record.definition,
                machine=header.machine,
                date=header.created[:10],
                test=described,
                standard=follows_protocol(header, test),
                marks=marks(run, stack, test),
                figures={name: summary.estimate(stack, summary.metrics[f"loop.{name}"]) for name in SHOWN},
                needs_mib=_needs_mib(summary, stack),
                fingerprint=_fingerprint(rows),
            )
        )
    return entries


def check_file(path: Path, test: StandardTest, builtin: Mapping[str, Any]) -> Checked:
    try:
        submission = read_submission(path)
        if problem := next(stored_problems(submission, test), None):
            raise UserError(f"{path.name} is inconsistent: {problem}. Pack the run again.")
        skipped = [f"{stack} {reason}" for stack, reason in submission.skipped.items()]
        return Checked(path.name, _entries(path.name, submission, test, builtin), skipped)
    except UserError as error:
        return Checked(path.name, refusal=str(error).replace(str(path), path.name))
    except (ValueError, TypeError, LookupError, ArithmeticError) as error:
        # Whatever one stranger's file holds, the others' page is still built.
        return Checked(
            path.name, refusal=f"{path.name} gives no figures ({type(error).__name__}). Pack the run again."
        )


def _without_duplicates(files: Sequence[Checked]) -> list[Checked]:
    first_in: dict[str, str] = {}
    kept = []
    for checked in files:
        prints = [entry.fingerprint for entry in checked.entries if entry.fingerprint]
        if twin := next((first_in[each] for each in prints if each in first_in), None):
            kept.append(
                Checked(checked.file, refusal=f"{checked.file} duplicates a run in {twin}. Remove one.")
            )
        else:
            first_in.update(dict.fromkeys(prints, checked.file))
            kept.append(checked)
    return kept


def check_folder(folder: Path) -> list[Checked]:
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Name the folder that holds the submissions.")
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() == ".json")
    if not 0 < len(paths) <= MOST_FILES:
        raise UserError(
            f"{folder} holds {len(paths):,} .json files. Name a folder with 1 to {MOST_FILES:,} submissions."
        )
    check = partial(check_file, test=standard_test(), builtin=builtin_public_definitions())
    if len(paths) < _WORTH_A_POOL:
        return _without_duplicates(list(map(check, paths)))
    with ProcessPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        return _without_duplicates(list(pool.map(check, paths, chunksize=20)))
