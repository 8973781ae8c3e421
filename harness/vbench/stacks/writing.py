"""Writes a stack back to a file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from vbench.errors import UserError
from vbench.stacks.draft import TOP, Entry, overlay
from vbench.stacks.files import as_draft
from vbench.stacks.resolve import resolve_stack
from vbench.stacks.stack import Stack


def with_overrides(stack: Stack, overrides: Mapping[str, Any]) -> Stack:
    """The stack with typed values changed, by keys such as "turn.wait_ms". It is checked as a file is."""
    draft = as_draft(dict(stack.definition), stack.name, stack.folder)
    for dotted, value in sorted(overrides.items(), key=lambda item: not item[0].endswith(".use")):
        table, _, key = dotted.rpartition(".")
        draft = overlay(draft, {table or TOP: {key: Entry(value, stack.name, Path.cwd())}})
    return resolve_stack(stack.name, draft, stack.folder / "stack.toml")


def write_stack(stack: Stack, path: Path, overrides: Mapping[str, Any], comment: str = "") -> None:
    """The file is complete in itself and its paths are absolute, so it works from any folder."""
    heading = "".join(f"# {line}\n" for line in comment.splitlines())
    text = heading + tomli_w.dumps(with_overrides(stack, overrides).definition)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise UserError(f"{path}: cannot be written ({error.strerror}). Name a new file.") from error
