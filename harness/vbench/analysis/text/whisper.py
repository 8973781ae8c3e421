"""Whisper's normalisers: the library's rules and exact output, at a fraction of its cost.

The library runs some sixty patterns over every sentence. Few of them look past one word, so each distinct
word is rewritten once here, and the number parser sees only the runs of words that could be a number.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

from whisper_normalizer.basic import remove_symbols, remove_symbols_and_diacritics
from whisper_normalizer.english import EnglishTextNormalizer

LIBRARY = EnglishTextNormalizer()
SPELLINGS: dict[str, str] = LIBRARY.standardize_spellings.mapping

_FILLER = re.compile(LIBRARY.ignore_patterns)
_REPLACERS = [
    (pattern.replace(r"\b", ""), re.compile(pattern), replacement)
    for pattern, replacement in LIBRARY.replacers.items()
]
_PLAIN_TRIGGERS = {literal for literal, _, _ in _REPLACERS} | set(re.findall(r"\w{2,}", _FILLER.pattern))
_ANY_TRIGGER = re.compile(rf"'|\b(?:{'|'.join(_PLAIN_TRIGGERS)})\b")
_BRACKETED = re.compile(r"[<\[][^>\]]*[>\]]")
_PARENTHESISED = re.compile(r"\([^)]+\)")
_SPACE_BEFORE_APOSTROPHE = re.compile(r"(?<!\s)\s+'")
# An apostrophe after a space or a filler, or in a perfect tense: the rules that reach across words.
_ACROSS_WORDS = re.compile(r"'(?:(?<=[\smh]')|[ds] (?:been|go|done))")
_DIGIT_COMMA = re.compile(r"(\d),(\d)")
_FULL_STOP = re.compile(r"\.([^0-9]|$)")
_NUMERIC = re.compile(r"\d|^(?:st|nd|rd|th|s)\b")
_NUMBER_RUN = re.compile(r"\{([^}]*)\}")
_AND_A_HALF = re.compile(r"and\s+a\s+half")
_PLAIN_INTEGERS = re.compile(r"(?:(?:[2-9]|[1-9][0-9]+)(?: |$))+")
_NUMBER_WORDS: set[str] = LIBRARY.standardize_numbers.words
_drop_symbols: Callable[[str], str] = partial(remove_symbols_and_diacritics, keep=".%$¢€£")
_ASCII_SYMBOLS = {code: _drop_symbols(chr(code)) for code in range(128)}
_SYMBOL = re.compile(r"[.$¢€£%]")
_LOOSE_PREFIX = re.compile(r"[.$¢€£]([^0-9])")
_LOOSE_PERCENT = re.compile(r"([^0-9])%")


def english(text: str) -> str:
    text = _drop_brackets(text.lower())
    if "half" in text or not text.isascii():
        # "And a half" joins a number across plain words, and can hide behind accents.
        rewritten = " ".join(map(_rewrite_word, _chunks(text)))
        if _AND_A_HALF.search(rewritten):
            return _drop_loose_symbols(_read_numbers(rewritten))
    text = " ".join(filter(None, map(_mark_numbers, _chunks(text))))
    if "{" in text:
        parts = _NUMBER_RUN.split(text.replace("} {", " "))
        parts[1::2] = map(_read_numbers, parts[1::2])
        text = "".join(parts) if all(parts[1::2]) else " ".join("".join(parts).split())
    return _drop_loose_symbols(text) if _SYMBOL.search(text) else text


def basic(text: str) -> str:
    """For every language but English."""
    return " ".join(filter(None, map(_basic_word, _drop_brackets(text.lower()).split())))


@lru_cache(maxsize=100_000)
def _basic_word(word: str) -> str:
    return " ".join(remove_symbols(word).lower().split())


def _drop_brackets(text: str) -> str:
    # Stopping at the last closing bracket keeps a long row of opening ones from taking quadratic time.
    if end := max(text.rfind("]"), text.rfind(">")) + 1:
        text = _BRACKETED.sub("", text[:end]) + text[end:]
    if end := text.rfind(")") + 1:
        text = _PARENTHESISED.sub("", text[:end]) + text[end:]
    return text


def _chunks(text: str) -> list[str]:
    """The pieces that can be rewritten apart: the words, unless a rule reaches across them."""
    return [text] if "'" in text and _ACROSS_WORDS.search(text) else text.split()


@lru_cache(maxsize=50_000)
def _rewrite_word(text: str) -> str:
    """Everything that the library does before it reads numbers."""
    if text.isascii() and text.isalpha() and text not in _PLAIN_TRIGGERS:
        return text
    if _ANY_TRIGGER.search(text):
        text = _SPACE_BEFORE_APOSTROPHE.sub("'", _FILLER.sub("", text))
        for literal, pattern, replacement in _REPLACERS:
            if literal in text:
                text = pattern.sub(replacement, text)
    if "," in text:
        text = _DIGIT_COMMA.sub(lambda match: match[1] + match[2], text)
    if "." in text:
        text = _FULL_STOP.sub(lambda match: " " + match[1], text)
    return text.translate(_ASCII_SYMBOLS) if text.isascii() else _drop_symbols(text)


@lru_cache(maxsize=100_000)
def _mark_numbers(text: str) -> str:
    """Puts braces round each word that could be part of a number. No brace survives `_rewrite_word`."""
    return " ".join(
        f"{{{word}}}" if word in _NUMBER_WORDS or _NUMERIC.search(word) else SPELLINGS.get(word, word)
        for word in _rewrite_word(text).split()
    )


@lru_cache(maxsize=50_000)
def _read_numbers(text: str) -> str:
    if _PLAIN_INTEGERS.fullmatch(text):
        return text
    # The library fails on some digit strings, as a looping recogniser can produce. They stay as written.
    with suppress(AssertionError, ValueError):
        text = LIBRARY.standardize_numbers(text)
    return " ".join(SPELLINGS.get(word, word) for word in text.split())


def _drop_loose_symbols(text: str) -> str:
    text = _LOOSE_PREFIX.sub(lambda match: " " + match[1], text)
    return " ".join(_LOOSE_PERCENT.sub(lambda match: match[1] + " ", text).split())
