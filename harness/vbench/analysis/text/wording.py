"""One wording for spoken English numbers that have several."""

import re

from vbench.analysis.text import whisper
from vbench.analysis.text.numerals import SMALL, TENS, integer
from vbench.analysis.text.reconcile import Rewrite

_NUMBER_WORD = "|".join([*SMALL, *TENS])
_NUMBER_WORDS = frozenset([*SMALL, *TENS, "hundred", "thousand", "point"])
_DIGIT_WORDS = frozenset([*SMALL[:10], "oh", "o"])
_SCALE_WORDS = frozenset(["hundred", "thousand", "million", "billion", "trillion"])
_COUNT = re.compile(rf"(?:{_NUMBER_WORD})(?:th)?|first|second|third|fifth|eighth|ninth|twelfth|\w+tieth")
_CURRENCY_WORDS = frozenset(["dollar", "dollars", "euro", "euros", "pound", "pounds"])
_CHANGE_WORDS = frozenset(["cent", "cents", "penny", "pence"])
_THOUSANDS = re.compile(
    rf"(?<!ty )(?<!hundred )\b(?:{'|'.join(SMALL[1:10])}) thousand(?: (?:{_NUMBER_WORD}|hundred)\b)+"
)
_PRICE_RANGE = re.compile(
    rf" (dollars|euros|pounds) (to|or|and) (?=(?:(?:{_NUMBER_WORD}|hundred|thousand) ){{1,9}}\1)"
)
_VARIES = _SCALE_WORDS | _CHANGE_WORDS | {"oh", "o", "m", "double", "triple"}


def settle(text: str) -> str:
    """Evens out "a hundred and five", "five oh double two", "seven p m"."""
    words = text.split()
    if _VARIES.isdisjoint(words):
        return text
    settled: list[str] = []
    padded = [*words, "", "", ""]
    for index, word in enumerate(words):
        before = settled[-1] if settled else ""
        after = padded[index + 1]
        if word in _SCALE_WORDS and before == "a":
            settled[-1] = "one"
        elif word == "and" and _joins_number(before, padded[index + 1 : index + 4]):
            continue
        elif word in ("double", "triple") and after in _DIGIT_WORDS:
            settled += ["zero" if after in ("oh", "o") else after] * (1 if word == "double" else 2)
            continue
        elif word == "o" and after == "clock":
            words[index + 1] = "oclock"
            continue
        elif word in ("oh", "o") and _is_zero(before, after, padded[index + 2]):
            word = "zero"
        elif (before, word) == ("per", "cent") or (word == "m" and _ends_in_hour_and_letter(settled)):
            word = settled.pop() + word
        settled.append(word)
    return " ".join(settled)


def other_wordings(said: str) -> list[Rewrite]:
    """The same amounts in other words: "fifteen hundred", or a price range that names its unit once."""
    rewrites = []
    for words in _THOUSANDS.findall(said) if "thousand " in said else ():
        if len(digits := whisper.english(words)) == 4 and digits.isdigit():
            rewrites += [(words, other) for other in integer(digits) if other != words]
    if "dollars " in said or "euros " in said or "pounds " in said:
        rewrites += [(f"{unit} {link}", link) for unit, link in _PRICE_RANGE.findall(said)]
    return rewrites


def _joins_number(before: str, after: list[str]) -> bool:
    """Tells "a hundred and two" from "between one hundred and two hundred"."""
    if before in _SCALE_WORDS:
        return bool(_COUNT.fullmatch(after[0])) and after[1] != before
    return before in _CURRENCY_WORDS and after[0] in _NUMBER_WORDS and not _CHANGE_WORDS.isdisjoint(after)


def _ends_in_hour_and_letter(words: list[str]) -> bool:
    return len(words) > 1 and words[-1] in ("a", "p") and words[-2] in _NUMBER_WORDS


def _is_zero(before: str, after: str, after_that: str) -> bool:
    if before in _NUMBER_WORDS or after == "point":
        return True
    # At the start of a number, two more digits must follow: "oh one more thing" has no zero.
    return after in _DIGIT_WORDS and (after_that in _NUMBER_WORDS or after_that in ("oh", "double", "triple"))
