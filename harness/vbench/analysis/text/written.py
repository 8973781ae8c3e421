"""How one written English token, such as "$3.50" or "o'clock", may be said."""

import re
from collections.abc import Callable
from itertools import pairwise

from vbench.analysis.text import lexicon, numerals
from vbench.analysis.text.numerals import MONTHS, Readings

# Stands for a space inside a token, where words must be read together, as in "$2 million".
GLUE = "\x00"
MONTH = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])

_INTEGER = r"(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)"
_NUMBER = rf"(?:{_INTEGER}(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)"
_SCALE = "thousand|million|billion|trillion"
_SHORT_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
_LETTERS = r"[^\W0-9_]"
_END = rf"(?!{_LETTERS})"
_DAY = "([0-9]{1,2})(?:st|nd|rd|th)?"

# What a token is made of, in order; each part is one of its readings. Empty first: it may go unsaid.
Parts = list[Readings]


def read_token(token: str) -> Parts:
    if (word := token.rstrip(".,?!")).isalpha():
        return _word(word)
    parts = []
    for match in _PART.finditer(token):
        start = match.lastindex or 0
        end, read = _READERS[start]
        parts += read(*match.groups()[start:end])
    return parts


def _word(word: str) -> Parts:
    word = lexicon.APOSTROPHE_LEFT_OUT.get(word, word)
    if word in lexicon.READINGS:
        return [lexicon.READINGS[word]]
    word = word.lstrip("'")
    if "'" not in word:
        return [] if word in lexicon.FILLERS else [[lexicon.SPELLINGS.get(word, word)]]
    if word in lexicon.READINGS:
        return [lexicon.READINGS[word]]
    # Nobody stacks more endings than "shouldn't've" has.
    for ending, meanings in lexicon.ENDINGS.items() if word.count("'") <= 3 else ():
        stem = word.removesuffix(ending)
        if stem != word and (said := " ".join(part[0] for part in _word(stem))):
            expanded = [f"{said} {meaning}" for meaning in meanings]
            if ending == "'s" and stem not in lexicon.TAKES_IS:
                return [[lexicon.SPELLINGS.get(f"{stem}s", f"{said}s"), *expanded, *_plain_possessive(said)]]
            return [expanded]
    return [[word.replace("'", ""), word.replace("'", " ")]]


def _plain_possessive(stem: str) -> Readings:
    return [f"{stem} s", stem] if stem.endswith("s") else [f"{stem} s"]


def _hyphenated(written: str) -> Parts:
    words = written.split("-")
    parts = [part for word in words for part in _word(word)]
    joined = "".join(words).replace("'", "")
    if joined in ("uhhuh", "uhuh", "mmmm", "mmhmm", "mmhm"):
        # Made of fillers, but they mean yes or no.
        return _word(joined)
    if len(parts) < len(words) or any(len(part) > 1 for part in parts) or joined in lexicon.NOT_WHEN_JOINED:
        return parts
    return [[" ".join(part[0] for part in parts), joined]]


def _groups(written: str) -> Parts:
    """A telephone number, said digit by digit or group by group."""
    return [[numerals.digit_by_digit(group), *numerals.integer(group)] for group in re.split("[-.]", written)]


def _dotted(written: str) -> Parts:
    """A version or an IP address."""
    return [part for group in written.split(".") for part in (["point", "dot"], numerals.integer(group))][1:]


def _date(first: str, second: str, year: str) -> Parts:
    a, b = int(first), int(second)
    as_numbers = f"{numerals.cardinal(a)} {numerals.cardinal(b)}"
    days = [as_numbers, *numerals.calendar_day(a, b), *numerals.calendar_day(b, a)]
    return [days, numerals.integer(year)]


def _month(written: str) -> int:
    return [month[:3] for month in MONTHS].index(written[:3]) + 1


def _day_then_month(day: str, month: str) -> Parts:
    usual = numerals.day_first(MONTHS[_month(month) - 1], int(day))
    return [usual + numerals.calendar_day(_month(month), int(day))]


def _month_then_day(month: str, day: str) -> Parts:
    return [numerals.calendar_day(_month(month), int(day)) or [f"{month} {numerals.cardinal(int(day))}"]]


def _price_range(symbol: str, low: str, high: str) -> Parts:
    return [numerals.integer(low), ["to"], numerals.money(symbol, high, None)]


def _height(feet: str, inches: str) -> Parts:
    big, small = numerals.cardinal(int(feet)), numerals.cardinal(int(inches))
    return [[f"{big}{unit} {small}{end}" for unit in (" foot", " feet", "") for end in ("", " inches")]]


def _with_unit(number: str, unit: str) -> Parts:
    amounts = numerals.number(number)
    return [[f"{amount} {name}" for amount in amounts for name in lexicon.UNITS[unit]]]


_RULES: list[tuple[str, Callable[..., Parts]]] = [
    (rf"({MONTH})\.?{GLUE}{_DAY}(?![0-9:])", _month_then_day),
    (rf"{_DAY}{GLUE}({MONTH}){_END}", _day_then_month),
    (rf"([$€£])({_INTEGER})-[$€£]?({_INTEGER})(?![0-9.,]*[0-9km{GLUE}])", _price_range),
    (r"([1-9])'([0-9]{1,2})(?:\"|'')?(?![0-9])", _height),
    (rf"no\.{GLUE}", lambda: [["number", "no"]]),
    (
        rf"([$€£¥₹])({_NUMBER})(?:{GLUE}?({_SCALE}|k|m|bn?){_END})?",
        lambda symbol, amount, scale: [numerals.money(symbol, amount, _SHORT_SCALES.get(scale, scale))],
    ),
    (rf"({_NUMBER}){GLUE}?({_SCALE}){_END}", lambda amount, scale: [numerals.scaled(amount, scale)]),
    (r"([0-9]{1,2}):([0-5][0-9])(?![0-9])", lambda hours, minutes: [numerals.clock(hours, minutes)]),
    (r"([0-9]{4})-([01][0-9])-([0-3][0-9])(?![0-9-])", lambda year, month, day: _date(month, day, year)),
    (r"([0-9]{1,2})/([0-9]{1,2})/([0-9]{4}|[0-9]{2})(?![0-9])", _date),
    (
        rf"([0-9]{{1,3}}){GLUE}([1-9])/([1-9][0-9]?)(?![0-9/])",
        lambda *numbers: [numerals.mixed_fraction(*map(int, numbers))],
    ),
    (r"([0-9]{1,3})/([0-9]{1,3})(?![0-9/])", lambda top, bottom: [numerals.fraction(int(top), int(bottom))]),
    (r"((?:[0-9]{1,3}[-.]){0,3}[0-9]{3}(?:-|(?<=\.[0-9]{3})\.)(?!.000)[0-9]{4})(?![0-9])", _groups),
    (r"([0-9]+(?:\.[0-9]+){2,})", _dotted),
    (
        rf"({_INTEGER})(?:st|nd|rd|th){_END}",
        lambda digits: [[numerals.ordinal(reading) for reading in numerals.integer(digits)]],
    ),
    (
        rf"([0-9]*0)'?s{_END}",
        lambda digits: [
            [*map(numerals.plural, numerals.integer(digits)), f"{numerals.integer(digits)[0]} seconds"]
        ],
    ),
    (rf"({_NUMBER}){GLUE}?({'|'.join(lexicon.UNITS)}){_END}(?!\.m)", _with_unit),
    (rf"({_NUMBER})", lambda written: [numerals.number(written)]),
    (r"(?<![\w%.,-])-(?=[$€£]?\.?[0-9])", lambda: [["minus", "negative"]]),
    (r"(?<=[0-9%m])-(?=[$€£]?[0-9])", lambda: [["", "to", "dash", "minus", "through"]]),
    (r"(?<=[0-9]):(?=[0-9])", lambda: [["", "to"]]),
    (r"(?<=\w)/(?=\w)", lambda: [["", "slash", "per", "or"]]),
    (r"(?<=\w)_(?=\w)", lambda: [["", "underscore"]]),
    (rf"(?<=\w)\.(?=(?:com|org|net|edu|gov|io|ai|co|uk|de){_END})", lambda: [["dot"]]),
    (rf"(?<=\w\w)\.(?={_LETTERS})", lambda: [["", "dot"]]),
    (
        rf"((?:°[fc]|km/h|e\.g|i\.e|o\.k){_END}|[&@%+=×÷¢#°±$€£¥₹]|^[<>](?![a-z]))",
        lambda symbol: [lexicon.SYMBOLS[symbol]],
    ),
    (rf"({_LETTERS}+(?:-{_LETTERS}+)+(?:'{_LETTERS}+)?)", _hyphenated),
    (rf"('?{_LETTERS}+(?:'{_LETTERS}+)*)", _word),
]
_PART = re.compile("|".join(f"(?P<rule{index}>{pattern})" for index, (pattern, _) in enumerate(_RULES)))
# Each rule's own groups lie between its outer group and the next rule's.
_STARTS = [*sorted(_PART.groupindex.values()), _PART.groups + 1]
_READERS = {start: (end - 1, read) for (start, end), (_, read) in zip(pairwise(_STARTS), _RULES, strict=True)}
