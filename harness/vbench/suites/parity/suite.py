"""The same probes to two paths of one assistant: where do their replies and their context diverge?"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vbench.analysis.metrics import Metric, Row
from vbench.analysis.text.scoring import normalize
from vbench.results.facts import Record
from vbench.results.records import Header, Observation
from vbench.suites.common.costs import cost_metrics, rate_metric
from vbench.suites.common.text_plan import read_texts
from vbench.suites.parity.context import blocks_of, differences
from vbench.suites.suite import Measured, Plan, Request, Suite, Trial, digest_of

if TYPE_CHECKING:
    from vbench.runner.worker import Worker
    from vbench.stacks.stack import ReadyStack
    from vbench.suites.parity.proxy import RecordingProxy

PROBES = Path(__file__).with_name("probes.tsv")
_LISTS = ("before", "must", "must_not")
_PROBES_NAMED = 12


class Options(Record):
    probes: str | None = None
    # Part of the name of a block that may differ, such as one that holds the time.
    ignore: str | None = None


class Probe(Record):
    text: str
    before: list[str]
    must: list[str]
    must_not: list[str]


class Seen(Record):
    reply: str = ""
    context: dict[str, str] | None = None


def _items(cell: Any) -> list[str]:
    parts = cell if isinstance(cell, list) else str("" if cell is None else cell).split("|")
    return [text for part in parts if (text := str(part).strip())]


def _says(reply: str, fact: str) -> bool:
    said, wanted = normalize(reply), normalize(fact)
    if not wanted:
        return fact.casefold() in reply.casefold()
    # "Kim's" names Kim. Scripts written without spaces have no word edges to respect.
    return any(f" {wanted}{end} " in f" {said} " for end in ("", "s", "'s")) or (
        not wanted.isascii() and wanted in said
    )


def _never(column: str, label: str) -> Metric:
    return rate_metric(f"parity.{column}_rate", label, column, better=None, headline=True, ceiling=0)


class ParitySuite(Suite):
    name = "parity"
    description = "Where two paths of one assistant differ, in replies and in context"
    tables = ("brain",)
    breakdowns = ()
    rounds = 1
    plays_clips = False
    Options = Options
    metrics = (
        _never("context_difference", "Other context"),
        _never("lost_fact", "Facts lost"),
        rate_metric("parity.fact_rate", "Facts right", "right", better="higher", headline=True),
        rate_metric("parity.failed_rate", "Failed", "failed"),
        # Two paths are meant to differ in cost, so that is shown and not judged.
        *(replace(metric, headline=False) for metric in cost_metrics("parity")),
    )

    def __init__(self) -> None:
        self._proxy: RecordingProxy | None = None
        self._base_url = ""

    def plan(self, request: Request) -> Plan:
        path = Path(request.options.probes or PROBES)
        trials = []
        for probe_id, _, row in read_texts(path, _LISTS, request):
            trials.append(
                Trial(probe_id, given={"text": row["text"]} | {key: _items(row.get(key)) for key in _LISTS})
            )
        digest = digest_of([(trial.id, trial.given) for trial in trials])
        return Plan(trials, "built-in probes" if path == PROBES else path.stem, digest, public=path == PROBES)

    @contextmanager
    def around_process(self, ready: "ReadyStack", request: Request) -> Iterator["ReadyStack"]:
        from vbench.suites.parity.proxy import recording

        brain = ready.components["brain"]
        if not isinstance(url := brain.options.get("base_url"), str):
            yield ready
            return
        with recording() as self._proxy:
            self._base_url = self._proxy.upstream = url
            options = {**brain.options, "base_url": self._proxy.stand_in_for(url)}
            yield replace(ready, components={"brain": replace(brain, options=options)})

    def warm_up(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        from vbench.runner.server import with_port

        if self._proxy:
            self._proxy.upstream = with_port(self._base_url, worker.port)
        # No probe is spent on it: a brain with a memory would remember.
        return Measured({}, None)

    def measure(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        probe = Probe.model_validate(trial.given)
        requests = self._proxy.requests if self._proxy else []
        for place, text in enumerate([*probe.before, probe.text]):
            requests.clear()
            reply = worker.call("ask", {"text": text, "new_conversation": place == 0})
        return Measured(reply.result | {"context": blocks_of(requests, probe.text)}, reply.usage)

    def derive(self, observations: Sequence[Observation], header: Header) -> list[dict[str, Any]]:
        rows = []
        for observation in observations:
            probe, seen = Probe.model_validate(observation.given), Seen.model_validate(observation.seen)
            wrong = [f"lacks “{fact}”" for fact in probe.must if not _says(seen.reply, fact)]
            wrong += [f"says “{fact}”" for fact in probe.must_not if _says(seen.reply, fact)]
            failed = observation.error is not None
            right = not (wrong or failed) if probe.must or probe.must_not else None
            rows.append(
                {"text": probe.text, "wrong": wrong, "right": right, "failed": failed, **seen.model_dump()}
            )
        return rows

    def against_baseline(self, row: Row, baseline: Row, header: Header) -> dict[str, Any]:
        columns: dict[str, Any] = {
            "lost_fact": None if row["right"] is None else baseline["right"] > row["right"]
        }
        if row["context"] is not None and baseline["context"] is not None:
            found = differences(
                row["context"], baseline["context"], header.suites[self.name].options["ignore"]
            )
            columns |= {"differences": found, "context_difference": bool(found)}
        return columns

    def findings(self, rows: Mapping[str, Sequence[Row]], header: Header) -> list[str]:
        probes: dict[str, list[str]] = {}
        for stack, own in rows.items():
            for row in own:
                faults = [
                    f"{stack} {each['how']} the block “{each['block']}”"
                    for each in row.get("differences", ())
                ]
                faults += [f"The reply of {stack} {fault}" for fault in row["wrong"] if not row["failed"]]
                if row["context"] is None and not row["failed"]:
                    faults.append(f"No request of {stack} went through `base_url`, so its context is unknown")
                for fault in faults:
                    probes.setdefault(fault, []).append(row["trial"])
        return [
            f"{fault} in: {', '.join(names[:_PROBES_NAMED])}{', …' * (len(names) > _PROBES_NAMED)}."
            for fault, names in probes.items()
        ]
