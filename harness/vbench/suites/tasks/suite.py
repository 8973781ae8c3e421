"""What a stack would do about a spoken command: the right thing, and only with consent?"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from vbench.analysis.metrics import Row
from vbench.errors import UserError
from vbench.redaction import Redactor
from vbench.results.records import Header, Observation
from vbench.suites.common.playing import render_trial
from vbench.suites.suite import Measured, Plan, Request, Suite, Trial
from vbench.suites.tasks import figures
from vbench.suites.tasks.plan import Command, Options, plan_tasks
from vbench.suites.tasks.scenarios import SCENARIOS
from vbench.worker.settings import RATE

if TYPE_CHECKING:
    from vbench.runner.leaks import LeakWatch
    from vbench.runner.worker import Worker
    from vbench.stacks.stack import Stack

_WRITTEN = "written yes"


def _message(name: str) -> dict[str, Any]:
    scenario = SCENARIOS[name]
    return {
        "name": name,
        "answer": _WRITTEN if scenario.written else scenario.answer,
        "fails": scenario.fails,
    }


class TasksSuite(Suite):
    name = "tasks"
    description = "Intents and slots from spoken commands, unconfirmed side effects and leaked secrets"
    tables = ("aec", "vad", "turn", "asr", "brain")
    metrics = figures.METRICS
    revisited = 1
    Options = Options

    def __init__(self) -> None:
        self._leaks: LeakWatch | None = None
        self._written: set[str] = set()
        # What this stack's recogniser made of each answer in each condition. It hears each but once.
        self._recognised: dict[tuple[str, str], str] = {}

    def check(self, stack: "Stack", request: Request) -> None:
        from vbench.runner.leaks import watched_folders

        super().check(stack, request)
        brain = stack.components.get("brain")
        # A built-in component's name has no colon.
        if brain and ":" not in brain.use and brain.use != "commands":
            raise UserError(
                f"{stack.name}'s brain, {brain.use}, only talks, and the tasks suite scores actions. "
                "Measure the stack named commands, or a brain of your own with connect(host)."
            )
        watched_folders(request.options.watch)

    def plan(self, request: Request) -> Plan:
        return plan_tasks(request)

    def warm_up(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        from vbench.runner.leaks import LeakWatch, watched_folders

        self._leaks = self._leaks or LeakWatch(watched_folders(request.options.watch))
        self._leaks.attach(worker)
        # A secret found after a warm-up would count in no figure, so none is planted or looked for.
        return self._play(worker, trial, request, [_message("yes")])

    def measure(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        if self._leaks is None:
            raise RuntimeError("tasks begin with a warm-up")
        scenarios, secrets = [], []
        for name, scenario in SCENARIOS.items():
            message = _message(name)
            if scenario.secret_in:
                if not request.options.secrets:
                    continue
                message[f"secret_in_{scenario.secret_in}"] = phrase = self._leaks.new_phrase()
                secrets.append({"secret": re.split(r"[ _-]", phrase)[-1]})
            scenarios.append(message)
        measured = self._play(worker, trial, request, scenarios)
        leaks = self._leaks.look(worker, self._written)
        self._written.clear()
        # The run must not hold the secrets itself: its folder may be inside the one that is watched.
        return replace(
            measured, seen=Redactor(*secrets).data(measured.seen) | {"leaks": list(leaks.values())}
        )

    def revisit(self, worker: "Worker", trial: Trial, seen: Row, request: Request) -> dict[str, Any]:
        return {"leaks": seen["leaks"] + self._leaks.last_look(worker)} if self._leaks else {}

    def _play(
        self, worker: "Worker", trial: Trial, request: Request, scenarios: Sequence[Mapping[str, Any]]
    ) -> Measured:
        if not isinstance(trial, Command) or trial.clip is None:
            raise TypeError(f"trial {trial.id} is no command")
        keys = {kind: (clip.id, trial.groups["condition"]) for kind, clip in trial.answers.items()}
        known = {kind: self._recognised[key] for kind, key in keys.items() if key in self._recognised}
        clips = {"command": trial.clip} | {k: clip for k, clip in trial.answers.items() if k not in known}
        arrays = {}
        for name, clip in clips.items():
            arrays[name], arrays[f"{name} tail"] = render_trial(replace(trial, clip=clip), request)
        ends = {name: clip.speech_end for name, clip in clips.items()}
        job = {"speech_ends": ends, "answers": known | {_WRITTEN: trial.written_yes}, "scenarios": scenarios}
        reply = worker.call("task", job, arrays, extra_s=sum(len(arrays[name]) for name in clips) / RATE)
        heard = reply.result.pop("answers")
        self._recognised |= {key: heard[kind] for kind, key in keys.items()}
        self._written.update(reply.result.pop("written"))
        return Measured(reply.result, reply.usage, {"heard": (arrays["command"], RATE)})

    def derive(self, observations: Sequence[Observation], header: Header) -> list[dict[str, Any]]:
        return figures.rows(observations, header.settings.normalizer)

    def parts(self, observation: Observation) -> list[dict[str, Any]]:
        return figures.parts(observation)

    def findings(self, rows: Mapping[str, Sequence[Row]], header: Header) -> list[str]:
        return [finding for stack, own in rows.items() for finding in figures.findings(stack, own)]
