"""English words with another spelling or reading: Whisper's tables, less the entries that change meaning."""

# ruff: noqa: SIM905 - word lists read better as prose

from vbench.analysis.text import whisper
from vbench.analysis.text.numerals import MONTHS, Readings, cardinal, ordinal


def _table(text: str) -> dict[str, Readings]:
    """Reads "written: reading, reading; written: reading"."""
    entries = (entry.split(":") for entry in text.split(";"))
    return {written.strip(): [each.strip() for each in readings.split(",")] for written, readings in entries}


def _units(text: str) -> dict[str, Readings]:
    """Each unit as written, then in the singular and the plural."""
    return {
        written: [
            written,
            *names,
            *(name.replace(" per ", "s per ") if " per " in name else name + "s" for name in names),
        ]
        for written, names in _table(text).items()
    }


FILLERS = frozenset("hmm hm hmmm mm mmm uh uhh uhm um umm erm".split())

_NOT_THE_SAME_WORD = "tranquilly pummelled pummelling snowploughs philtre philtres groyne groynes mhm mmm"
SPELLINGS = {word: us for word, us in whisper.SPELLINGS.items() if word not in _NOT_THE_SAME_WORD.split()}
SPELLINGS |= {"archaeology": "archeology", "alright": "all right", "cannot": "can not"}
SPELLINGS |= {"etcetera": "et cetera", "til": "till", "mmhmm": "mhm", "mmhm": "mhm"}

_WHISPER_WORDS = {
    pattern.replace(r"\b", ""): replacement
    for pattern, replacement in whisper.LIBRARY.replacers.items()
    if pattern.startswith(r"\b")
}
# Whisper always expands a title. "Rep", "gen" and "hon" are words too, so here that is one reading of two.
READINGS = {
    written: [written, full.strip()] if full.endswith(" ") else [full]
    for written, full in _WHISPER_WORDS.items()
    if written != "cause"
}
READINGS |= _table(
    "mr: mister; mrs: missus, misses; ms: ms, miss, miz, milliseconds; dr: doctor, drive; st: saint, street;"
    "jr: junior; sr: senior; ave: ave, avenue; rd: rd, road; blvd: boulevard; hwy: highway; ln: lane;"
    "apt: apt, apartment; mt: mount; dept: department; inc: inc, incorporated; "
    "ltd: limited; corp: corp, corporation;"
    "co: co, company; vs: versus; etc: et cetera; approx: approximately; "
    "cuz: because, cause; 'cause: because, cause;"
    "shan't: shall not; o'clock: oclock; yall: you all; gimme: give me; "
    "lemme: let me; 'em: them, em; 'til: till, until;"
    "ok: okay, o k; 'n: and, n; www: w w w; ft: ft, feet, foot, fort; "
    "usd: usd, dollars, us dollars; eur: eur, euros;"
    "tue: tuesday; tues: tuesday; thu: thursday; thurs: thursday; "
    "fri: friday; mon: mon, monday; sept: september"
)
READINGS |= _units(
    "km: kilometer; cm: centimeter; kg: kilogram, kilo; mg: milligram; ml: milliliter; lb: pound; lbs: pound;"
    "oz: ounce; mph: mile per hour; kph: kilometer per hour; kmh: kilometer per hour; kb: kilobyte;"
    "mb: megabyte; gb: gigabyte; tb: terabyte; kw: kilowatt; kwh: kilowatt hour; hr: hour; hrs: hour;"
    "min: minute; mins: minute; sec: second; secs: second; tsp: teaspoon; "
    "tbsp: tablespoon; mbps: megabit per second"
)
READINGS["mph"] += ["miles an hour"]
READINGS |= {
    f"{prefix[:1]}hz": [f"{prefix[:1]}hz", f"{prefix}hertz"] for prefix in ("", "kilo", "mega", "giga")
}
READINGS |= {month[:3]: [month[:3], month] for month in MONTHS if month != "may"}
READINGS |= {
    roman: [roman, cardinal(value), ordinal(cardinal(value)), f"the {ordinal(cardinal(value))}"]
    for value, roman in enumerate(
        "ii iii iv - vi vii viii ix - xi xii xiii xiv xv xvi xvii xviii xix xx".split(), 2
    )
    if roman != "-"
}

# These are units only after a number.
UNITS = _units(
    "mm: millimeter; m: meter, minute; g: gram; l: liter; h: hour; s: second; w: watt; v: volt; mi: mile"
)
UNITS["m"] += ["million"]
UNITS |= _table(
    "k: k, thousand; bn: billion; b: b, billion; x: x, times, by; p: p, pence; in: in, inch, inches"
)
UNITS |= _table("f: f, fahrenheit, degrees fahrenheit; c: c, celsius, degrees celsius")

SYMBOLS = _table(
    "&: and; @: at; %: percent; +: plus; =: equals, equal, is; "
    "×: times, by, x; ÷: divided by; ¢: cents, cent;"
    "#: number, hash, hashtag, pound, sharp; °: degrees, degree; <: less than; >: greater than, more than;"
    "±: plus or minus; $: dollars, dollar; €: euros, euro; £: pounds, pound; ¥: yen; ₹: rupees, rupee;"
    "°f: degrees fahrenheit, degree fahrenheit, degrees, degrees f, fahrenheit;"
    "°c: degrees celsius, degree celsius, degrees, degrees c, celsius, degrees centigrade;"
    "km/h: kilometers per hour, kilometers an hour, kph, kmh; e.g: e g, for example; i.e: i e, that is;"
    "o.k: okay, o k"
)

ENDINGS = _table("n't: not; 're: are; 'll: will, shall; 've: have; 'm: am; 'd: would, had, did; 's: is, has")
# After any other word, 's is more likely a possessive.
TAKES_IS = frozenset("he she it that there here what who where when how why".split())
# Contractions that are still unmistakable without their apostrophe, unlike "were", "well" or "its".
APOSTROPHE_LEFT_OUT = {
    word.replace("'", ""): word
    for word in (
        "don't doesn't didn't isn't aren't wasn't weren't hasn't haven't "
        "hadn't can't couldn't won't wouldn't "
        "shouldn't mustn't needn't i'm i've you're you've you'll you'd they're they've they'll they'd we've "
        "he's she's he'd it'll that's that'll there's here's what's who's where's how's would've could've "
        "should've ma'am"
    ).split()
}

# Written as one word, these mean something else than their parts do, even with a hyphen.
NOT_WHEN_JOINED = frozenset(
    "resign resigned recover recovered recreation resent reform relay release resort".split()
)
# A split that starts or ends with one of these is a phrase ("a part", "not able"), not a compound...
PHRASE_STARTS = frozenset(
    "a i an the no not now in to be as at is it he me we of or and for so do may all".split()
)
PHRASE_ENDS = frozenset("a i an the and is it he me as at or us not to".split())
# ...except in these.
COMPOUNDS = frozenset(
    "today tonight tomorrow into onto forever noone inbox indoor indoors "
    "inside inline input todo iphone ipad ipod "
    "itunes imac icloud ios".split()
)
