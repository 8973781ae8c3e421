"""Plays one stack's share of a round, in a fresh process, and records whatever happens."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from vbench.results.records import Observation, Process
from vbench.results.writer import RunWriter
from vbench.runner.machine import DisturbanceWatch
from vbench.runner.worker import StackFailure, Worker
from vbench.session.plan import PlannedSuite
from vbench.stacks.stack import ReadyStack
from vbench.suites.suite import Measured, Trial

MOST_WARM_UPS = 3
# After this many in a row, more trials would only repeat the failure.
MOST_DEATHS = 2
MOST_FAILURES = 5


@dataclass
class Player:
    """Plays one suite to one stack."""

    ready: ReadyStack
    planned: PlannedSuite
    writer: RunWriter
    process_ids: Iterator[int]
    on_trial: Callable[[], None]
    given_up: bool = False
    _deaths: int = 0
    _failures: int = 0
    _fatal_trials: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._suite = type(self.planned.suite)()
        # Of the current process: the trials to revisit, and whether one failed.
        self._played: deque[tuple[Trial, Observation]] = deque(maxlen=self._suite.revisited)
        self._keep_log = False

    def play_round(self, number: int, trials: Sequence[Trial], warm_ups: Sequence[Trial]) -> int:
        """Returns how many trials were left unplayed."""
        waiting = deque(trials)
        while waiting and not self.given_up:
            process = Process(
                id=next(self.process_ids),
                stack=self.ready.stack.name,
                suite=self.planned.suite.name,
                round=number,
            )
            safe = (trial for trial in chain(warm_ups, waiting) if trial.id not in self._fatal_trials)
            with self._suite.around_process(self.ready, self.planned.request) as ready:
                self._live(Worker(ready), process, waiting, list(islice(safe, MOST_WARM_UPS)))
        return len(waiting)

    def _live(
        self, worker: Worker, process: Process, waiting: deque[Trial], warm_ups: Sequence[Trial]
    ) -> None:
        watch, whole = DisturbanceWatch(), worker.meter.open_span()
        self._played.clear()
        self._keep_log = False
        try:
            self._load(worker, process)
            running = worker.meter.open_span()
            try:
                intact = self._play_all(worker, process, waiting, warm_ups)
            finally:
                process.running = worker.meter.close_span(running)
                process.memory, process.torch_imported = list(worker.meter.points), worker.torch_imported
            if intact:
                self._revisit(worker)
        except StackFailure as failure:
            process.error = str(failure)
            self._deaths += 1
            self.given_up = process.load is None or self._deaths >= MOST_DEATHS
        finally:
            life = worker.meter.close_span(whole)
            process.disturbances = watch.finish(
                life.cpu_s + (life.server_cpu_s or 0) + self._suite.helper_cpu_s
            )
            worker.close(gently=not waiting and not process.error)
            process.log = worker.log() if self._keep_log or process.error else ""
            self.writer.append(process)

    def _load(self, worker: Worker, process: Process) -> None:
        loaded = worker.load()
        process.load_s, process.components = loaded.result["load_s"], loaded.result["facts"]
        process.load, process.torch_imported = loaded.usage, worker.torch_imported
        self.writer.append(process)

    def _play_all(
        self, worker: Worker, process: Process, waiting: deque[Trial], warm_ups: Sequence[Trial]
    ) -> bool:
        """False if the suite has broken the worker on purpose."""
        for trial in warm_ups:
            measured = self._play(worker, process, trial, cold=True)
            if measured and self._suite.warmed(measured):
                break
        while waiting and not self.given_up:
            measured = self._play(worker, process, waiting.popleft(), cold=False)
            if measured and measured.restart:
                return False
        return True

    def _revisit(self, worker: Worker) -> None:
        for trial, observation in self._played:
            if more := self._suite.revisit(worker, trial, observation.seen, self.planned.request):
                self.writer.append(observation.model_copy(update={"seen": observation.seen | more}))

    def _play(self, worker: Worker, process: Process, trial: Trial, *, cold: bool) -> Measured | None:
        observation = Observation(
            stack=process.stack,
            suite=process.suite,
            trial=trial.id,
            clip=trial.clip.id if trial.clip else None,
            speaker=trial.speaker,
            groups=dict(trial.groups),
            process=process.id,
            round=process.round,
            cold=cold,
            given=dict(trial.given),
        )
        play = self._suite.warm_up if cold else self._suite.measure
        try:
            measured = play(worker, trial, self.planned.request)
        except StackFailure as failure:
            observation.error, self._keep_log = str(failure), True
            self._record(observation)
            if failure.fatal:
                self._fatal_trials.add(trial.id)
                raise
            return None
        observation.seen, observation.usage = measured.seen, measured.usage
        observation.audio = {role: self.writer.store_audio(*sound) for role, sound in measured.audio.items()}
        self._record(observation)
        if not cold:
            self._played.append((trial, observation))
        return measured

    def _record(self, observation: Observation) -> None:
        self.writer.append(observation)
        if observation.cold:
            return
        self.on_trial()
        if observation.error:
            self._failures += 1
            self.given_up = self._failures >= MOST_FAILURES
        else:
            self._deaths = self._failures = 0
