"""The whole voice loop, from the end of a person's speech to the first sound of the reply."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from vbench.analysis.metrics import Mean, Metric, Percentile, Ratio, Row
from vbench.analysis.text.metrics import error_columns, error_metrics
from vbench.errors import UserError
from vbench.results.facts import Record
from vbench.results.records import Header, Observation
from vbench.suites.common.clip_plan import plan_clips
from vbench.suites.common.costs import cost_metrics, rate_metric, time_metric
from vbench.suites.common.playing import play_turn, render_trial, transcribe
from vbench.suites.common.turn_timing import STAGES, Replayed, latency_columns, outcome_of
from vbench.suites.suite import Measured, Plan, Request, Suite, Trial

if TYPE_CHECKING:
    from vbench.runner.worker import Worker


class Labels(Record):
    speech_end: float
    text: str | None = None
    language: str | None = None
    duration: float | None = None
    speech_end_derived: bool = False
    pauses: list[tuple[float, float]] | None = None
    finished: bool | None = None
    noise: str | None = None
    snr_db: float | None = None


def _latency(column: str, label: str, *headline: int) -> list[Metric]:
    return [
        time_metric(f"loop.{column}.p{p}", f"{label}, p{p}", Percentile(column, p), headline=p in headline)
        for p in (50, 95)
    ]


class LoopSuite(Suite):
    name = "loop"
    description = "Latency, accuracy and memory of the whole voice loop"
    revisited = None
    metrics = (
        *_latency("first_audio_ms", "First audio", 50, 95),
        *_latency("turn_end_ms", "Turn end", 50),
        *_latency("first_chunk_ms", "First chunk"),
        rate_metric("loop.cutoff_rate", "Cut off", "cut_off", headline=True),
        rate_metric("loop.missed_rate", "Missed", "missed", headline=True),
        rate_metric("loop.failed_rate", "Failed", "failed", headline=True),
        rate_metric("loop.answered_rate", "Answered", "answered", better="higher"),
        rate_metric("loop.talkover_rate", "Talked over", "talked_over"),
        *error_metrics("loop"),
        Metric(
            "loop.wer_whole_clip",
            "WER on whole clips",
            Ratio("whole_clip_errors", "words"),
            "%",
            "accuracy",
            better=None,
        ),
        time_metric("loop.first_audio_ms.mean", "First audio, mean", Mean("first_audio_ms")),
        *(
            time_metric(f"loop.{stage}.mean", f"{label}, mean", Mean(stage))
            for stage, label in STAGES.items()
        ),
        time_metric("loop.first_token_ms.p50", "First token, p50", Percentile("first_token_ms", 50)),
        Metric(
            "loop.tokens_per_s",
            "Tokens a second",
            Ratio("later_tokens", "later_tokens_s"),
            "/s",
            "time",
            better="higher",
            relative_margin=0.05,
        ),
        time_metric(
            "loop.cold_first_audio_ms", "First audio, cold", Mean("first_audio_ms"), better=None, rows="cold"
        ),
        *cost_metrics("loop"),
        Metric("loop.replay_cost", "Time to measure", Ratio("wall_s", "played_s"), "%", "time", better=None),
    )

    def plan(self, request: Request) -> Plan:
        plan = plan_clips(request, need_speech_end=True)
        if any(trial.given.get("finished") is False for trial in plan.trials):
            raise UserError(
                f"{plan.clips} has clips marked unfinished, which no stack should answer. Use --suite turns."
            )
        return plan

    def measure(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        return play_turn(worker, trial, request)

    def revisit(self, worker: "Worker", trial: Trial, seen: Row, request: Request) -> dict[str, Any]:
        from vbench.runner.worker import StackFailure

        if "text" not in trial.given or "asr" not in worker.ready.components:
            return {}
        try:
            return {"whole_clip_text": transcribe(worker, render_trial(trial, request, 0)[0]).result["text"]}
        except StackFailure as failure:
            if failure.fatal:
                raise
            # The loop never gives it a whole clip, so this is no failure of the turn.
            return {}

    def warmed(self, measured: Measured) -> bool:
        return measured.seen["first_chunk"] is not None

    def derive(self, observations: Sequence[Observation], header: Header) -> list[dict[str, Any]]:
        turns = [Replayed.model_validate(observation.seen) for observation in observations]
        labels = [Labels.model_validate(observation.given) for observation in observations]
        rows = [_turn_row(*parts) for parts in zip(observations, turns, labels, strict=True)]

        def unreported(event: str) -> bool:
            whole_agent = any(turn.whole_agent for turn in turns)
            return whole_agent and not any(turn.named(event) for turn in turns)

        if unreported("commit"):
            for row in rows:
                row["cut_off"] = None
        if not unreported("transcript"):
            _add_errors([row for row in rows if row["reference"] is not None], header)
        return rows


def _turn_row(observation: Observation, turn: Replayed, labels: Labels) -> dict[str, Any]:
    outcome = "failed" if observation.error else outcome_of(turn, labels.speech_end)
    row: dict[str, Any] = {
        "outcome": outcome,
        "answered": outcome == "answered",
        "cut_off": outcome == "cut off",
        "missed": outcome == "missed",
        "failed": outcome == "failed",
        "talked_over": turn.first_audio is not None and turn.first_audio < labels.speech_end,
        "speech_end": labels.speech_end,
        "speech_end_derived": labels.speech_end_derived,
        "language": labels.language,
        "reference": labels.text,
        "transcript": turn.joined_text("transcript"),
        "whole_clip_text": turn.whole_clip_text,
        "reply": turn.joined_text("sentence"),
    }
    if outcome == "answered":
        row |= latency_columns(turn, labels.speech_end)
    if turn.first_audio is not None:
        row["played_s"] = max(labels.speech_end, turn.first_audio + turn.reply_s)
    return row


def _add_errors(rows: list[dict[str, Any]], header: Header) -> None:
    def scored(own: list[dict[str, Any]], column: str) -> Iterator[tuple[dict[str, Any], dict[str, int]]]:
        references, texts, languages = (
            [row[key] for row in own] for key in ("reference", column, "language")
        )
        return zip(own, error_columns(references, texts, header.settings.normalizer, languages), strict=True)

    for row, columns in scored(rows, "transcript"):
        row.update(columns)
    for row, columns in scored(
        [row for row in rows if row["whole_clip_text"] is not None], "whole_clip_text"
    ):
        row["whole_clip_errors"] = columns["word_errors"]


SUITE = LoopSuite()
