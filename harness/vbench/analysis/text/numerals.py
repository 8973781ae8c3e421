"""The ways in which written numbers are said in English. Each function lists the usual reading first."""

# ruff: noqa: SIM905 - word lists read better as prose

from decimal import Decimal

Readings = list[str]

SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
SCALES = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
MONTHS = "january february march april may june july august september october november december".split()
# One unit, several, one hundredth, several hundredths.
CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "€": ("euro", "euros", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "¥": ("yen", "yen", "sen", "sen"),
    "₹": ("rupee", "rupees", "paisa", "paise"),
}
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth"}
_ORDINALS |= {"eight": "eighth", "nine": "ninth", "twelve": "twelfth"}
_FRACTIONS = {"5": "a half", "25": "a quarter", "75": "three quarters"}
_LONGEST_AMOUNT = 15


def cardinal(value: int) -> str:
    if value < 20:
        return SMALL[value]
    if value < 100:
        head, rest = TENS[value // 10 - 2], value % 10
    else:
        name, scale = next(item for item in SCALES.items() if value >= item[1])
        head, rest = f"{cardinal(value // scale)} {name}", value % scale
    return f"{head} {cardinal(rest)}" if rest else head


def ordinal(words: str) -> str:
    head, space, last = words.rpartition(" ")
    return head + space + (_ORDINALS.get(last) or (last[:-1] + "ieth" if last[-1] == "y" else last + "th"))


def plural(words: str) -> str:
    return words[:-1] + "ies" if words[-1] == "y" else words + ("es" if words[-1] == "x" else "s")


def digit_by_digit(digits: str) -> str:
    return " ".join([SMALL[int(digit)] for digit in digits])


def _pair(digits: str) -> str:
    return digit_by_digit(digits) if digits[0] == "0" else cardinal(int(digits))


def integer(written: str) -> Readings:
    digits = written.replace(",", "")
    spelled = digit_by_digit(digits)
    if len(digits) > _LONGEST_AMOUNT or len(digits) == 1:
        return [spelled]
    grouped = []
    if len(digits) in (3, 4):
        grouped = [f"{_pair(digits[:-2])} {'hundred' if digits.endswith('00') else _pair(digits[-2:])}"]
    if digits[0] == "0":
        # Leading zeros are part of a code: 007 is not 7.
        return [spelled, *grouped]
    value = int(digits)
    amount = [cardinal(value)]
    if amount[0].startswith("one "):
        amount.append(amount[0].removeprefix("one "))
    if 1100 < value < 10_000 and value % 100 and digits[1] != "0":
        amount.append(f"{cardinal(value // 100)} hundred {cardinal(value % 100)}")
    if value % 1000 == 0:
        grouped = []
        amount += [f"half one {name}" for name, scale in SCALES.items() if 2 * value == scale]
        name, scale = next(item for item in SCALES.items() if value >= item[1])
        if value % scale and value * 100 % scale == 0:
            amount += [f"{reading} {name}" for reading in number(str(Decimal(value) / scale))]
    if "," in written:
        return amount + grouped
    if 1900 <= value < 2000 or 2010 <= value < 2100:
        return [*grouped, *amount, spelled]
    if len(digits) > 4 and not digits.endswith("00"):
        return [spelled, *amount]
    return [*amount, spelled, *grouped]


def number(written: str) -> Readings:
    whole, point, decimals = written.partition(".")
    if not point:
        return integer(whole)
    head = _amount(whole or "0")
    short = decimals.rstrip("0")
    tails = [digit_by_digit(decimals), *([digit_by_digit(short)] if short else [])]
    tails += [_pair(decimals)] if len(decimals) == 2 else []
    readings = [f"{head} point {tail}" for tail in tails]
    part = _FRACTIONS.get(short)
    if head == "zero":
        readings += [f"{zero}point {tail}" for tail in tails for zero in ("", "nought ")]
        return readings + ([part, part.removeprefix("a ")] if part else [])
    readings += [f"{head} and {part}"] if part else []
    if len(decimals) == 2:
        # A price or a time of day.
        readings.append(f"{head} {_pair(decimals)}" if short else head)
    return readings


def _amount(written: str) -> str:
    digits = written.replace(",", "")
    return cardinal(int(digits)) if len(digits) <= _LONGEST_AMOUNT else digit_by_digit(digits)


def scaled(written: str, scale: str) -> Readings:
    """As in "1.5 million"."""
    whole = f"{Decimal(written.replace(',', '')) * SCALES[scale]:f}".partition(".")
    in_full = [] if whole[2].strip("0") else [_amount(whole[0])]
    return [f"{reading} {scale}" for reading in number(written)] + in_full


def money(symbol: str, written: str, scale: str | None) -> Readings:
    unit, units, cent, cents = CURRENCIES[symbol]
    whole, _, decimals = written.partition(".")
    if scale or len(decimals) > 2:
        amounts = scaled(written, scale) if scale else number(written)
        return [f"{amount} {name}" for amount in amounts for name in (units, unit)]
    amounts = list(dict.fromkeys([_amount(whole or "0"), *integer(whole or "0")]))
    if amounts[0] == "one":
        readings = [f"one {unit}", f"a {unit}"]
    else:
        readings = [f"{amount} {name}" for amount in amounts for name in (units, unit)]
    if not decimals.strip("0"):
        return readings
    decimals = decimals.ljust(2, "0")
    change = cardinal(int(decimals))
    in_cents = f"{change} {cent if change == 'one' else cents}"
    as_decimal = [f"{reading} {units}" for reading in number(written)]
    if amounts[0] == "zero":
        return [in_cents, f"{change} {cent}", f"{readings[0]} {in_cents}", *as_decimal]
    tails = dict.fromkeys([in_cents, change, _pair(decimals), f"and {change}"])
    bare = [f"{amount} {_pair(decimals)}" for amount in amounts]
    return [f"{reading} {tail}" for reading in readings for tail in tails] + bare + as_decimal


def clock(hours: str, minutes: str) -> Readings:
    hour, minute = int(hours), int(minutes)
    tail = f" {_pair(minutes)}" if minute else ""
    name = cardinal(hour)
    readings = [name + tail]
    if hours[0] == "0" or hour > 12:
        readings.append(_pair(hours) + (tail or " hundred"))
    if hour == 0 or 12 < hour < 24:
        readings.append(f"{cardinal(hour % 12 or 12)}{tail} {'pm' if hour else 'am'}")
    if not minute:
        return [*readings, f"{name} oclock", f"{name} zero zero"]
    distance = min(minute, 60 - minute)
    amounts = {15: ["quarter", "a quarter"], 30: ["half"]}.get(distance, [])
    amounts += [cardinal(distance), f"{cardinal(distance)} minutes"]
    sides = [f"past {name}", f"after {name}"] if minute <= 30 else [f"to {cardinal(hour % 12 + 1)}"]
    return readings + [f"{amount} {side}" for amount in amounts for side in sides]


def fraction(top: int, bottom: int) -> Readings:
    above, below = cardinal(top), cardinal(bottom)
    readings = [f"{above}{link}{below}" for link in (" slash ", " ", " over ", " out of ")]
    if 0 < top < bottom:
        names = {2: ["half"], 4: ["quarter", "fourth"]}.get(bottom, [ordinal(below)])
        starts, ends = (["one ", "a ", ""], [""]) if top == 1 else ([f"{above} "], ["s", ""])
        readings = [start + name + end for name in names for start in starts for end in ends] + readings
    return readings + calendar_day(top, bottom) + calendar_day(bottom, top)


def mixed_fraction(whole: int, top: int, bottom: int) -> Readings:
    parts = sorted(fraction(top, bottom)[:3], key=lambda part: not part.startswith("a "))
    readings = [f"{cardinal(whole)} and {part}" for part in parts]
    exact = bottom in (2, 4, 5, 8, 10)
    return readings + (number(str(whole + Decimal(top) / bottom))[:1] if exact else [])


def calendar_day(month: int, day: int) -> Readings:
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return []
    name, nth = MONTHS[month - 1], ordinal(cardinal(day))
    return [f"{name} {nth}", f"{name} the {nth}", f"{name} {cardinal(day)}", *day_first(name, day)]


def day_first(month: str, day: int) -> Readings:
    nth = ordinal(cardinal(day))
    return [f"{cardinal(day)} {month}", f"{nth} {month}", f"{nth} of {month}", f"the {nth} of {month}"]
