"""Finds and reads stack files, following `extends`."""

import os
import tomllib
from pathlib import Path
from typing import Any

from vbench.errors import UserError, suggest
from vbench.paths import BUILTIN_STACKS
from vbench.stacks.draft import TOP, Draft, Entry, overlay

MAX_FILE_MIB = 1
MAX_EXTENDS = 32
MAX_NESTING = 32


def builtin_names() -> list[str]:
    return sorted(path.stem for path in BUILTIN_STACKS.glob("*.toml"))


def find_stack_file(name: str, folder: Path, context: str = "") -> Path:
    """A built-in name wins over a file in `folder`, unless `.toml` is spelled out."""
    if name in builtin_names():
        return BUILTIN_STACKS / f"{name}.toml"
    for spelling in (name, f"{name}.toml"):
        path = Entry(name, context, folder).path(spelling)
        if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an over-long name)
            return path
    if "/" in name or name.lower().endswith(".toml"):
        raise UserError(f"{context}there is no stack file {name!r} from {folder}. Check the path.")
    nearby = [path.name for path in folder.glob("*.toml") if path.name != "pyproject.toml"]
    raise UserError(f"{context}there is no stack {name!r}. {suggest(name, builtin_names() + nearby)}")


def read_draft(path: Path, children: tuple[Path, ...] = ()) -> Draft:
    chain = (*children, path)
    if any(path.samefile(child) for child in children):
        circle = " -> ".join(link.name for link in chain)
        raise UserError(f"{children[-1]}: `extends` goes in a circle ({circle}). Remove one of them.")
    if len(children) > MAX_EXTENDS:
        raise UserError(f"{children[0]}: `extends` goes over {MAX_EXTENDS} files deep. Merge some of them.")
    layer = as_draft(_read_toml(path), str(path), path.parent)
    extends = layer[TOP].pop("extends", None)
    if extends is None:
        return layer
    if not isinstance(extends.value, str):
        raise extends.error('`extends` must name one stack, as in extends = "lite-smart".')
    base = read_draft(find_stack_file(extends.value, path.parent, f"{path}: `extends`: "), chain)
    base[TOP].pop("description", None)
    return overlay(base, layer)


def as_draft(document: dict[str, Any], source: str, folder: Path) -> Draft:
    draft: Draft = {TOP: {}}
    for name, value in document.items():
        if isinstance(value, dict) and name != TOP:
            draft[name] = {key: Entry(item, source, folder) for key, item in value.items()}
        else:
            draft[TOP][name] = Entry(value, source, folder)
    return draft


def _read_toml(path: Path) -> dict[str, Any]:
    too_deep = UserError(f"{path}: values are nested over {MAX_NESTING} deep. Flatten them.")
    try:
        if path.stat().st_size > MAX_FILE_MIB * 2**20:
            raise UserError(f"{path}: a stack file may hold at most {MAX_FILE_MIB} MiB. Is this one?")
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(f"{path}: cannot be read ({error.strerror}).") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from error
    except ValueError as error:
        advice = "Look there for missing or curly quotes and no-break spaces."
        raise UserError(f"{path}: this is not valid TOML: {error}. {advice}") from error
    except RecursionError:
        raise too_deep from None
    level: list[Any] = [document]
    for _ in range(MAX_NESTING + 1):
        nested = (item for item in level if isinstance(item, dict | list))
        level = [inner for item in nested for inner in (item.values() if isinstance(item, dict) else item)]
    if level:
        raise too_deep
    return document
