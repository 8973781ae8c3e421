"""What a reader must know before trusting a run's figures."""

from collections.abc import Callable, Iterator
from typing import Any

from vbench.analysis.text.scoring import signature
from vbench.report.format import count, join, quantity
from vbench.results.records import Header
from vbench.results.run import Run
from vbench.summary import Summary

THIN = "too few trials for this percentile"


def _speech(run: Run) -> Iterator[str]:
    trials = {(o.suite, o.trial): o for o in run.observations if not o.cold}.values()

    def some(n: int) -> str:
        return "Every trial uses" if n == len(trials) else f"{n:,} of {len(trials):,} trials use"

    if n := sum(o.groups.get("source") == "synthesized" for o in trials):
        yield f"{some(n)} synthesized speech, which is easier than people's. Try --clips of your own."
    if n := sum(bool(o.given.get("speech_end_derived")) for o in trials):
        yield f"{some(n)} a speech end that vbench derived. Any error in it shifts all stacks' latency alike."


def disturbances(run: Run) -> Iterator[str]:
    """One sentence for each kind of trouble, from the busiest process that met it."""
    troubles: dict[str, str] = {}
    for state in sorted((p.disturbances for p in run.processes), key=lambda state: state.other_load or 0):
        troubles |= state.troubles(run.header.machine.cores)
    for advice in troubles.values():
        yield f"Seen during the run: {advice[0].lower()}{advice[1:]}"


def _merged(header: Header) -> Iterator[str]:
    if header.other_machines:
        machines = count(1 + len(header.other_machines), "machine")
        yield f"This run was merged from {machines}, so time and memory are left out."


def _incomplete(run: Run) -> Iterator[str]:
    planned = sum(suite.trials for suite in run.header.suites.values())
    short = [
        f"{stack} played {sum(o.stack == stack and not o.cold for o in run.observations):,}"
        for stack in run.header.stacks
        if run.status(stack) == "incomplete"
    ]
    if short:
        yield f"Of {count(planned, 'trial')}, {join(short)}. Finish the run with --resume."


def notes(summary: Summary) -> list[str]:
    run = summary.run
    return [] if run is None else [*_incomplete(run), *_merged(run.header), *disturbances(run), *_speech(run)]


def run_signature(header: Header, suite: str) -> str:
    """Figures whose signatures differ are not comparable."""
    settings = header.settings
    parts = [
        f"{suite}:{header.suites[suite].digest}",
        f"normaliser:{signature(settings.normalizer)}",
        f"method:{header.method}",
        f"seed:{settings.seed}",
        *([f"shard:{settings.shard[0]}/{settings.shard[1]}"] if settings.shard else []),
        *(["realtime"] if settings.realtime else []),
    ]
    return " ".join(parts)


def machine_state(run: Run) -> dict[str, str]:
    """The worst that was seen during the run, by label. What the system does not say is left out."""

    def seen(field: str) -> list[Any]:
        return [value for p in run.processes if (value := getattr(p.disturbances, field)) is not None]

    wording: dict[str, tuple[str, Callable[[list[Any]], str]]] = {
        "on_battery": ("Power", lambda values: "Battery" if any(values) else "Mains"),
        "low_power": ("Low-power mode", lambda values: "On" if any(values) else "Off"),
        "thermal": ("Thermal state", lambda values: ", ".join(dict.fromkeys(values))),
        "other_load": ("Other load", lambda values: f"Up to {max(values):.1f} cores"),
        "swapped_mib": ("Swapped", lambda values: quantity(sum(values), "MiB")),
    }
    return {label: word(values) for field, (label, word) in wording.items() if (values := seen(field))}
