"""The `spoken` normaliser for English: text becomes the words that were said.

"7:30" may have been "seven thirty" or "half past seven". `say` gives the usual reading, and `other_readings`
lists the rest, for `reconcile` to choose from.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

from whisper_normalizer.basic import ADDITIONAL_DIACRITICS

from vbench.analysis.text import lexicon
from vbench.analysis.text.languages import is_unspaced, space_out
from vbench.analysis.text.numerals import SCALES
from vbench.analysis.text.reconcile import Rewrite
from vbench.analysis.text.tags import drop_tags
from vbench.analysis.text.wording import other_wordings, settle
from vbench.analysis.text.written import GLUE, MONTH, Parts, read_token

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("’‘ʼ´′", "'")
    | dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff", "")
    | {fraction: f" {fraction}" for fraction in "¼½¾⅓⅔⅛"}
    | {"º": "°", "™": " ", "—": " "}
    | ADDITIONAL_DIACRITICS
)
_ACCENT = re.compile("[\u0300-\u036f]")
_DIGIT = re.compile(r"[0-9]")
_PRICE = re.compile(r"\.[0-9][0-9]")
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_UNIT = "|".join([*SCALES, *(unit for unit in lexicon.UNITS if unit != "in")])
_AFTER_NUMBER = re.compile(
    rf" (?:(?<=[0-9] )(?=(?:{_UNIT})(?![\w'-])|[1-9]/[1-9])"
    rf"|(?:(?<=[0-9] )|(?<=[0-9](?:st|nd|rd|th) ))(?=(?:{MONTH})\b(?!\.? [0-9]{{1,2}}\b)))"
)
_BEFORE_NUMBER = re.compile(r" (?=[0-9])")
_TAKES_NUMBER = re.compile(rf"\b(?:(?:{MONTH})\.?|no\.)$")
_YES_SOUNDS = re.compile(r"\b(?:(uh) (huh)|(mm) (hmm))\b")
_DETACHED_ENDING = re.compile(r" (?=(?:'(?:s|d|m|re|ll|ve)|n't)(?![\w']))")


def say(text: str) -> str:
    said = " ".join(filter(None, map(_usual_reading, _tokens(text))))
    return settle(space_out(said) if is_unspaced(said) else said)


def other_readings(text: str, said: str, other_side: str) -> list[Rewrite]:
    """Each phrase of `said`, which is `say(text)`, that could have been said otherwise, with that reading."""
    tokens = _tokens(text)
    if _PRICE.search(text):
        # "19.99" and "1999" can sound alike, but whoever wrote the one did not mean the other.
        rivals = set(_NUMBER.findall(other_side)) - set(_NUMBER.findall(text))
        tokens = [t for t in tokens if not any(n.replace(".", "") in rivals for n in _NUMBER.findall(t))]
    return [*chain.from_iterable(map(_other_readings, tokens)), *other_wordings(said)]


def is_compound(parts: list[str]) -> bool:
    """Whether these words mean the same when written as one."""
    joined = "".join(parts)
    if len(joined) == len(parts) or joined in lexicon.COMPOUNDS:
        return True
    if joined in lexicon.NOT_WHEN_JOINED:
        return False
    return parts[0] not in lexicon.PHRASE_STARTS and parts[-1] not in lexicon.PHRASE_ENDS


# Reconciling a pair asks again for the two texts just read.
@lru_cache(maxsize=4)
def _tokens(text: str) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text.translate(_TYPOGRAPHY))
        text = unicodedata.normalize("NFC", _ACCENT.sub("", text)).replace("⁄", "/")
    text = drop_tags(text.lower().replace("`", "'"))
    if "uh huh" in text or "mm hmm" in text:
        text = _YES_SOUNDS.sub(lambda match: match[0].replace(" ", "-"), text)
    if " '" in text or " n't" in text:
        text = _DETACHED_ENDING.sub("", text)
    if _DIGIT.search(text):
        text = _AFTER_NUMBER.sub(GLUE, " ".join(text.split()))
        text = _BEFORE_NUMBER.sub(_glue_to_month, text)
    return text.split()


def _glue_to_month(space: re.Match[str]) -> str:
    return GLUE if _TAKES_NUMBER.search(space.string, max(0, space.start() - 10), space.start()) else " "


@lru_cache(maxsize=1000)
def _parts(token: str) -> Parts:
    return read_token(token)


@lru_cache(maxsize=100_000)
def _usual_reading(token: str) -> str:
    return " ".join([part[0] for part in _parts(token) if part[0]])


@lru_cache(maxsize=100_000)
def _other_readings(token: str) -> tuple[Rewrite, ...]:
    parts = _parts(token)
    rewrites = []
    for index, (usual, *others) in enumerate(parts):
        if usual:
            rewrites += [(usual, other) for other in others if other != usual]
        elif 0 < index < len(parts) - 1:
            # An unsaid symbol is found by its neighbours.
            before, after = parts[index - 1][0].rpartition(" ")[2], parts[index + 1][0].partition(" ")[0]
            if before and after:
                rewrites += [(f"{before} {after}", f"{before} {other} {after}") for other in others]
    return tuple(rewrites)
