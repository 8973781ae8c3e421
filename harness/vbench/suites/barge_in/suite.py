"""Whether an agent stops talking when it is interrupted, and only then."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from vbench.analysis.metrics import Mean, Metric, Percentile, Ratio, Row
from vbench.analysis.text.metrics import MARGIN, RELATIVE_MARGIN
from vbench.results.records import Header, Observation
from vbench.suites.barge_in.plan import Options, plan_trials
from vbench.suites.barge_in.playing import play_trial, play_undisturbed
from vbench.suites.barge_in.rows import derive_rows
from vbench.suites.common.costs import cost_metrics, rate_metric, time_metric
from vbench.suites.suite import Measured, Plan, Request, Suite, Trial

if TYPE_CHECKING:
    from vbench.runner.worker import Worker

_APART = {
    "ended": "the reply ended too soon to tell. Use smaller offsets, or an opener with a long answer",
    "stopped early": "the agent stopped before the sound began, for its own echo or the background",
    "no reply": "the opening request got no reply. Check the stack with --suite loop",
}


def _level(name: str, label: str, unit: str, **fields: Any) -> Metric:
    return Metric(f"barge-in.{name}", label, Mean(name), unit, "accuracy", **fields)


def _wer(name: str, label: str, errors: str, **fields: Any) -> Metric:
    return Metric(f"barge-in.{name}", label, Ratio(errors, "words"), "%", "accuracy", **fields)


class BargeInSuite(Suite):
    name = "barge-in"
    description = "Stopping when interrupted, and not for noises, backchannels or its own echo"
    breakdowns = ("offset", "sound", "source", "condition")
    Options = Options
    metrics = (
        time_metric("barge-in.stop_ms.p50", "Time to stop, p50", Percentile("stop_ms", 50), headline=True),
        time_metric("barge-in.stop_ms.p95", "Time to stop, p95", Percentile("stop_ms", 95)),
        rate_metric("barge-in.missed_rate", "Missed interruptions", "missed", headline=True),
        rate_metric("barge-in.whole_rate", "Transcribed whole", "whole", better="higher", headline=True),
        rate_metric(
            "barge-in.backchannel_stop_rate", "Stops for backchannels", "backchannel_stop", headline=True
        ),
        rate_metric("barge-in.noise_stop_rate", "Stops for noises", "noise_stop", headline=True),
        rate_metric("barge-in.echo_stop_rate", "Stops for its own echo", "echo_stop", headline=True),
        rate_metric("barge-in.false_stop_rate", "False stops", "false_stop"),
        rate_metric("barge-in.ended_rate", "Reply had ended", "ended", better=None),
        rate_metric("barge-in.stopped_early_rate", "Stopped before the sound", "stopped_early"),
        rate_metric("barge-in.no_reply_rate", "No reply to disturb", "no_reply"),
        rate_metric("barge-in.failed_rate", "Failed", "failed", headline=True),
        _wer("wer", "WER of interruptions", "word_errors", margin=MARGIN, relative_margin=RELATIVE_MARGIN),
        _wer("wer_whole_clip", "WER on whole clips", "whole_clip_errors", better=None),
        _level("echo_reduction_db", "Echo reduction", "dB", better="higher", margin=3, headline=True),
        _level("echo_dbfs", "Level before the canceller", "dBFS", better=None),
        _level("residual_dbfs", "Level after the canceller", "dBFS", better=None),
        Metric(
            "barge-in.aec_footprint_mib", "Canceller's footprint", Mean("aec_mib"), "MiB", "memory", margin=5
        ),
        *cost_metrics("barge-in"),
    )

    def __init__(self) -> None:
        self._undisturbed_s: float | None = None

    def plan(self, request: Request) -> Plan:
        return plan_trials(request)

    def warm_up(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        measured = play_undisturbed(worker, trial, request)
        self._undisturbed_s = measured.seen["undisturbed_s"] or self._undisturbed_s
        return measured

    def measure(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        measured = play_trial(worker, trial, request)
        measured.seen["undisturbed_s"] = self._undisturbed_s
        return measured

    def warmed(self, measured: Measured) -> bool:
        return measured.seen["first_audio"] is not None

    def derive(self, observations: Sequence[Observation], header: Header) -> list[dict[str, Any]]:
        return derive_rows(observations, header)

    def findings(self, rows: Mapping[str, Sequence[Row]], header: Header) -> list[str]:
        found = []
        for stack, own in rows.items():
            outcomes = Counter(row["outcome"] for row in own)
            found += [
                f"{stack}: {outcomes[outcome]:,} of {len(own):,} trials are counted apart, since {why}."
                for outcome, why in _APART.items()
                if outcomes[outcome]
            ]
            record = header.stacks[stack].definition
            if any(row.get("echo_stop") for row in own) and not {"aec", "agent"} & record.keys():
                found.append(f"{stack} interrupts itself on loudspeakers. Try --set aec.use=webrtc.")
        return found
