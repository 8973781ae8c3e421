"""A stack's values before they are checked, each with the place that set it."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vbench.errors import UserError
from vbench.stacks.stack import PIPELINE_TABLES

# The table that holds a file's top-level keys.
TOP = ""


@dataclass(frozen=True)
class Entry:
    value: Any
    # A file or a command-line option, for messages.
    source: str
    # What a relative path in the value is relative to.
    folder: Path
    # Text from the command line has no type until its option gives it one.
    is_text: bool = False

    def error(self, message: str) -> UserError:
        return UserError(f"{self.source}: {message}")

    def path(self, text: str) -> Path:
        # Links are not followed: a virtual environment's python is one.
        return Path(os.path.normpath(self.folder / os.path.expanduser(text)))  # noqa: PTH111


Table = dict[str, Entry]
Draft = dict[str, Table]


def overlay(base: Draft, layer: Draft) -> Draft:
    """`layer` on top of `base`, without the inherited values that no longer apply."""
    merged = dict(base)
    for name, table in layer.items():
        for stale in _displaced(name, table, base.get(name, {})):
            merged.pop(stale, None)
    for name, table in layer.items():
        inherited = merged.get(name, {})
        merged[name] = inherited | {key: _merge(inherited.get(key), new) for key, new in table.items()}
    return merged


def _displaced(name: str, table: Table, inherited: Table) -> tuple[str, ...]:
    if name == "server":
        switches = any(a in table and b in inherited for a, b in (("pid", "command"), ("command", "pid")))
        return ("server",) if switches else ()
    if "use" not in table or name in (TOP, "env"):
        return ()
    if "use" in inherited and absolute_use(table["use"]) == absolute_use(inherited["use"]):
        return ()
    # A server left running for a brain that is gone would count towards the footprint.
    if name == "agent":
        return (*PIPELINE_TABLES, "agent", "server")
    return (name, "server") if name == "brain" and "use" in inherited else (name,)


def _merge(old: Entry | None, new: Entry) -> Entry:
    if old and isinstance(old.value, dict) and isinstance(new.value, dict):
        return replace(new, value=old.value | new.value)
    return new


def absolute_use(entry: Entry) -> str:
    use = str(entry.value)
    file, _, name = use.rpartition(":")
    return f"{entry.path(file)}:{name}" if file.endswith(".py") else use
