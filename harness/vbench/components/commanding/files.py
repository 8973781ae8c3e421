"""Reads the TOML files of the commands brain, with errors that name the file and the key."""

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

MAX_FILE_MIB = 4


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_FILE_MIB * 2**20:
            raise ValueError(f"{path} is over the limit of {MAX_FILE_MIB} MiB. Is it the right file?")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ValueError(f"{path} cannot be read ({error.strerror}). Check the path.") from None
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(
            f"{path} is not valid TOML: {error}. Put keys and text in straight quotes."
        ) from None


def table(value: Any, where: str, keys: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{where} must be a table.")
    if keys is not None and (unknown := sorted(value.keys() - set(keys))):
        raise ValueError(f"{where} has the unknown key {unknown[0]!r}. Choose from: {', '.join(keys)}.")
    return value


def texts(value: Any, where: str) -> list[str]:
    items = value if isinstance(value, list) else [value]
    if not items or not all(isinstance(item, str) and item.strip() for item in items):
        raise ValueError(f"{where} must be text, or a list of texts, and not empty.")
    return items
