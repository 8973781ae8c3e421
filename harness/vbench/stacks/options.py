"""The keys that a table accepts, and the checking of their values."""

import json
import math
import os
import shlex
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from vbench.errors import suggest
from vbench.stacks.draft import Entry, Table

# TOML has no null, so an option that accepts None is given this word.
NONE = "none"
_KIND_NAMES = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
    type(None): NONE,
}


@dataclass(frozen=True)
class Option:
    # With neither kinds nor choices, any value passes.
    kinds: tuple[type, ...] = ()
    choices: tuple[Any, ...] = ()
    default: Any = None
    required: bool = False
    low: float = -math.inf
    high: float = math.inf
    is_path: bool = False
    holds_text: bool = False

    def accepts(self, value: Any) -> bool:
        if type(value) in (int, float) and not self.low <= value <= self.high:
            return False
        if self.holds_text and isinstance(value, list) and not all(isinstance(item, str) for item in value):
            return False
        if not self.kinds and not self.choices:
            return True
        if any(value == choice and type(value) is type(choice) for choice in self.choices):
            return True
        return type(value) in self.kinds or (type(value) is int and float in self.kinds)

    def describe(self) -> str:
        words = " or ".join([*map(repr, self.choices), *(_KIND_NAMES[kind] for kind in self.kinds)])
        if self.holds_text:
            return words.replace("a list", "a list of quoted texts")
        return words + (f" from {self.low:g} to {self.high:.10g}" if math.isfinite(self.high) else "")


TEXT = Option((str,))
TEXTS = Option((list,), holds_text=True)


def read_table(name: str, table: Table, options: Mapping[str, Option], owner: str = "") -> dict[str, Any]:
    """The table's values, typed, with relative paths made absolute."""
    values = {}
    for key, entry in table.items():
        label = f"{name}.{key}" if name else key
        if key not in options:
            raise entry.error(f"unknown key {label!r}{owner}. {suggest(key, options)}")
        values[key] = _anchor(read_value(label, entry, options[key]), entry, key, options[key])
    return values


def read_value(label: str, entry: Entry, option: Option) -> Any:
    for value in _readings(label, entry, option):
        if option.accepts(value):
            try:
                storable = "\\u0000" not in json.dumps(value, allow_nan=False)
            except (TypeError, ValueError):
                storable = False
            if not storable:
                raise entry.error(f"{label} cannot hold a date, nan, inf or NUL. Put text in quotes.")
            return value
    # The value is left out: it may be a secret.
    raise entry.error(f"{label} must be {option.describe() or 'a finite number'}.")


def _readings(label: str, entry: Entry, option: Option) -> list[Any]:
    """What the entry may mean, likeliest first."""
    text = entry.value
    if not isinstance(text, str) or text in option.choices:
        return [text]
    if text.lower() == NONE and type(None) in option.kinds:
        return [None]
    if not option.kinds and not option.choices:
        return [parse_text(text) if entry.is_text and not isinstance(option.default, str) else text]
    if list in option.kinds and str not in option.kinds and not text.startswith("["):
        try:
            return [shlex.split(text) if label.endswith(".command") else [text] if text else []]
        except ValueError as error:
            raise entry.error(f"{label} cannot be split into words: {error}.") from error
    return [parse_text(text), text] if entry.is_text else [text, parse_text(text)]


def parse_text(text: str) -> Any:
    """A TOML value, or else the text itself."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if "#" in text and not text.startswith(("[", "{", '"', "'")):
        return text
    try:
        # TOML wants a digit before the point.
        return tomllib.loads(f"value = {'0' if text[:1] == '.' and text[1:] else ''}{text}")["value"]
    except (ValueError, RecursionError):
        return text


def _anchor(value: Any, entry: Entry, key: str, option: Option) -> Any:
    if isinstance(value, list):
        return [_anchor(item, entry, key, option) for item in value]
    if not isinstance(value, str):
        return value
    names_script = key == "command" and "." in value and os.path.isfile(entry.path(value))  # noqa: PTH113
    if value.startswith(("./", "../", "~/")) or (option.is_path and value) or names_script:
        return str(entry.path(value))
    return value


def anchor_models(values: dict[str, Any], table: Table, keys: Collection[str]) -> None:
    """A model's name means a local folder or file if there is one, and otherwise a hub name."""
    for key in keys:
        value = values.get(key)
        if value and key in table and os.path.exists(path := table[key].path(str(value))):  # noqa: PTH110
            values[key] = str(path)
