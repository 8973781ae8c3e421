"""What users are told: the one error that they are meant to see, and progress."""

import re
import sys
from collections.abc import Iterable
from difflib import get_close_matches

# A message may quote a file's text, which must not steer the terminal.
_CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class UserError(Exception):
    """Bad usage or input. The message names the file, the field and the next step."""


def say(message: str) -> None:
    """Progress goes to standard error, so that standard output can be piped."""
    print(_CONTROL_CODES.sub("", message), file=sys.stderr, flush=True)


def suggest(given: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or lists them all."""
    names = sorted(valid)
    if nearest := get_close_matches(given.lower(), names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(names)}."
