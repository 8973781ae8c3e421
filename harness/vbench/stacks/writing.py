"""Writes a changed stack to a file."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from vbench.errors import UserError
from vbench.paths import BUILTIN_STACKS
from vbench.stacks.draft import TOP, Entry, overlay
from vbench.stacks.files import as_draft
from vbench.stacks.resolve import resolve_stack
from vbench.stacks.stack import Stack


def with_overrides(stack: Stack, overrides: Mapping[str, Any]) -> Stack:
    """The stack with typed values changed, by keys such as "turn.wait_ms". It is checked as a file is."""
    draft = as_draft(dict(stack.definition), stack.name, stack.folder)
    overridden = list(stack.overridden)
    for dotted, value in sorted(overrides.items(), key=lambda item: not item[0].endswith(".use")):
        table, _, key = dotted.rpartition(".")
        draft = overlay(draft, {table: {key: Entry(value, stack.name, Path.cwd())}})
        overridden.append((table, key))
    changed = resolve_stack(stack.name, draft, stack.folder / "stack.toml")
    kept = tuple((table, key) for table, key in overridden if key in draft.get(table, {}))
    return replace(changed, file=stack.file, overridden=kept)


def write_stack(stack: Stack, path: Path, overrides: Mapping[str, Any], comment: str = "") -> None:
    """The new file extends the stack's own and holds only what changed, so it copies none of its secrets."""
    changed = with_overrides(stack, overrides)
    document = dict(changed.definition)
    if stack.file:
        relative = os.path.relpath(stack.file, path.absolute().parent)
        document = {"extends": stack.file.stem if stack.folder == BUILTIN_STACKS else relative}
        for table, key in changed.overridden:
            if table == TOP:
                document[key] = changed.definition.get(key, "")
            else:
                document.setdefault(table, {})[key] = changed.definition[table][key]
    heading = "".join(f"# {line}\n" for line in comment.splitlines())
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(heading + tomli_w.dumps(document))
    except OSError as error:
        raise UserError(f"{path}: cannot be written ({error.strerror}). Name a new file.") from error
