"""Tells a built-in recogniser the language of the clips. Left on English, Whisper would translate them."""

import re
from collections.abc import Iterable

from vbench.stacks.stack import Stack
from vbench.stacks.writing import with_overrides
from vbench.suites.suite import Trial

_DEFAULT = "en"


def language_of(trials: Iterable[Trial]) -> str:
    stated = {trial.clip.language for trial in trials if trial.clip}
    codes = {re.split(r"[-_]", language or _DEFAULT)[0].lower() for language in stated} or {_DEFAULT}
    return codes.pop() if len(codes) == 1 and len(min(codes)) == 2 else "auto"


def hearing(stack: Stack, language: str) -> Stack:
    """The stack itself, unless its recogniser has the default language and no --set asked for that."""
    asr = stack.components.get("asr")
    if language == _DEFAULT or asr is None or ":" in asr.use or asr.options.get("language") != _DEFAULT:
        return stack
    return (
        stack
        if ("asr", "language") in stack.overridden
        else with_overrides(stack, {"asr.language": language})
    )
