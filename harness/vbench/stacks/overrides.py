"""Parses `--set` and `--vary`, and applies them to a draft."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from vbench.errors import UserError
from vbench.stacks.draft import TOP, Draft, Entry, overlay
from vbench.stacks.options import parse_text


@dataclass(frozen=True)
class Override:
    flag: str
    # None changes every stack.
    stack: str | None
    key: str
    text: str


def parse_override(flag: str, argument: str) -> Override:
    left, equals, text = argument.partition("=")
    stack, _, key = left.rpartition(":")
    if not equals or not re.fullmatch(r"[\w-]+(\.[\w-]+){0,8}", key.strip()):
        example = "turn.wait_ms=300" if flag == "--set" else "turn.wait_ms=300,600"
        raise UserError(f"{flag} {left!r}: write [STACK:]KEY=VALUE, as in {flag} {example}.")
    return Override(flag, stack.strip() or None, key.strip(), text.strip())


def alternatives(varied: Override) -> list[Override]:
    """One override for each value. Commas inside brackets or quotes do not separate values."""
    value = r"""(?:\[[^\]]*\]|\{[^}]*\}|"[^"]*"|[^,])+"""
    texts = [text.strip() for text in re.findall(value, varied.text) if text.strip()]
    if not texts:
        raise UserError(f"--vary {varied.key}: give the values, as in --vary {varied.key}=A,B.")
    return [replace(varied, text=text) for text in texts]


def apply_overrides(draft: Draft, overrides: Iterable[Override], stack: str) -> Draft:
    # A new `use` empties its table, so it goes first, wherever it was typed.
    latest = {override.key: override for override in overrides}
    for override in sorted(latest.values(), key=lambda item: not item.key.endswith(".use")):
        table, key, *inner = override.key.split(".") if "." in override.key else (TOP, override.key)
        value = parse_text(override.text) if inner else override.text
        for name in reversed(inner):
            value = {name: value}
        entry = Entry(value, f"{override.flag} {override.key}, on {stack}", Path.cwd(), is_text=True)
        draft = overlay(draft, {table: {key: entry}})
    return draft
