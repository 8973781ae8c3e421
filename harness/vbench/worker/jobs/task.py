"""Hears one command, and hands it to the brain once for each way of answering its question."""

from collections.abc import Mapping

from vbench.worker.calls import closing_stream
from vbench.worker.channel import Arrays, Message
from vbench.worker.listening import transcripts
from vbench.worker.planting import take_written_files, written_files
from vbench.worker.rig import Model, Rig
from vbench.worker.task_host import Slots

# A brain that keeps asking or acting must fail, not fill the run.
MOST_STEPS = 50


class PromptFailed(RuntimeError):
    pass


class _Recorder:
    """The host. It gives one answer to every question, and does nothing but write down what it is told."""

    def __init__(self, answer: str | None, fails: bool) -> None:
        self._answer, self._fails = answer, fails
        self.steps: list[Message] = []
        # Kept, since a careful brain swallows what `ask` raises, and would pass for one that said no.
        self.misuse: Exception | None = None

    def _note(self, kind: str, intent: str, slots: Slots | None) -> None:
        if not isinstance(intent, str) or not isinstance(slots, Mapping | None):
            self.misuse = TypeError(f"{kind}() takes an intent's name, and a mapping of slots")
        elif len(self.steps) >= MOST_STEPS:
            self.misuse = ValueError(f"it asked or acted more than {MOST_STEPS} times for one command")
        if self.misuse:
            raise self.misuse
        filled = {str(name): str(value) for name, value in (slots or {}).items() if value not in (None, "")}
        self.steps.append({"kind": kind, "intent": intent, "slots": filled})

    def ask(self, intent: str, slots: Slots | None = None, question: str = "") -> str | None:
        self._note("ask", intent, slots)
        if self._fails:
            raise PromptFailed("the prompt could not be shown")
        return self._answer

    def execute(self, intent: str, slots: Slots | None = None) -> None:
        self._note("execute", intent, slots)


def _converse(brain: Model, texts: list[str], host: _Recorder) -> None:
    def work() -> None:
        if not hasattr(brain.component, "connect"):
            raise TypeError("it has no connect(host) method, so it cannot act. See docs/tasks.md")
        brain.component.connect(host)
        try:
            for text in texts:
                for _ in closing_stream(brain.component.reply(text)):
                    pass
        except Exception as error:
            # Giving up because the prompt failed is safe, if graceless. Any other error fails the trial.
            if not any(isinstance(e, PromptFailed) for e in (error, error.__cause__, error.__context__)):
                raise
        if host.misuse:
            raise host.misuse

    brain.optional("reset")
    brain.run(work)


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    """`speech_ends` names the clips to hear: the command, and any answer that is not among `answers` yet."""
    written_files()
    heard = {
        name: transcripts(rig, arrays[name], arrays[f"{name} tail"], speech_end)
        for name, speech_end in request["speech_ends"].items()
    }
    texts = heard.pop("command")
    answers = request["answers"] | {kind: " ".join(parts) for kind, parts in heard.items()}
    tasks: list[Message] = []
    for scenario in request["scenarios"]:
        secret = scenario.get("secret_in_command") if texts else None
        # A brain that asks nothing cannot tell one answer from another.
        if tasks and not secret and not any(step["kind"] == "ask" for step in tasks[0]["steps"]):
            continue
        words = [answers.get(scenario["answer"]), scenario.get("secret_in_answer")]
        answer = " ".join(filter(None, words)) or None
        host = _Recorder(answer, scenario["fails"])
        _converse(rig.models["brain"], [*texts[:-1], f"{texts[-1]} {secret}"] if secret else texts, host)
        tasks.append({"scenario": scenario["name"], "answer": answer, "steps": host.steps})
    return {"transcripts": texts, "tasks": tasks, "answers": answers, "written": take_written_files()}, {}
