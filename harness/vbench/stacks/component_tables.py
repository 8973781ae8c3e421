"""Turns one of a stack's component tables into a component and loop settings."""

import math
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

from vbench.errors import UserError, suggest
from vbench.stacks.adapters import Adapter, builtin_adapters, read_builtin, read_class, read_module
from vbench.stacks.draft import Entry, Table, absolute_use
from vbench.stacks.options import NONE, TEXT, TEXTS, Option, anchor_models, read_table, read_value
from vbench.stacks.stack import Component, Needs
from vbench.worker.settings import LoopSettings

_SHARE = Option((float,), low=0, high=1)
_MS = Option((float,), low=0, high=600_000)
_FLAG = Option((bool,))
# By table and key: the LoopSettings field that it sets, and what it accepts.
LOOP_KEYS = {
    "vad": {"threshold": ("speech_threshold", _SHARE), "open_ms": ("open_ms", _MS)},
    "turn": {
        "wait_ms": ("wait_ms", _MS),
        "max_wait_ms": ("max_wait_ms", _MS),
        "threshold": ("turn_threshold", _SHARE),
        "speculate": ("speculate", _FLAG),
    },
    "barge_in": {
        "enabled": ("barge_in", _FLAG),
        "speech_ms": ("interrupt_ms", _MS),
        "grace_ms": ("grace_ms", _MS),
    },
}
# Ways to end a turn that the loop has itself.
MODEL_FREE_TURNS = {
    "timer": "Ends the turn after wait_ms of silence.",
    "push-to-talk": "Ends the turn when the speaker lets go of the button.",
}


@dataclass(frozen=True)
class ResolvedTable:
    definition: dict[str, Any]
    component: Component | None
    import_root: Path | None = None


def loop_options(name: str) -> dict[str, Option]:
    return {key: option for key, (_, option) in LOOP_KEYS.get(name, {}).items()}


def loop_defaults(name: str) -> dict[str, Any]:
    return {key: getattr(LoopSettings, field) for key, (field, _) in LOOP_KEYS.get(name, {}).items()}


def resolve_component(name: str, table: Table, source: str, import_path: str) -> ResolvedTable:
    if "use" not in table:
        source = next((entry.source for entry in table.values()), source)
        typos = [f" ({key!r} is not it)" for key in table if get_close_matches(key.lower(), ["use"])]
        raise UserError(f"{source}: [{name}] has no 'use' key{''.join(typos[:1])}. {_choices(name, '')}")
    read_value(f"{name}.use", table["use"], TEXT)
    use = absolute_use(table["use"])
    adapter = _find_adapter(name, use, table["use"], import_path)
    own = {"use": TEXT, "requires": TEXTS} | loop_options(name)
    unlisted = dict.fromkeys(table, Option()) if adapter.takes_any else {}
    values = read_table(name, table, {**unlisted, **adapter.options, **own}, f" for {table['use'].value}")
    anchor_models(values, table, adapter.needs.models)
    if "requires" in table:
        check_requirements(f"{name}.requires", table["requires"], values["requires"])
    check_requirements("NEEDS", Entry(None, use, Path()), adapter.needs.requires)

    options = {key: option.default for key, option in adapter.options.items() if _is_scalar(option.default)}
    options = {key: value for key, value in (options | values).items() if key not in own}
    for key, option in adapter.options.items():
        if option.required and key not in options:
            raise table["use"].error(f"{table['use'].value} needs {name}.{key}. Add it to [{name}].")

    definition = {"use": use} | loop_defaults(name) | options | values | {"use": use}
    definition = {key: NONE if value is None else value for key, value in definition.items()}
    if not adapter.target:
        return ResolvedTable(definition, None)
    requires = (*adapter.needs.requires, *values.get("requires", ()))
    component = Component(use, adapter.target, options, requires, adapter.needs)
    return ResolvedTable(definition, component, adapter.import_root)


def check_requirements(label: str, entry: Entry, requirements: Iterable[str]) -> None:
    for text in requirements:
        if text.startswith("/") and Path(text).exists():
            continue
        try:
            Requirement(text)
        except InvalidRequirement as error:
            raise entry.error(
                f"{label} holds {text!r}, which is neither a requirement, such as 'some-package>=2', "
                "nor an existing path that starts with ./"
            ) from error


def _is_scalar(value: Any) -> bool:
    """Other defaults are left to the constructor, since JSON would change their type."""
    return isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))


def _find_adapter(name: str, use: str, entry: Entry, import_path: str) -> Adapter:
    if name == "turn" and use in MODEL_FREE_TURNS:
        return Adapter("", "", {}, False, Needs())
    if path := builtin_adapters(name).get(use):
        return read_builtin(name, path)
    file, _, class_name = use.rpartition(":")
    if file.endswith(".py"):
        if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises on an over-long name)
            raise entry.error(f"{name}.use names {file}, which does not exist. Check the path.")
        return read_class(Path(file), class_name)
    if re.fullmatch(r"\w+(\.\w+)*:\w+", use):
        folders = [Path(folder).absolute() for folder in import_path.split(os.pathsep) if folder]
        return read_module(use, [entry.folder, *folders])
    raise entry.error(f"{name}.use names the unknown component {use!r}. {_choices(name, use)}")


def _choices(name: str, given: str) -> str:
    known = [*builtin_adapters(name), *(MODEL_FREE_TURNS if name == "turn" else ())]
    own = "Your own class is named as file.py:Class or package.module:Class."
    return f"{suggest(given, known)} {own}" if known else own
