"""Chinese and Japanese: one script for traditional and simplified, and numbers as they are said."""

import re
from functools import cache, lru_cache
from typing import Any

_DIGITS = "零一二三四五六七八九"
_PLACES = ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十"))
_VARIANTS = str.maketrans("〇著妳", "零着你")
_LONGEST_AMOUNT = 12
NUMBER = re.compile(r"((?<![0-9a-z])-)?([0-9]{1,2}:[0-5][0-9]|[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?)( ?%)?")


def simplify(text: str) -> str:
    # The converter leaves these alone, since simplified text has some use for each.
    return str(_converter().convert(text)).translate(_VARIANTS)


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def readings(match: re.Match[str], language: str) -> list[str]:
    """How a match of NUMBER may be said, the usual way first."""
    sign, written, percent = match.groups()
    ways = list(_unsigned(written.replace(",", ""), language == "ja"))
    if len(written) == 4 and match.string.startswith("年", match.end()) and language == "zh":
        ways.insert(0, _digit_by_digit(written))
    if percent:
        ways = [way + "パーセント" if language == "ja" else "百分之" + way for way in ways]
    signs = ["マイナス"] if language == "ja" else ["负", "零下"]
    return [prefix + way for way in ways for prefix in (signs if sign else [""])]


@lru_cache(maxsize=10_000)
def _unsigned(written: str, japanese: bool) -> tuple[str, ...]:
    if ":" in written:
        hours, minutes = written.split(":")
        return _clock(hours, minutes, japanese)
    whole, point, decimals = written.partition(".")
    spelled = _digit_by_digit(whole)
    ways = [spelled, spelled.replace("一", "幺")] if len(whole) > 1 else []
    if len(whole) <= _LONGEST_AMOUNT and (whole[0] != "0" or whole == "0"):
        amount = re.sub("^一十", "十", _amount(int(whole)))
        if japanese:
            amounts = [re.sub("一(?=[十百千])|(?<=.)零", "", amount).replace("亿", "億")]
        else:
            amounts = [amount, re.sub("^二$|(?<!十)二(?=[百千万亿])", "两", amount)]
            # The last place may go unsaid: 一百五 is 150.
            amounts += [way[:-1] for way in amounts if re.search("[百千万][^零十][十百千]$", way)]
        ways = ways + amounts if len(whole) > 6 and not whole.endswith("00") else amounts + ways
    tail = "点" + _digit_by_digit(decimals) if point else ""
    return tuple(dict.fromkeys(way + tail for way in ways))


def _clock(hours: str, minutes: str, japanese: bool) -> tuple[str, ...]:
    minute = int(minutes)
    said = _unsigned(str(minute), japanese)[0]
    said = "零" + said if minute < 10 and not japanese else said
    tails = [said + "分", said, *{15: ["一刻"], 30: ["半"]}.get(minute, [])] if minute else ["", "钟", "整"]
    mark = "時" if japanese else "点"
    return tuple(hour + mark + tail for hour in _unsigned(str(int(hours)), japanese) for tail in tails)


def _digit_by_digit(digits: str) -> str:
    return "".join(_DIGITS[int(digit)] for digit in digits if digit.isdigit())


def _amount(value: int) -> str:
    for place, name in _PLACES:
        if value >= place:
            count, rest = divmod(value, place)
            gap = "零" if 0 < rest < place // 10 else ""
            return _amount(count) + name + gap + (_amount(rest) if rest else "")
    return _DIGITS[value]
