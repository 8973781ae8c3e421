"""Which language's rules a text gets, and what counts as a word in it."""

# ruff: noqa: SIM905 - word lists read better as prose

import re
from functools import lru_cache

# A language that is not English, but is not known either.
OTHER = "other"

_HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KANA = "\u3041-\u30ff\u31f0-\u31ff\uff66-\uff9f"
_THAI_LAO_BURMESE_KHMER = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = _HAN + _KANA + _THAI_LAO_BURMESE_KHMER
# These wide ranges are slow to compile, so that waits until some text is not ASCII.
_HAS_KANA = f"[{_KANA}]"
_HAS_HAN = f"[{_HAN}]"
_HAS_UNSPACED = f"[{_UNSPACED}]"
_UNIT = rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+"
_NON_LATIN_LETTER = r"[^\W\d\x00-\u036f\u1e00-\u1eff\u2000-\u218f\ufb00-\ufb06\uff00-\uff5e]"
_LETTER = r"[^\W\d_]"

_ALIASES = {
    alias: code
    for code, aliases in {
        "en": "eng english",
        "zh": "zho chi cmn yue chinese mandarin cantonese",
        "ja": "jpn jp japanese",
        "de": "deu ger german",
        "es": "spa spanish",
        "fr": "fra fre french",
        "it": "ita italian",
        "nl": "nld dut dutch",
        "pt": "por portuguese",
        "": "auto und unknown",
    }.items()
    for alias in aliases.split()
}
_ENGLISH_WORDS = frozenset(
    "the and of to is it you that he she for with his her my this have are at be not what i we they "
    "from by please play call".split()
)
_FOREIGN_WORDS = frozenset(
    "der das und ist nicht ich ein eine einen wir uns sie zu mit auf für bitte mich mir uhr "
    "le les une est et je vous pas que qui dans pour avec du il nous ce sur "
    "el la los las una es por para del se en un de muy está "
    "não uma você eu os em é quero tem di che sono gli della è het een niet ik zijn".split()
)


def choose_language(text: str, label: str | None) -> str:
    """A short code, from the label if there is one, or else from the script. Latin script gives "en"."""
    if label and (code := _code(label)):
        return code
    if text.isascii():
        return "en"
    if re.search(_HAS_KANA, text):
        return "ja"
    if re.search(_HAS_HAN, text):
        return "zh"
    foreign = len(re.findall(_NON_LATIN_LETTER, text))
    return OTHER if foreign and 3 * foreign > len(re.findall(_LETTER, text)) else "en"


def looks_foreign(text: str) -> bool:
    """Whether unlabelled text in Latin script shows more signs of another language than of English."""
    words = text.lower().split()
    signs = len(_FOREIGN_WORDS.intersection(words))
    if not text.isascii():
        signs += sum(any(c > "\x7f" and c.isalpha() for c in word) for word in set(words) - _FOREIGN_WORDS)
    return signs >= 2 and _ENGLISH_WORDS.isdisjoint(words)


def is_unspaced(text: str) -> bool:
    return not text.isascii() and re.search(_HAS_UNSPACED, text) is not None


def space_out(text: str) -> str:
    """Makes each character of an unspaced script a word. Latin words and numbers among them stay whole."""
    return " ".join(re.findall(_UNIT, text))


@lru_cache(maxsize=1024)
def _code(label: str) -> str:
    code = re.split(r"[-_ (]", label.strip().lower())[0]
    return _ALIASES.get(code, code)
