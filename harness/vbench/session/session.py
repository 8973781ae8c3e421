"""Runs a comparison from start to end: prepare, measure in alternating rounds, and report."""

from collections.abc import Callable, Mapping
from contextlib import closing
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from vbench import __version__
from vbench.errors import UserError
from vbench.redaction import Redactor
from vbench.results.records import Header, Process, StackRecord
from vbench.results.run import HEADER_FILE, Run, load_run
from vbench.results.writer import RunWriter, check_unused
from vbench.runner.machine import describe_machine, kept_awake
from vbench.runner.worker import StackFailure, for_tables, run_one_off_work
from vbench.session.plan import Order, Planned, PlannedSuite, make_plan
from vbench.session.progress import Progress
from vbench.session.rounds import Player
from vbench.stacks.prepare import prepare_stack
from vbench.stacks.stack import ReadyStack

RUNS_FOLDER = Path("runs")


class Interrupted(KeyboardInterrupt):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"Stopped. To go on, repeat the command with: --out {folder} --resume")


def new_run_folder() -> Path:
    stamp = datetime.now().strftime("%Y-%m-%d-%H%M%S")
    names = (stamp if number == 1 else f"{stamp}-{number}" for number in count(1))
    return next(RUNS_FOLDER / name for name in names if not (RUNS_FOLDER / name).exists())


def _header(planned: Planned, ready: Mapping[str, ReadyStack], redactor: Redactor) -> Header:
    header = Header(
        vbench=__version__,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        machine=describe_machine(),
        settings=planned.settings,
        suites={suite.suite.name: suite.record() for suite in planned.suites},
        stacks={
            name: StackRecord(
                description=r.stack.description,
                definition=redactor.definition(r.stack.definition),
                facts=r.facts,
            )
            for name, r in ready.items()
        },
    )
    return Header.model_validate_json(header.model_dump_json())


def _check_same_run(stored: Header, wanted: Header, folder: Path) -> None:
    def identity(header: Header) -> dict[str, object]:
        return {
            "stacks, or other versions of them": header.stack_versions(),
            "suites, clips or options": header.suites,
            "settings": header.settings,
            "machine": header.machine,
            "method version": header.method,
        }

    for what, value in identity(stored).items():
        if identity(wanted)[what] != value:
            raise UserError(
                f"--resume: {folder} was begun with other {what}. "
                "Repeat the first command, or choose another --out."
            )


class Session:
    def __init__(self, run: Run, writer: RunWriter, progress: Progress) -> None:
        self._writer = writer
        self._progress = progress
        self._done = {(o.stack, o.suite, o.trial) for o in run.observations if not o.cold}
        self._process_ids = count(max((process.id for process in run.processes), default=0) + 1)

    def left(self, stack: str, planned: PlannedSuite) -> int:
        return sum((stack, planned.suite.name, trial.id) not in self._done for trial in planned.plan.trials)

    def _player(self, ready: ReadyStack, planned: PlannedSuite) -> Player | None:
        name, suite = ready.stack.name, planned.suite
        if not self.left(name, planned):
            return None
        self._progress.describe(f"{suite.name}: preparing {name}")
        try:
            ready = run_one_off_work(for_tables(ready, (*suite.tables, "agent")))
        except StackFailure as failure:
            process = Process(id=next(self._process_ids), stack=name, suite=suite.name, round=0)
            self._writer.append(process.model_copy(update={"error": str(failure), "log": failure.log}))
            self._progress.forget(self.left(name, planned))
            return None
        return Player(ready, planned, self._writer, self._process_ids, self._progress.advance)

    def play(self, planned: PlannedSuite, stacks: Mapping[str, ReadyStack]) -> None:
        players = [player for ready in stacks.values() if (player := self._player(ready, planned))]
        trials, suite = planned.plan.trials, planned.suite.name
        for number in range(planned.rounds):
            # Another round's trials, so that no cache is warmed with the very input that is timed next.
            warm_ups = trials[(number + 1) % planned.rounds :: planned.rounds][::-1]
            for player in players[::-1] if number % 2 else players:
                name = player.ready.stack.name
                share = [t for t in trials[number :: planned.rounds] if (name, suite, t.id) not in self._done]
                self._progress.describe(f"{suite}: {name}, round {number + 1} of {planned.rounds}")
                self._progress.forget(player.play_round(number, share, warm_ups))


def measure(order: Order, say: Callable[[str], None]) -> Run:
    """Runs the order, and returns the stored run. A stack's failure is in the run, and raises nothing."""
    if order.resume and order.out is None:
        raise UserError("--resume needs the run's folder. Add --out FOLDER.")
    resuming = order.resume and order.out is not None and (order.out / HEADER_FILE).exists()
    if order.out and not resuming:
        check_unused(order.out)
    planned = make_plan(order)
    for note in planned.notes:
        say(note)
    ready = {stack.name: prepare_stack(stack, planned.tables, say) for stack in planned.stacks}
    redactor = Redactor(*(stack.definition for stack in planned.stacks))
    header = _header(planned, ready, redactor)
    folder = order.out or new_run_folder()
    with closing(RunWriter(folder, redactor)) as writer:
        if resuming:
            _check_same_run(load_run(folder).header, header, folder)
        else:
            check_unused(folder)
            writer.write_header(header)
        try:
            with kept_awake(), Progress(say) as progress:
                session = Session(load_run(folder), writer, progress)
                progress.begin(sum(session.left(name, suite) for name in ready for suite in planned.suites))
                for suite in planned.suites:
                    session.play(suite, ready)
        except KeyboardInterrupt:
            raise Interrupted(folder) from None
    return load_run(folder)
