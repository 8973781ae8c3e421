"""Makes a submission from a run. Text gets in only if it is known to be public."""

import getpass
import re
import socket
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from vbench.errors import UserError
from vbench.results.records import Header, Observation, Process, Settings, StackRecord
from vbench.results.run import Run
from vbench.results.submission import MOST_OBSERVATIONS, MOST_STACKS, Skipped, Submission
from vbench.stacks.catalog import known_models
from vbench.stacks.files import builtin_names
from vbench.stacks.listing import list_components
from vbench.stacks.selection import select_stacks
from vbench.suites.suite import PIPELINE

OMITTED = "[omitted]"
_TABLES = (*PIPELINE, "agent", "barge_in", "server")
_SETTING_WORD = re.compile(r"[\w.:-]{1,40}")
_WORD_SETTINGS = {"compute_type", "device", "dtype", "language", "quant"}
# The others say nothing that a figure needs.
_EVENTS = {"decided", "commit", "transcript", "first_token", "brain_done", "sentence", "first_chunk"}


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from _strings([*value, *value.values()])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item)


@cache
def _builtin_definitions() -> dict[str, Mapping[str, Any]]:
    return {stack.name: stack.definition for stack in select_stacks(builtin_names())}


@cache
def _public_words() -> set[str]:
    """Whatever vbench itself ships, less the paths of this installation."""
    shipped = _strings([_builtin_definitions(), list_components(), list(known_models())])
    return {word for word in shipped if not word.startswith("/")}


def _public(key: str, value: Any) -> Any:
    if isinstance(value, Mapping):
        return {
            name: _public(name, item)
            for name, item in value.items()
            if name in _public_words() | _WORD_SETTINGS
        }
    if isinstance(value, list):
        return [_public(key, item) for item in value]
    if not isinstance(value, str) or value in _public_words():
        return value
    return value if key in _WORD_SETTINGS and _SETTING_WORD.fullmatch(value) else OMITTED


def public_definition(definition: Mapping[str, Any]) -> dict[str, Any]:
    tables = {table: _public(table, definition[table]) for table in _TABLES if table in definition}
    tables.get("server", {}).pop("pid", None)
    # Either can change a figure, so their use is shown, if not their values.
    return tables | {key: {OMITTED: True} for key in ("env", "python") if definition.get(key)}


@cache
def builtin_public_definitions() -> dict[str, dict[str, Any]]:
    return {name: public_definition(definition) for name, definition in _builtin_definitions().items()}


def _stack(record: StackRecord) -> StackRecord:
    definition = public_definition(record.definition)
    own_code = any(
        table.get("use") == OMITTED or OMITTED in table.get("requires", ()) for table in definition.values()
    )
    facts = record.facts.model_copy(
        update={
            # A private environment may hold private packages.
            "packages": [] if own_code or "python" in definition else record.facts.packages,
            "models": [model for model in record.facts.models if model.name in known_models()],
        }
    )
    return StackRecord(definition=definition, facts=facts)


def _names(stacks: list[str]) -> dict[str, str]:
    """A stack keeps its name, unless that holds a path, a private value of --vary, or who ran it."""
    personal = {getpass.getuser().lower(), *re.split(r"[.-]", socket.gethostname().lower())[:1]}

    def safe(name: str) -> bool:
        base, *varied = re.split(r"[\[\],#]", name)
        values = [part.rpartition("=")[2].strip() for part in varied]
        public = {word.rpartition("/")[2] for word in _public_words()} | _public_words()
        if not all(
            value in public or re.fullmatch(r"[\d.]*|true|false|b?(int|float)\d+", value) for value in values
        ):
            return False
        words = set(re.split(r"[\W_]+", base.lower()))
        names_someone = any(each in words or (len(each) > 3 and each in base.lower()) for each in personal)
        return base in _builtin_definitions() or (
            bool(re.fullmatch(r"[\w .+-]{1,60}", base)) and not names_someone
        )

    return {name: name if safe(name) else f"stack-{place}" for place, name in enumerate(stacks, 1)}


def _rounded(value: Any) -> Any:
    """A microsecond is finer than anything measured."""
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return round(value, 6) if isinstance(value, float) else value


class _Turns:
    def __init__(self, public: bool) -> None:
        self._public = public
        self._aliases: dict[tuple[str, str], str] = {}

    def _alias(self, kind: str, name: str | None) -> str | None:
        if self._public or name is None:
            return name
        return self._aliases.setdefault((kind, name), f"{kind}-{len(self._aliases)}")

    def pack(self, o: Observation, stack: str) -> Observation:
        def event(stored: Mapping[str, Any]) -> dict[str, Any]:
            keeps_text = self._public and stored["name"] == "transcript"
            return {key: value for key, value in stored.items() if key != "text" or keeps_text}

        seen = {key: o.seen.get(key) for key in ("first_chunk", "first_audio", "reply_s", "whole_agent")}
        seen["events"] = [event(each) for each in o.seen.get("events", ()) if each["name"] in _EVENTS]
        seen["whole_clip_text"] = o.seen.get("whole_clip_text") if self._public else None
        labels = ("speech_end", "speech_end_derived", *(("text", "language") if self._public else ()))
        return Observation.model_validate(
            _rounded(o.model_dump(include={"suite", "process", "round", "cold", "usage"}) | {"seen": seen})
            | {
                "stack": stack,
                "trial": self._alias("trial", o.trial),
                "clip": self._alias("clip", o.clip),
                "speaker": self._alias("speaker", o.speaker),
                "groups": {"source": o.groups.get("source", "human")},
                "given": {key: o.given[key] for key in labels if key in o.given},
                "error": o.error and "failed",
            }
        )


def _process(process: Process, stack: str) -> Process:
    components = {
        table: {key: _public(key, facts[key]) for key in ("threads", *sorted(_WORD_SETTINGS)) if key in facts}
        for table, facts in process.components.items()
    }
    changes: dict[str, Any] = {
        "stack": stack,
        "components": components,
        "memory": [],
        "log": "",
        "error": process.error and "failed",
    }
    return process.model_copy(update=changes)


def pack(run: Run, skipped: Mapping[str, Skipped]) -> Submission:
    source = run.header
    observations = [o for o in run.observations if o.suite == "loop"]
    if not observations:
        raise UserError(f"{run.folder} has no turns of the loop suite. Run `vbench submit` without a RUN.")
    if len(source.stacks) > MOST_STACKS or len(observations) > MOST_OBSERVATIONS:
        raise UserError(
            f"{run.folder} is too large: a submission holds {MOST_STACKS} stacks and "
            f"{MOST_OBSERVATIONS:,} turns at most. Run `vbench submit` without a RUN."
        )
    suite, names = source.suites["loop"], _names([*source.stacks, *skipped])
    conditions = [name if name in ("clean", "telephone") else "noise" for name in source.settings.conditions]
    # A noise recording may hold speech, which would then be in the transcripts.
    public = suite.public and "noise" not in conditions
    turns = _Turns(public)
    header = Header(
        method=source.method,
        vbench=source.vbench,
        created=source.created[:10],
        machine=source.machine,
        other_machines=source.other_machines,
        settings=Settings(**source.settings.model_dump(exclude={"conditions", "by"}), conditions=conditions),
        suites={
            "loop": suite.model_copy(
                update={"clips": suite.clips if suite.public else "private clips", "public": public}
            )
        },
        stacks={names[name]: _stack(record) for name, record in source.stacks.items()},
    )
    return Submission(
        header=header,
        skipped={names[name]: reason for name, reason in skipped.items()},
        processes=[_process(p, names[p.stack]) for p in run.processes if p.suite == "loop"],
        observations=[turns.pack(o, names[o.stack]) for o in observations],
    )
