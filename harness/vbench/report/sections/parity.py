"""The parity suite's part of the report."""

from typing import Any

from vbench.report.audio import Player
from vbench.report.format import count, join
from vbench.summary import Summary

_PROBES_SHOWN = 24


def _sentence(summary: Summary, stack: str, baseline: str) -> str:
    rows = summary.trials(stack, "parity")
    context, facts = (
        summary.figures[stack][f"parity.{name}"] for name in ("context_difference_rate", "lost_fact_rate")
    )
    if context.value or facts.value:
        blocks = list(dict.fromkeys(each["block"] for row in rows for each in row.get("differences", ())))
        harms = {f"sends other context ({join(blocks[:3])})": context, "loses facts": facts}
        faults = [
            f"{what} in {each.value * each.n:.0f} of {count(each.n, 'probe')}"
            for what, each in harms.items()
            if each.value
        ]
        return f"Against {baseline}, {stack} {join(faults)}."
    agreed = [
        f"{what} in {count(each.n, 'probe')}"
        for what, each in (("context", context), ("facts", facts))
        if each.n
    ]
    if not agreed:
        return f"Neither context nor facts of {stack} could be compared with those of {baseline}."
    return f"{stack} matches {baseline} on {join(agreed)}."


def verdict(summary: Summary) -> list[str]:
    baseline, *candidates = summary.tables
    return [_sentence(summary, stack, baseline) for stack in candidates] or [
        f"Name a second stack to compare {baseline} with."
    ]


def context(summary: Summary, player: Player) -> dict[str, Any]:
    probes: dict[str, dict[str, Any]] = {}
    for stack in summary.tables:
        for row in summary.trials(stack, "parity"):
            probes.setdefault(row["trial"], {})[stack] = row

    def agrees(rows: dict[str, Any]) -> bool:
        return not any(row.get("differences") or row["wrong"] for row in rows.values())

    return {"probes": sorted(probes.values(), key=agrees)[:_PROBES_SHOWN]}
