"""Count the word and character errors between references and hypotheses."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Literal

from rapidfuzz.distance import Levenshtein

from vbench.analysis.text.languages import OTHER, choose_language, is_unspaced, looks_foreign, space_out

Normalizer = Literal["spoken", "whisper", "none"]
Kind = Literal["equal", "substitute", "delete", "insert"]

# Raise a number whenever that normaliser's rules change, since scores then stop being comparable.
_RULES_VERSION: dict[Normalizer, int] = {"spoken": 1, "whisper": 1, "none": 1}
_KINDS: dict[str, Kind] = {"equal": "equal", "replace": "substitute", "delete": "delete", "insert": "insert"}
_CACHED_TEXTS = 20_000


def signature(normalizer: Normalizer) -> str:
    return f"{normalizer}-{_RULES_VERSION[normalizer]}"


def normalize(text: str, normalizer: Normalizer = "spoken", language: str | None = None) -> str:
    """The words that are scored, joined by spaces. Chinese and Japanese characters are a word each.

    Under `spoken`, two texts can differ here and still score zero: compare them with `score_pairs`.
    """
    return _normalize(text, normalizer, _language(text, normalizer, language))


def score_pairs(
    references: Sequence[str],
    hypotheses: Sequence[str | None],
    normalizer: Normalizer = "spoken",
    languages: Sequence[str | None] | None = None,
    characters: bool = True,
) -> list[dict[str, int]]:
    """The counts for each pair. A missing hypothesis is all deletions."""
    labels = [None] * len(references) if languages is None else languages
    return [
        _count(reference, hypothesis or "", normalizer, label, characters).copy()
        for reference, hypothesis, label in zip(references, hypotheses, labels, strict=True)
    ]


def word_diff(
    reference: str, hypothesis: str | None, normalizer: Normalizer = "spoken", language: str | None = None
) -> list[tuple[Kind, list[str], list[str]]]:
    """The alignment behind the counts: runs of reference words, each with the words heard in their place."""
    said, heard = (
        text.split() for text in _normalize_pair(reference, hypothesis or "", normalizer, language)
    )
    return [
        (_KINDS[tag], said[low:high], heard[heard_low:heard_high])
        for tag, low, high, heard_low, heard_high in Levenshtein.opcodes(said, heard).as_list()
    ]


@lru_cache(maxsize=_CACHED_TEXTS)
def _count(
    reference: str, hypothesis: str, normalizer: Normalizer, label: str | None, characters: bool
) -> dict[str, int]:
    said, heard = _normalize_pair(reference, hypothesis, normalizer, label)
    # The same call that jiwer aligns with, without the objects that it builds round each result.
    edits = (
        [] if said == heard else [e[0] for e in Levenshtein.editops(said.split(), heard.split()).as_list()]
    )
    counts = {
        "words": said.count(" ") + 1 if said else 0,
        "word_errors": len(edits),
        "substitutions": edits.count("replace"),
        "deletions": edits.count("delete"),
        "insertions": edits.count("insert"),
    }
    if characters:
        if is_unspaced(said or heard):
            said, heard = said.replace(" ", ""), heard.replace(" ", "")
        counts["chars"] = len(said)
        counts["char_errors"] = Levenshtein.distance(said, heard, score_hint=4 * len(edits)) if edits else 0
    return counts


def _normalize_pair(
    reference: str, hypothesis: str, normalizer: Normalizer, label: str | None
) -> tuple[str, str]:
    # The reference decides, so that both sides and all systems get the same rules.
    language = _language(reference or hypothesis, normalizer, label)
    said, heard = _normalize(reference, normalizer, language), _normalize(hypothesis, normalizer, language)
    if normalizer == "spoken" and said != heard and said and heard:
        heard = _reconciler()(reference, hypothesis, said, heard, language)
    return said, heard


def _language(text: str, normalizer: Normalizer, label: str | None) -> str:
    language = choose_language(text, label)
    return (
        OTHER
        if normalizer == "spoken" and language == "en" and not label and looks_foreign(text)
        else language
    )


@lru_cache(maxsize=_CACHED_TEXTS)
def _normalize(text: str, normalizer: Normalizer, language: str) -> str:
    return _rules(normalizer, language)(text)


@lru_cache(maxsize=256)
def _rules(normalizer: Normalizer, language: str) -> Callable[[str], str]:
    """Rules load on first use, so that importing this module costs next to nothing."""
    if normalizer == "none":
        return lambda text: space_out(text) if is_unspaced(text) else " ".join(text.split())
    if normalizer == "whisper":
        from vbench.analysis.text import whisper

        return whisper.english if language == "en" else lambda text: space_out(whisper.basic(text))
    if language == "en":
        from vbench.analysis.text import english

        return english.say
    from vbench.analysis.text import multilingual

    return lambda text: multilingual.say(text, language)


@cache
def _reconciler() -> Callable[[str, str, str, str, str], str]:
    from vbench.analysis.text import english, multilingual
    from vbench.analysis.text.reconcile import reconcile

    def reword(reference: str, hypothesis: str, said: str, heard: str, language: str) -> str:
        if language == "en":
            ours = english.other_readings(reference, said, hypothesis)
            theirs = english.other_readings(hypothesis, heard, reference)
            return reconcile(said, heard, ours, theirs, english.is_compound)
        if not is_unspaced(said):
            return heard
        ours, theirs = (multilingual.other_readings(text, language) for text in (reference, hypothesis))
        return reconcile(said, heard, ours, theirs, multilingual.is_compound)

    return reword
