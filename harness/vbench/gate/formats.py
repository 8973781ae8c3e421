"""A gate's outcome as text for a log, Markdown for a job summary, and JUnit XML."""

import re
from collections import Counter
from typing import get_args
from xml.etree import ElementTree

from vbench.gate.outcome import Check, Outcome, Status
from vbench.report.format import count, plain

_ORDER = get_args(Status)
# What GitHub would read as markup, a link, a mention or a formula.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#@$!]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")


def headline(outcome: Outcome) -> str:
    tally = Counter(check.status for check in outcome.checks)
    parts = ", ".join(f"{tally[status]} {status}" for status in _ORDER if tally[status])
    strict = " under --strict" if not outcome.passed and not tally["failed"] else ""
    return (
        f"Gate {'passed' if outcome.passed else 'failed'}{strict}. {count(tally.total(), 'check')}: {parts}."
    )


def as_text(outcome: Outcome) -> str:
    lines = []
    for check in _worst_first(outcome):
        lines.append(f"{_label(outcome, check):<13} {check.stack} {check.subject}: {check.message}")
        lines += [f"{'':<13} - {finding}" for finding in check.findings]
    lines += [f"Note: {notice}" for notice in outcome.notices]
    return "\n".join([*map(_line, lines), "", headline(outcome), ""])


def as_markdown(outcome: Outcome) -> str:
    checks = _worst_first(outcome)
    lines = [
        f"### vbench: {headline(outcome)}",
        "",
        "| Result | Stack | Check | Detail |",
        "|---|---|---|---|",
    ]
    for check in checks:
        result = f"**{_label(outcome, check)}**" if outcome.fails(check) else check.status
        lines.append(
            f"| {' | '.join([result, *map(_escaped, (check.stack, check.subject, check.message))])} |"
        )
    findings = [finding for check in checks for finding in check.findings]
    for title, items in (("Findings", findings), ("Notes", outcome.notices)):
        if items:
            lines += ["", f"**{title}**", "", *(f"- {_escaped(item)}" for item in items)]
    return "\n".join([*lines, ""])


def as_junit(outcome: Outcome) -> str:
    root = ElementTree.Element("testsuites", name="vbench gate")
    suite = ElementTree.SubElement(root, "testsuite", name="vbench gate")
    names: Counter[tuple[str, str]] = Counter()
    for check in outcome.checks:
        # Viewers merge cases of one name, such as a metric's ceiling and its floor.
        names[key := (check.stack, f"{check.kind}: {check.subject}")] += 1
        name = key[1] if names[key] == 1 else f"{key[1]} ({names[key]})"
        case = ElementTree.SubElement(suite, "testcase", classname=_line(check.stack), name=_line(name))
        message = _line(check.message)
        if outcome.fails(check):
            failure = ElementTree.SubElement(case, "failure", message=message, type=check.status)
            failure.text = "\n".join([message, *map(_line, check.findings)])
        elif check.status == "passed":
            ElementTree.SubElement(case, "system-out").text = message
        else:
            ElementTree.SubElement(case, "skipped", message=message)
    ElementTree.SubElement(suite, "system-out").text = "\n".join(map(_line, outcome.notices))
    for name, tag in (
        ("tests", "testcase"),
        ("failures", "failure"),
        ("errors", "error"),
        ("skipped", "skipped"),
    ):
        for element in (root, suite):
            element.set(name, str(len(suite.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _worst_first(outcome: Outcome) -> list[Check]:
    return sorted(outcome.checks, key=lambda check: _ORDER.index(check.status))


def _label(outcome: Outcome, check: Check) -> str:
    return check.status.upper() if outcome.fails(check) else check.status


def _line(text: str) -> str:
    # A new line in a stack's error could otherwise start a command to the CI runner.
    return " ".join(plain(text).splitlines())


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _line(text))
