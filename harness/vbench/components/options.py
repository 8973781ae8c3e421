"""Checks that several components apply to their options and input."""

from collections.abc import Collection
from typing import Any


def one_of(option: str, value: Any, valid: Collection[Any]) -> None:
    if value not in valid:
        raise ValueError(f"{option} is {value!r}. Choose from: {', '.join(map(str, valid))}.")


def above_zero(option: str, value: float) -> None:
    if not value > 0:
        raise ValueError(f"{option} is {value}. Give a number above 0.")


def speakable(text: str) -> bool:
    """False for blank text and bare punctuation, on which some synthesisers raise."""
    return any(character.isalnum() for character in text)
