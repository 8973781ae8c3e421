"""One wording for spoken English numbers that have several."""

import re

from vbench.analysis.text.numerals import SMALL, TENS

_NUMBER_WORD = "|".join([*SMALL, *TENS])
_NUMBER_WORDS = frozenset([*SMALL, *TENS, "hundred", "thousand", "point"])
_DIGIT_WORDS = frozenset([*SMALL[:10], "oh", "o"])
_SCALE_WORDS = frozenset(["hundred", "thousand", "million", "billion", "trillion"])
_COUNT = re.compile(rf"(?:{_NUMBER_WORD})(?:th)?|first|second|third|fifth|eighth|ninth|twelfth|\w+tieth")
_CURRENCY_WORDS = frozenset(["dollar", "dollars", "euro", "euros", "pound", "pounds"])
_VARIES = _SCALE_WORDS | _CURRENCY_WORDS | {"oh", "o", "m", "double", "triple", "cent"}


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
        elif word == "m" and before in ("a", "p") and settled[-2:-1] and settled[-2] in _NUMBER_WORDS:
            word = settled.pop() + word
        elif word == "cent" and before == "per":
            word = settled.pop() + word
        settled.append(word)
    return " ".join(settled)


def _joins_number(before: str, after: list[str]) -> bool:
    """Tells "a hundred and two" from "between one hundred and two hundred"."""
    if before in _SCALE_WORDS:
        return bool(_COUNT.fullmatch(after[0])) and after[1] != before
    return before in _CURRENCY_WORDS and after[0] in _NUMBER_WORDS and _CURRENCY_WORDS.isdisjoint(after)


def _is_zero(before: str, after: str, after_that: str) -> bool:
    if before in _NUMBER_WORDS or after == "point":
        return True
    # At the start of a number, two more digits must follow: "oh one more thing" has no zero.
    return after in _DIGIT_WORDS and (after_that in _NUMBER_WORDS or after_that in ("oh", "double", "triple"))
