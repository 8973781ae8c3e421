"""From names on the command line to the stacks that will run."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import product
from pathlib import Path

from vbench.errors import UserError, suggest
from vbench.redaction import Redactor, is_secret_name
from vbench.stacks.files import find_stack_file, read_draft
from vbench.stacks.overrides import Override, alternatives, apply_overrides, parse_override
from vbench.stacks.resolve import resolve_stack
from vbench.stacks.stack import Stack
from vbench.tables import printable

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
            label = _unique(f"{name}[{','.join(variant)}]" if variant else name, stacks)
            changed = apply_overrides(draft, [*_aimed_at(name, fixed), *variant.values()], name)
            stacks[label] = resolve_stack(label, changed, file)
    return list(stacks.values())


def _aimed_at(name: str, overrides: list[Override]) -> list[Override]:
    """Those for one stack come last, so that they win over those for all."""
    return [item for stack in (None, name) for item in overrides if item.stack == stack]


def _variants(varied: list[Override]) -> list[dict[str, Override]]:
    """Every combination of values, each override under the words that name it."""
    keys = [item.key for item in varied]
    for key, count in Counter(keys).items():
        if count > 1:
            raise UserError(f"--vary {key} is given twice. List its values once, separated by commas.")
    axes = [alternatives(item) for item in varied]
    if (total := math.prod(map(len, axes))) > MAX_VARIANTS:
        raise UserError(f"--vary makes {total} variants of a stack; at most {MAX_VARIANTS} can run.")
    labelled = []
    for key, axis in zip(_short_keys(keys), axes, strict=True):
        labelled.append(
            [(f"{key}={text}", item) for text, item in zip(_short_values(axis), axis, strict=True)]
        )
    return [dict(combination) for combination in product(*labelled)]


def _short_keys(keys: list[str]) -> list[str]:
    endings = [key.removesuffix(".use").rpartition(".")[2] for key in keys]
    return [key if endings.count(ending) > 1 else ending for key, ending in zip(keys, endings, strict=True)]


def _short_values(axis: list[Override]) -> list[str]:
    """As few of a path's or address's last parts as tell the values apart, or else their positions."""
    if not is_secret_name(axis[0].key):
        parts = [Redactor().text(item.text).strip('"/').split("/") for item in axis]
        for count in range(1, max(map(len, parts)) + 1):
            texts = [printable("-".join(each[-count:])[:40]) for each in parts]
            if len(set(texts)) == len({item.text for item in axis}):
                return texts
    return [f"#{position + 1}" for position in range(len(axis))]


def _unique(name: str, taken: Collection[str]) -> str:
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name}#{count}"
    return candidate
