"""The `spoken` normaliser for every language but English. Accents, vowel signs and small words all stay."""

import re
import unicodedata
from functools import lru_cache

from vbench.analysis.text import chinese
from vbench.analysis.text.languages import is_unspaced, space_out
from vbench.analysis.text.reconcile import Rewrite
from vbench.analysis.text.tags import drop_tags

_BY_CHARACTER = ("zh", "ja")
_NUMBER_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")
# Hebrew and Arabic vowel points and the Arabic stretching mark are optional in writing.
_OPTIONAL_MARKS = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u0652\u0670]|(?<=i)\u0307")
_SIGNED_OR_DECIMAL = re.compile(r"((?<![\w-])-\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)+)")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[. ]\d{3})+(?![\d.])")
_MEANINGFUL_SYMBOLS = "%+=&@°"


def say(text: str, language: str) -> str:
    text = _prepare(text, language)
    if language in _BY_CHARACTER:
        text = chinese.NUMBER.sub(lambda match: chinese.readings(match, language)[0], text)
    elif language in _NUMBER_LANGUAGES:
        from text_to_num import alpha2digit

        text = alpha2digit(_THOUSANDS.sub(lambda match: re.sub("[. ]", "", match[0]), text), language, 0)
    pieces = _SIGNED_OR_DECIMAL.split(text)
    pieces[::2] = ["".join(map(_clean_character, piece)) for piece in pieces[::2]]
    text = " ".join(pieces)
    return space_out(text) if is_unspaced(text) else " ".join(text.split())


def other_readings(text: str, language: str) -> list[Rewrite]:
    if language not in _BY_CHARACTER or not any(map(str.isdigit, text)):
        return []
    rewrites = []
    for match in chinese.NUMBER.finditer(_prepare(text, language)):
        usual, *others = map(space_out, chinese.readings(match, language))
        rewrites += [(usual, other) for other in others if other != usual]
    return rewrites


def is_compound(parts: list[str]) -> bool:
    """Among Chinese or Japanese characters, Latin words may be spaced in any way: "wi fi", "a p p"."""
    return all(part.isascii() and part.isalpha() for part in parts)


def _prepare(text: str, language: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    text = (text.replace("I", "ı") if language == "tr" else text).lower()
    text = drop_tags(_OPTIONAL_MARKS.sub("", text))
    if language == "zh":
        # Some corpora space their characters, and conversion goes by phrase.
        return chinese.simplify(re.sub(r"(?<=[^\x00-\x7f]) +| +(?=[^\x00-\x7f])", "", text))
    return text.replace("〇", "零")


@lru_cache(maxsize=20_000)
def _clean_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Sc" or character in _MEANINGFUL_SYMBOLS:
        return f" {character} "
    if category == "Cf":
        return ""
    return " " if category[0] in "PSC" else character
