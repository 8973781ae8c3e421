"""What is built in, as data and as lines of text."""

import json
import textwrap
from collections.abc import Iterator
from typing import Any

from vbench.stacks.adapters import builtin_adapters, read_builtin
from vbench.stacks.component_tables import MODEL_FREE_TURNS
from vbench.stacks.files import builtin_names
from vbench.stacks.options import NONE
from vbench.stacks.selection import select_stacks
from vbench.stacks.stack import COMPONENT_TABLES


def list_stacks() -> dict[str, Any]:
    return {
        stack.name: {
            "description": stack.description,
            "components": {t: stack.definition[t]["use"] for t in COMPONENT_TABLES if t in stack.definition},
            "memory_gib": stack.memory_gib,
        }
        for stack in select_stacks(builtin_names())
    }


def stack_lines(stacks: dict[str, Any]) -> Iterator[str]:
    width = max(map(len, stacks))
    for name, stack in stacks.items():
        yield f"{name:{width}}  {stack['description']}"
    yield "\nShow one with `vbench stacks NAME`; see which can run here with `vbench doctor`."


def list_components() -> dict[str, Any]:
    listed: dict[str, Any] = {table: {} for table in COMPONENT_TABLES}
    listed["turn"] = {name: {"description": text, "options": {}} for name, text in MODEL_FREE_TURNS.items()}
    for table in COMPONENT_TABLES:
        for name, path in builtin_adapters(table).items():
            adapter = read_builtin(table, path)
            defaults = {key: option.default for key, option in adapter.options.items()}
            listed[table][name] = {"description": adapter.description, "options": defaults}
    return listed


def component_lines(listed: dict[str, Any]) -> Iterator[str]:
    for table in filter(listed.get, listed):
        yield f"[{table}]"
        for name, component in listed[table].items():
            yield f"  {name:16}{component['description']}"
            options = component["options"].items()
            text = ", ".join(f"{key}={NONE if v is None else json.dumps(v)}" for key, v in options)
            yield from (" " * 18 + line for line in textwrap.wrap(text, 90, break_on_hyphens=False))
