"""Splits a streamed reply into sentences, each as early as it can be known."""

import re
from collections.abc import Iterable, Iterator

# A full stop ends a sentence only once a space follows, since "3." may go on as "3.5".
_ENDING = re.compile(r"""[.!?…]+["'”’)\]*]*(?=\s)|[。！？]+[”’」』]*|\n""")
_NOT_AN_END = re.compile(
    r"(?:\b(?:mr|mrs|ms|dr|prof|st|vs|e\.g|i\.e)|(?-i:\b[A-HJ-Z])|^\s*\d{1,2})\.$", re.IGNORECASE
)


def speakable(text: str) -> bool:
    """False for blank text and bare punctuation, on which some synthesisers raise."""
    return any(character.isalnum() for character in text)


def sentences(pieces: Iterable[str]) -> Iterator[str]:
    pending = ""
    for piece in pieces:
        pending += piece
        start = 0
        for ending in _ENDING.finditer(pending):
            sentence = pending[start : ending.end()]
            if not _NOT_AN_END.search(sentence):
                start = ending.end()
                if speakable(sentence):
                    yield sentence.strip()
        pending = pending[start:]
    if speakable(pending):
        yield pending.strip()
