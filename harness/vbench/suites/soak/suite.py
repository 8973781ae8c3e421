"""Turn after turn in one process: does it grow, slow down, leak secrets, and recover?"""

import signal
import threading
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from vbench.analysis.metrics import Row
from vbench.errors import UserError
from vbench.results.records import Header, Observation
from vbench.suites.common.playing import play_turn
from vbench.suites.common.turn_timing import Replayed, outcome_of
from vbench.suites.soak import figures
from vbench.suites.soak.plan import Options, pace_s, plan_soak
from vbench.suites.suite import Measured, Plan, Request, Suite, Trial

if TYPE_CHECKING:
    from vbench.runner.leaks import LeakWatch
    from vbench.runner.worker import Worker
    from vbench.stacks.stack import Stack

# With freezes, and no watchdog given: how long past a clip's own length a turn may take.
DEFAULT_WATCHDOG_S = 10.0
_SIGNALS = {"kill": signal.SIGKILL, "freeze": signal.SIGSTOP}


class SoakSuite(Suite):
    name = "soak"
    description = "Growth, drift, recovery and leaks over a long run"
    metrics = figures.METRICS
    breakdowns = ()
    rounds = 1
    revisited = 1
    Options = Options

    def __init__(self) -> None:
        self._leaks: LeakWatch | None = None
        self._first_due: float | None = None
        self._fault_at: float | None = None
        self._recovery_s: float | None = None
        # What warm-ups turned up. It counts with the next turn, since no figure reads theirs.
        self._carried: dict[str, list[str]] = {"leaks": [], "connections": []}

    def check(self, stack: "Stack", request: Request) -> None:
        from vbench.runner.leaks import watched_folders

        options: Options = request.options
        if options.target == "server" and not (stack.server and stack.server.command):
            raise UserError(
                f"--option target=server: {stack.name} starts no server, and vbench signals only its own. "
                "Give it a [server] command, or leave the option out."
            )
        watched_folders(options.watch)

    def plan(self, request: Request) -> Plan:
        return plan_soak(request)

    def warm_up(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        from vbench.runner.leaks import LeakWatch, watched_folders

        options: Options = request.options
        if self._fault_at is not None:
            self._recovery_s, self._fault_at = time.perf_counter() - self._fault_at, None
        self._leaks = self._leaks or LeakWatch(watched_folders(options.watch))
        self._leaks.attach(worker)
        measured = self._play(
            worker, replace(trial, given={"speech_end": trial.given["speech_end"]}), request
        )
        for key, found in self._carried.items():
            found += measured.seen.get(key, [])
        worker.timeout_s = options.watchdog or (DEFAULT_WATCHDOG_S if options.freezes else worker.timeout_s)
        return measured

    def warmed(self, measured: Measured) -> bool:
        return bool(measured.seen["outcome"] != "missed")

    def measure(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        offset = trial.given["turn"] * pace_s(request.options)
        self._first_due = self._first_due or time.monotonic() - offset
        time.sleep(max(0.0, self._first_due + offset - time.monotonic()))
        measured = (self._break if "fault" in trial.given else self._play)(worker, trial, request)
        measured.seen["recovery_s"], self._recovery_s = self._recovery_s, None
        for key, found in self._carried.items():
            measured.seen[key] = [*found, *measured.seen.get(key, [])]
            found.clear()
        return measured

    def revisit(self, worker: "Worker", trial: Trial, seen: Row, request: Request) -> dict[str, Any]:
        return {"leaks": seen["leaks"] + self._leaks.last_look(worker)} if self._leaks else {}

    def _play(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        from vbench.runner.resources import threads_and_files, watching_connections

        if self._leaks is None:
            raise RuntimeError("a soak begins with a warm-up")
        plants = trial.given.get("planted") and "asr" in worker.ready.components
        phrase = self._leaks.new_phrase() if plants else None
        with watching_connections(lambda: worker.meter.voice_pids | worker.meter.server_pids) as connections:
            measured = play_turn(worker, trial, request, "watched_turn", plant=phrase)
        leaks = self._leaks.look(worker, measured.seen.pop("written"))
        turn, speech_end = Replayed.model_validate(measured.seen), trial.given["speech_end"]
        # Events and audio are dropped: a night of them would fill the disk.
        seen = figures.Seen(
            outcome=outcome_of(turn, speech_end),
            first_audio=turn.first_audio,
            planted=phrase is not None and bool(turn.named("transcript")),
            leaks=list(leaks.values()),
            connections=sorted(connections),
            **threads_and_files(worker.meter.voice_pids),
        )
        return Measured(seen.model_dump(exclude_defaults=True), measured.usage)

    def _break(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        from vbench.runner.worker import StackFailure

        def strike() -> None:
            if victim := (worker.server if request.options.target == "server" else worker.process):
                self._fault_at = time.perf_counter()
                victim.signal(_SIGNALS[trial.given["fault"]])

        timer = threading.Timer(trial.given["fault_after_s"], strike)
        timer.start()
        try:
            measured = self._play(worker, trial, request)
            if self._fault_at is None:
                # The turn was over first, so it is the next thing said that meets the fault.
                timer.join()
                measured = self._play(worker, trial, request)
        except StackFailure:
            timer.cancel()
            if self._fault_at is None:
                raise
            measured = Measured({"outcome": "lost"}, None)
        return replace(measured, restart=True)

    def derive(self, observations: Sequence[Observation], header: Header) -> list[dict[str, Any]]:
        return figures.rows(observations, Options.model_validate(header.suites[self.name].options))

    def findings(self, rows: Mapping[str, Sequence[Row]], header: Header) -> list[str]:
        found = []
        for stack, own in rows.items():
            found += [f"{stack} {growth}." for growth in figures.growth(own)]
            if places := Counter(place for row in own for place in row["leaks"]):
                found.append(f"{stack} leaked {places.total()} planted secrets, to {', '.join(places)}.")
            if ends := sorted({end for row in own for end in row["connections"]}):
                found.append(f"{stack} connected beyond loopback, to {', '.join(ends)}.")
        return found
