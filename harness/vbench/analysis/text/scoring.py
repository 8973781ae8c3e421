"""Count the word and character errors between references and hypotheses."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, Literal

from rapidfuzz.distance import Levenshtein

Normalizer = Literal["spoken", "whisper", "none"]
Kind = Literal["equal", "substitute", "delete", "insert"]
_KINDS: dict[str, Kind] = {"equal": "equal", "replace": "substitute", "delete": "delete", "insert": "insert"}


@cache
def _whisper() -> Any:
    from whisper_normalizer.english import EnglishTextNormalizer

    return EnglishTextNormalizer()


@lru_cache(maxsize=20_000)
def normalize(text: str, normalizer: Normalizer = "spoken", language: str | None = None) -> str:
    return " ".join((text if normalizer == "none" else _whisper()(text)).split())


def signature(normalizer: Normalizer) -> str:
    return f"{normalizer}-0"


def word_diff(
    reference: str, hypothesis: str | None, normalizer: Normalizer = "spoken", language: str | None = None
) -> list[tuple[Kind, list[str], list[str]]]:
    said, heard = (normalize(text or "", normalizer, language).split() for text in (reference, hypothesis))
    return [
        (_KINDS[t], said[a:b], heard[c:d]) for t, a, b, c, d in Levenshtein.opcodes(said, heard).as_list()
    ]


def score_pairs(
    references: Sequence[str],
    hypotheses: Sequence[str | None],
    normalizer: Normalizer = "spoken",
    languages: Sequence[str | None] | None = None,
    characters: bool = True,
) -> list[dict[str, int]]:
    rows = []
    for pair in zip(references, hypotheses, strict=True):
        said, heard = (normalize(text or "", normalizer) for text in pair)
        edits = [edit.tag for edit in Levenshtein.editops(said.split(), heard.split())]
        row = {
            "words": len(said.split()),
            "word_errors": len(edits),
            "substitutions": edits.count("replace"),
            "deletions": edits.count("delete"),
            "insertions": edits.count("insert"),
        }
        if characters:
            row |= {"chars": len(said), "char_errors": Levenshtein.distance(said, heard)}
        rows.append(row)
    return rows
