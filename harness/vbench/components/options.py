"""Checks that several components apply to their options and input."""

import os
from collections.abc import Collection
from typing import Any


def one_of(option: str, value: Any, valid: Collection[Any]) -> None:
    if value not in valid:
        raise ValueError(f"{option} is {value!r}. Choose from: {', '.join(map(str, valid))}.")


def above_zero(option: str, value: float) -> None:
    if not value > 0:
        raise ValueError(f"{option} is {value}. Give a number above 0.")


def api_key(variable: str | None) -> str | None:
    key = os.environ.get(variable, "").strip() if variable else None
    if key is not None and not (key and key.isascii() and key.isprintable()):
        # The option is not quoted: people paste the key itself there.
        raise ValueError("The environment variable that `api_key_env` names holds no key. Export it.")
    return key
