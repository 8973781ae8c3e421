"""Sorts declared licences by what they ask of someone who ships the stack."""

import re
from typing import Literal

from vbench.results.facts import Licensed

Terms = Literal["permissive", "weak-copyleft", "copyleft", "non-commercial", "unknown"]

# The first that matches decides.
_PATTERNS: dict[Terms, str] = {
    "non-commercial": r"\bnc\b|non-?commercial|\bcpml\b|research[- ]only",
    "copyleft": r"\b(a?gpl|eupl|sspl)|(?<!lesser )(?<!library )general public|by-sa\b|share-?alike",
    "weak-copyleft": r"\b(lgpl|mpl|epl|cddl)|(lesser|library) general public|mozilla|eclipse public",
    "unknown": r"proprietary|\bnd\b|\bnot\b",
    "permissive": r"\b(mit|0?bsd|apache|iscl?|psf|zlib|unlicense|cc0|hpnd|bsl-1|cnri|ncsa|upl|wtfpl)(\b|\d)"
    r"|cc[- ]by\b|python software foundation|python-2|public[- ]domain|boost software|llvm-exception",
}
_LOOSEST_FIRST: list[Terms] = ["permissive", "weak-copyleft", "unknown", "copyleft", "non-commercial"]


def licensed(name: str, version: str | None, licence: str | None) -> Licensed:
    return Licensed(name=name, version=version, licence=licence, terms=classify(licence or ""))


def classify(licence: str) -> Terms:
    """Reads SPDX's operators: of a choice (OR) the loosest counts, of a combination (AND) the strictest."""
    text = licence[:1000]
    while group := re.search(r"\(([^()]* (?:AND|OR) [^()]*)\)", text):
        stand_in = {"weak-copyleft": "LGPL", "copyleft": "GPL", "permissive": "MIT"}
        terms = classify(group[1])
        text = text.replace(group[0], stand_in.get(terms, terms))
    choices = [max(map(_terms, part.split(" AND ")), key=_LOOSEST_FIRST.index) for part in text.split(" OR ")]
    return min(choices, key=_LOOSEST_FIRST.index)


def _terms(name: str) -> Terms:
    return next((terms for terms, pattern in _PATTERNS.items() if re.search(pattern, name, re.I)), "unknown")


def package_licence(expression: str | None, classifiers: list[str], text: str) -> str | None:
    """Packages declare it in three fields, of which the last may hold a whole licence."""
    if expression:
        return expression
    title = text.partition("\n")[0].strip()[:80]
    if title == text and classify(title) != "unknown":
        return title
    # Several classifiers do not say whether they are a choice, so the strictest counts.
    named = " AND ".join(name for name in classifiers if name != "OSI Approved")
    return named or (title if title.upper() not in ("", "UNKNOWN") else None)
