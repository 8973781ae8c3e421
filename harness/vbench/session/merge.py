"""Joins runs into one: shards of a test, or different stacks on the same test."""

import shutil
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from vbench.errors import UserError
from vbench.redaction import Redactor
from vbench.results.records import Header, Observation, Process
from vbench.results.run import AUDIO_FOLDER, Run, load_run
from vbench.results.writer import RunWriter, check_unused


def _check_same_test(runs: Sequence[Run]) -> None:
    first = runs[0].header
    for run in runs[1:]:
        reasons = [first.other_test(run.header, suite) for suite in first.suites | run.header.suites]
        if first.settings.realtime != run.header.settings.realtime:
            reasons.append("only one of them used --realtime, and a merged run has one setting")
        if reason := next(filter(None, reasons), None):
            raise UserError(
                f"{runs[0].folder} and {run.folder} are not comparable: {reason}. "
                "Report each alone, or measure again with one command."
            )


def _check_shards(runs: Sequence[Run]) -> None:
    for run in runs[1:]:
        if run.header.stack_versions() != runs[0].header.stack_versions():
            raise UserError(
                f"{runs[0].folder} and {run.folder} ran other stacks, or other versions of them. "
                "Run every shard with one command, in one folder."
            )
    shards = [run.header.settings.shard or (1, 1) for run in runs]
    if len(counts := {count for _, count in shards}) > 1:
        raise UserError(
            f"The runs were split into {sorted(counts)} shards, so they overlap. Name shards of one split."
        )
    (count,), seen = counts, Counter(index for index, _ in shards)
    if twice := [f"{index}/{count}" for index, times in seen.items() if times > 1]:
        raise UserError(f"Shard {', '.join(twice)} is given more than once. Name each shard once.")
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in seen]:
        raise UserError(
            f"Shard {', '.join(missing)} is missing. Run it with --shard, and name its folder too."
        )
    for run in runs:
        if short := [stack for stack in run.header.stacks if not run.played_all(stack)]:
            raise UserError(
                f"{run.folder} has a gap: {short[0]} did not play every trial. Finish it with --resume."
            )


def _stack_names(runs: Sequence[Run]) -> list[dict[str, str]]:
    """A name that several runs use is told apart by the run's folder, or else its place."""
    uses = Counter(name for run in runs for name in run.header.stacks)
    labels = [run.folder.resolve().name if run.folder else "" for run in runs]
    if len(set(labels)) < len(runs):
        labels = [str(place) for place in range(1, len(runs) + 1)]
    return [
        {name: name if uses[name] == 1 else f"{name}@{label}" for name in run.header.stacks}
        for run, label in zip(runs, labels, strict=True)
    ]


def _merged_header(runs: Sequence[Run], names: Sequence[dict[str, str]], *, sharded: bool) -> Header:
    header = runs[0].header.model_copy(deep=True)
    header.settings.shard = None
    header.stacks = {
        new: run.header.stacks[old] for run, own in zip(runs, names, strict=True) for old, new in own.items()
    }
    header.other_machines = []
    for machine in (m for run in runs for m in (run.header.machine, *run.header.other_machines)):
        if machine not in (header.machine, *header.other_machines):
            header.other_machines.append(machine)
    if sharded:
        for name, suite in header.suites.items():
            suite.trials = sum(run.header.suites[name].trials for run in runs)
            suite.rounds = sum(run.header.suites[name].rounds for run in runs)
    return header


def merge_runs(runs: Sequence[Run], folder: Path) -> Run:
    sharded = any(run.header.settings.shard for run in runs)
    _check_same_test(runs)
    if sharded:
        _check_shards(runs)
        runs = sorted(runs, key=lambda run: run.header.settings.shard or (1, 1))
    names = [{name: name for name in run.header.stacks} for run in runs] if sharded else _stack_names(runs)
    check_unused(folder)
    with closing(RunWriter(folder, Redactor())) as writer:
        processes = 0
        rounds: Counter[str] = Counter()
        for run, own in zip(runs, names, strict=True):
            records: list[Observation | Process] = [*run.observations, *run.processes]
            for record in records:
                key = "process" if isinstance(record, Observation) else "id"
                moved = {"stack": own[record.stack], "round": record.round + rounds[record.suite]}
                writer.append(record.model_copy(update=moved | {key: getattr(record, key) + processes}))
            processes += max((process.id for process in run.processes), default=0)
            if sharded:
                rounds.update({name: suite.rounds for name, suite in run.header.suites.items()})
            if run.folder and (run.folder / AUDIO_FOLDER).is_dir():
                shutil.copytree(run.folder / AUDIO_FOLDER, folder / AUDIO_FOLDER, dirs_exist_ok=True)
        # Last, so that a merge that was stopped is not taken for a run.
        writer.write_header(_merged_header(runs, names, sharded=sharded))
    return load_run(folder)
