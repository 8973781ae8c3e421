"""The synthesiser alone: how soon it speaks, how clearly, and whether it keeps pace with a brain."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from vbench.analysis.metrics import Mean, Metric, Percentile, Ratio, Row
from vbench.analysis.text.metrics import error_columns, error_metrics
from vbench.errors import UserError
from vbench.results.facts import Record
from vbench.results.records import Header, Observation
from vbench.suites.common.costs import cost_metrics, rate_metric, time_metric
from vbench.suites.common.text_plan import read_texts
from vbench.suites.suite import Measured, Plan, Request, Suite, Trial, digest_of

if TYPE_CHECKING:
    from vbench.runner.worker import Worker
    from vbench.stacks.stack import ReadyStack

TEXTS = Path(__file__).with_name("texts.tsv")
# Texts of this kind are fed at a brain's pace; the others are given whole.
PACED = "reply"
LONGEST_TEXT = 5000
NO_JUDGE = "none"


class Options(Record):
    texts: str | None = None
    tokens_per_s: float = Field(30, ge=1)
    judge: str | None = None


class Gap(Record):
    seconds: float
    brain_s: float


class Seen(Record):
    first_chunk: float | None = None
    first_audio: float | None = None
    compute_s: float | None = None
    audio_s: float | None = None
    gaps: list[Gap] = []
    judged: bool = False
    transcript: str | None = None


def _per_reply(column: str, label: str, headline: bool = False) -> Metric:
    return Metric(f"tts.{column}", label, Mean(column), "", "time", margin=0.1, headline=headline)


class TtsSuite(Suite):
    name = "tts"
    description = "Latency, speed, clarity and pace of the synthesiser"
    tables = ("tts",)
    breakdowns = ("kind",)
    plays_clips = False
    Options = Options
    metrics = (
        time_metric(
            "tts.first_audio_ms.p50", "First audio, p50", Percentile("first_audio_ms", 50), headline=True
        ),
        time_metric("tts.first_audio_ms.p95", "First audio, p95", Percentile("first_audio_ms", 95)),
        time_metric("tts.first_chunk_ms.p50", "First chunk, p50", Percentile("first_chunk_ms", 50)),
        time_metric("tts.first_chunk_ms.p95", "First chunk, p95", Percentile("first_chunk_ms", 95)),
        time_metric(
            "tts.leading_silence_ms.p50", "Leading silence, p50", Percentile("lead_ms", 50), headline=True
        ),
        time_metric(
            "tts.cold_first_audio_ms", "First audio, cold", Mean("first_audio_ms"), better=None, rows="cold"
        ),
        Metric(
            "tts.rtfx", "Speed", Ratio("audio_s", "compute_s"), "x", "time", "higher", 0, 0.05, headline=True
        ),
        *error_metrics("tts"),
        _per_reply("gaps", "Gaps a paced reply", headline=True),
        _per_reply("brain_gaps", "Gaps from the brain"),
        _per_reply("tts_gaps", "Gaps from the synthesiser"),
        time_metric("tts.gap_ms.mean", "Silence in gaps, a paced reply", Mean("gap_ms")),
        rate_metric("tts.missed_rate", "Inaudible", "missed"),
        rate_metric("tts.failed_rate", "Failed", "failed"),
        *cost_metrics("tts"),
    )

    def __init__(self) -> None:
        self._ready_judge: ReadyStack | None = None
        self._judge: Worker | None = None

    def plan(self, request: Request) -> Plan:
        from vbench.suites.tts import judge

        options: Options = request.options
        path = Path(options.texts) if options.texts else TEXTS
        trials = []
        for trial_id, line, row in read_texts(path, ("kind", "language"), request):
            if len(row["text"]) > LONGEST_TEXT:
                raise UserError(f"{path}, line {line}: text is over {LONGEST_TEXT:,} characters. Split it.")
            kind = str(row.get("kind") or "text").strip().lower()
            given = {"text": row["text"], "language": row.get("language") or None, "paced": kind == PACED}
            trials.append(Trial(trial_id, groups={"kind": kind}, given=given))
        judged_by = None if options.judge == NO_JUDGE else judge.choose(options.judge).definition["asr"]
        digest = digest_of([(trial.id, trial.given) for trial in trials], judged_by)
        return Plan(
            trials, path.stem if options.texts else "built-in texts", digest, public=not options.texts
        )

    @contextmanager
    def around_process(self, ready: "ReadyStack", request: Request) -> Iterator["ReadyStack"]:
        from vbench.suites.tts import judge

        self.helper_cpu_s = 0.0
        if request.options.judge == NO_JUDGE:
            yield ready
            return
        self._ready_judge = self._ready_judge or judge.prepare(request.options.judge)
        with judge.started(self._ready_judge) as self._judge:
            yield ready

    def warm_up(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        return self._speak(worker, trial.given["text"], pace=None)

    def measure(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        from vbench.suites.tts import judge

        paced = trial.given["paced"]
        measured = self._speak(worker, trial.given["text"], request.options.tokens_per_s if paced else None)
        if self._judge and not paced:
            measured.seen["judged"] = True
            if measured.seen["first_audio"] is not None:
                measured.seen["transcript"], cpu_s = judge.hear(self._judge, *measured.audio["reply"])
                self.helper_cpu_s += cpu_s
        return measured

    @staticmethod
    def _speak(worker: "Worker", text: str, pace: float | None) -> Measured:
        reply = worker.call("speak", {"text": text, "tokens_per_s": pace}, extra_s=len(text) / 4)
        rate = reply.result.pop("rate")
        return Measured(reply.result, reply.usage, {"reply": (reply.arrays["speech"], rate)} if rate else {})

    def derive(self, observations: Sequence[Observation], header: Header) -> list[dict[str, Any]]:
        seen = [Seen.model_validate(observation.seen) for observation in observations]
        rows = [_row(*pair) for pair in zip(observations, seen, strict=True)]
        scored = [row for row in rows if not row["paced"]] if any(each.judged for each in seen) else []
        texts, heard, languages = (
            [row[key] for row in scored] for key in ("reference", "transcript", "language")
        )
        for row, columns in zip(
            scored, error_columns(texts, heard, header.settings.normalizer, languages), strict=True
        ):
            row.update(columns)
        return rows

    def findings(self, rows: Mapping[str, Sequence[Row]], header: Header) -> list[str]:
        pace = header.suites[self.name].options["tokens_per_s"]
        found = []
        for stack, own in rows.items():
            brain, tts = (sum(row.get(column) or 0 for row in own) for column in ("brain_gaps", "tts_gaps"))
            if brain or tts:
                found.append(
                    f"At {pace:g} tokens a second, {stack} fell silent in mid-reply: "
                    f"{tts} gaps waiting for the synthesiser, and {brain} for the brain."
                )
        return found


def _row(observation: Observation, seen: Seen) -> dict[str, Any]:
    failed, paced = observation.error is not None, observation.given["paced"] and not observation.cold
    row = {
        "failed": failed,
        "missed": not failed and seen.first_audio is None,
        "paced": paced,
        "reference": observation.given["text"],
        "language": observation.given["language"],
        "transcript": seen.transcript,
    }
    if seen.first_audio is None or seen.first_chunk is None:
        return row
    row |= {"audio_s": seen.audio_s, "compute_s": seen.compute_s}
    if paced:
        from_brain = sum(gap.brain_s > gap.seconds / 2 for gap in seen.gaps)
        gaps = {"gaps": len(seen.gaps), "brain_gaps": from_brain, "tts_gaps": len(seen.gaps) - from_brain}
        return row | gaps | {"gap_ms": 1000 * sum(gap.seconds for gap in seen.gaps)}
    return row | {
        "first_chunk_ms": 1000 * seen.first_chunk,
        "first_audio_ms": 1000 * seen.first_audio,
        "lead_ms": 1000 * (seen.first_audio - seen.first_chunk),
    }
