"""The plain form in which transcripts are matched, and the replacement dictionary."""

import re
import unicodedata
from pathlib import Path
from typing import Any

from vbench.components.commanding.files import read_toml, table, texts

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f"
_LETTER = rf"[^\W{_UNSPACED}]"
# Anywhere but inside a spaced word. Chinese has no spaces, so there a match may begin and end at any place.
EDGE = rf"(?:(?<!{_LETTER})(?<!{_LETTER}')|(?!{_LETTER}))(?!(?<={_LETTER})'{_LETTER})"
_INSIDE_WORD = re.compile(r"(?<=\w)['.:](?=\w)")
_NEEDLESS_SPACE = re.compile(rf"(?<=[{_UNSPACED}]) | (?=[{_UNSPACED}])")
_GLUED_UNIT = re.compile(r"\b(\d+)(?=[a-z]+\b)")
_SCRIPTS = {"traditional": "s2tw", "simplified": "t2s"}


def plain(text: str) -> str:
    """Lower case without punctuation, but for that inside "it's", "7:30" and "notes.txt"."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'").casefold()
    kept = {match.start() for match in _INSIDE_WORD.finditer(text)}
    text = "".join(c if i in kept or unicodedata.category(c)[0] in "LMN" else " " for i, c in enumerate(text))
    return _NEEDLESS_SPACE.sub("", " ".join(_GLUED_UNIT.sub(r"\1 ", text).split()))


class Dictionary:
    """Replaces in one pass, longest first, so that no replacement is replaced again."""

    def __init__(self, path: Path | None = None) -> None:
        document = table(read_toml(path), str(path), ("chinese", "words")) if path else {}
        self._script = document.get("chinese")
        if self._script not in (None, *_SCRIPTS):
            raise ValueError(f"{path}: chinese must be {' or '.join(map(repr, _SCRIPTS))}.")
        self._converter: Any = None
        self._right: dict[str, str] = {}
        for key, wrongs in table(document.get("words", {}), f"{path}: words").items():
            right = self.spelled(key)
            # The right form stands for itself, lest a shorter entry be found inside it.
            for wrong in (right, *map(self.spelled, texts(wrongs, f"{path}: words.{key}"))):
                if self._right.setdefault(wrong, right) != right:
                    other = self._right[wrong]
                    raise ValueError(f"{path}: {wrong!r} is under both {other!r} and {key!r}. Remove one.")
        self._lengths = sorted({len(wrong) for wrong in self._right if wrong}, reverse=True)

    def in_script(self, text: str) -> str:
        """Whisper writes Chinese in either script, as the fancy takes it."""
        if not self._script or not re.search(f"[{_UNSPACED}]", text):
            return text
        if self._converter is None:
            import opencc

            self._converter = opencc.OpenCC(_SCRIPTS[self._script])
        return str(self._converter.convert(text))

    def spelled(self, text: str) -> str:
        # In this order, since the converter drops whatever follows a NUL.
        return self.in_script(plain(text))

    def apply(self, transcript: str) -> str:
        text = self.spelled(transcript)
        edges = {match.start() for match in re.finditer(EDGE, text)}
        parts, at = [], 0
        while at < len(text):
            found = (text[at : at + n] for n in self._lengths if at in edges and at + n in edges)
            wrong = next((piece for piece in found if piece in self._right), None)
            parts.append(self._right[wrong] if wrong else text[at])
            at += len(wrong) if wrong else 1
        return " ".join("".join(parts).split())
