"""From names on the command line to the stacks that will run."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import product
from pathlib import Path

from vbench.errors import UserError, suggest
from vbench.stacks.files import find_stack_file, read_draft
from vbench.stacks.overrides import Override, alternatives, apply_overrides, parse_override
from vbench.stacks.resolve import resolve_stack
from vbench.stacks.stack import Stack

DEFAULT_STACKS = ("lite-timer", "lite-smart")
MAX_VARIANTS = 256


def select_stacks(names: Sequence[str], sets: Sequence[str] = (), vary: Sequence[str] = ()) -> list[Stack]:
    files: dict[str, Path] = {}
    for given in names or DEFAULT_STACKS:
        file = find_stack_file(given, Path.cwd())
        files[_unique(file.stem, files)] = file
    fixed = [parse_override("--set", argument) for argument in sets]
    varied = [parse_override("--vary", argument) for argument in vary]
    for override in (*fixed, *varied):
        if override.stack and override.stack not in files:
            advice = suggest(override.stack, files)
            raise UserError(f"{override.flag}: {override.stack!r} is not one of the stacks named. {advice}")

    stacks: dict[str, Stack] = {}
    for name, file in files.items():
        draft = read_draft(file)
        for variant in _variants(_aimed_at(name, varied)):
            label = _unique(name + _suffix(variant), stacks)
            changed = apply_overrides(draft, [*_aimed_at(name, fixed), *variant], name)
            stacks[label] = resolve_stack(label, changed, file)
    return list(stacks.values())


def _aimed_at(name: str, overrides: list[Override]) -> list[Override]:
    """Those for one stack come last, so that they win over those for all."""
    return [item for stack in (None, name) for item in overrides if item.stack == stack]


def _variants(varied: list[Override]) -> list[tuple[Override, ...]]:
    for key, count in Counter(item.key for item in varied).items():
        if count > 1:
            raise UserError(f"--vary {key} is given twice. List its values once, separated by commas.")
    axes = [alternatives(item) for item in varied]
    if (total := math.prod(map(len, axes))) > MAX_VARIANTS:
        raise UserError(
            f"--vary makes {total} variants of a stack; at most {MAX_VARIANTS} can run. Drop some."
        )
    return list(product(*axes))


def _suffix(variant: tuple[Override, ...]) -> str:
    endings = [item.key.rpartition(".")[2] for item in variant]
    parts = []
    for item, ending in zip(variant, endings, strict=True):
        key = item.key.partition(".")[0] if ending == "use" else ending
        key = item.key if ending != "use" and endings.count(ending) > 1 else key
        # Of a hub name or a path, the last part is enough to tell it by.
        parts.append(f"{key}={item.text.rstrip('/').rpartition('/')[2][:40]}")
    return f"[{','.join(parts)}]" if parts else ""


def _unique(name: str, taken: Collection[str]) -> str:
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name}#{count}"
    return candidate
