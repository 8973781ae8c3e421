"""The recogniser alone, on whole clips."""

import heapq
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from vbench.analysis.metrics import Mean, Metric, Percentile, Ratio
from vbench.analysis.text.metrics import error_columns, error_metrics
from vbench.analysis.text.scoring import score_pairs
from vbench.results.facts import Record
from vbench.results.records import Header, Observation
from vbench.suites.common.clip_plan import plan_clips
from vbench.suites.common.costs import cost_metrics, rate_metric, time_metric
from vbench.suites.common.playing import render_trial, transcribe
from vbench.suites.suite import Measured, Plan, Request, Suite, Trial
from vbench.worker.settings import RATE, Audio

if TYPE_CHECKING:
    from vbench.runner.worker import Worker

# Probes hold no speech, so every word heard in one is invented.
PROBE_S = 3
PROBE_LEVEL = 10 ** (-35 / 20)
# Audio is kept for a clip that is, when played, among the stack's worst so many.
KEPT_CLIPS = 8
_SCORED = ("reference", "transcript", "language")


class Seen(Record):
    text: str | None = None
    seconds: float | None = None


def _probe_audio(name: str, request: Request) -> Audio:
    sounds = {noise.name: noise.audio for condition in request.conditions for noise, _ in condition.noises}
    if name == "silence":
        return np.zeros(PROBE_S * RATE, np.float32)
    hiss = np.random.default_rng(request.settings.seed).standard_normal(PROBE_S * RATE, np.float32)
    sound = np.resize(sounds.get(name, hiss), PROBE_S * RATE)
    return sound * np.float32(PROBE_LEVEL / (np.sqrt(np.mean(np.square(sound))) or 1))


class AsrSuite(Suite):
    name = "asr"
    description = "Accuracy, speed and memory of the recogniser on whole clips"
    tables = ("asr",)
    metrics = (
        *error_metrics("asr"),
        Metric(
            "asr.rtfx",
            "Speed",
            Ratio("audio_s", "compute_s"),
            "x",
            "time",
            "higher",
            relative_margin=0.05,
            headline=True,
        ),
        time_metric("asr.latency_ms.p50", "Time a clip, p50", Percentile("latency_ms", 50), headline=True),
        time_metric("asr.latency_ms.p95", "Time a clip, p95", Percentile("latency_ms", 95)),
        time_metric("asr.cold_latency_ms", "Time a clip, cold", Mean("latency_ms"), better=None, rows="cold"),
        Metric(
            "asr.invented_words", "Words invented a silent clip", Mean("invented"), "", "accuracy", margin=0.2
        ),
        rate_metric("asr.failed_rate", "Failed", "failed"),
        *cost_metrics("asr"),
    )

    def __init__(self) -> None:
        self._most_errors: list[int] = []

    def plan(self, request: Request) -> Plan:
        plan = plan_clips(request, need_speech_end=False, default_limit=None)
        noises = (noise.name for condition in request.conditions for noise, _ in condition.noises)
        probes = [
            Trial(f"~{name}", given={"probe": name, "text": ""})
            for name in dict.fromkeys(["silence", "hiss", *noises])
        ]
        return replace(plan, trials=[*probes, *plan.trials])

    def measure(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        probe = trial.given.get("probe")
        audio = _probe_audio(probe, request) if probe else render_trial(trial, request, tail_s=0)[0]
        reply = transcribe(worker, audio)
        kept = {"heard": (audio, RATE)} if self._among_worst(trial, reply.result["text"], request) else {}
        return Measured(reply.result, reply.usage, kept)

    def _among_worst(self, trial: Trial, text: str, request: Request) -> bool:
        if "text" not in trial.given:
            return False
        languages = [trial.given.get("language")]
        (counts,) = score_pairs([trial.given["text"]], [text], request.settings.normalizer, languages, False)
        errors = counts["word_errors"] if trial.given["text"] else 0
        if len(self._most_errors) < KEPT_CLIPS:
            heapq.heappush(self._most_errors, errors)
            return errors > 0
        return heapq.heappushpop(self._most_errors, errors) < errors

    def derive(self, observations: Sequence[Observation], header: Header) -> list[dict[str, Any]]:
        rows = [_row(observation) for observation in observations]
        scored = [row for row in rows if row["reference"] is not None]
        references, transcripts, languages = ([row[key] for row in scored] for key in _SCORED)
        counted = error_columns(references, transcripts, header.settings.normalizer, languages)
        for row, columns in zip(scored, counted, strict=True):
            if row["reference"]:
                row.update(columns)
            elif not row["failed"]:
                # Kept out of WER, which would otherwise depend on how much silence a set holds.
                row["invented"] = columns["insertions"]
        return rows


def _row(observation: Observation) -> dict[str, Any]:
    seen, given = Seen.model_validate(observation.seen), observation.given
    row = {
        "failed": observation.error is not None,
        "reference": given.get("text"),
        "transcript": seen.text,
        **{key: given.get(key) for key in ("language", "noise", "snr_db", "probe")},
    }
    if seen.seconds is not None and not row["probe"]:
        row |= {
            "audio_s": given.get("duration"),
            "compute_s": seen.seconds,
            "latency_ms": 1000 * seen.seconds,
        }
    return row


SUITE = AsrSuite()
