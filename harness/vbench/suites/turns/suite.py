"""Turn-taking alone: how long a stack waits after a turn, and how often it ends one too soon."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from vbench.analysis.metrics import Auc, Mean, Metric, Percentile
from vbench.errors import UserError
from vbench.results.facts import Record
from vbench.results.records import Header, Observation
from vbench.suites.common.clip_plan import plan_clips
from vbench.suites.common.costs import cost_metrics, rate_metric, time_metric
from vbench.suites.common.playing import render_trial
from vbench.suites.suite import Measured, Plan, Request, Suite, Trial
from vbench.suites.turns.policies import LONGEST_WAIT_MS, Policy
from vbench.suites.turns.rows import SOURCES, longest_pause, pause_rows, turn_rows
from vbench.suites.turns.scores import LONG_PAUSE_MS, TRAILING_MS
from vbench.worker.settings import RATE

if TYPE_CHECKING:
    from vbench.runner.worker import Worker
    from vbench.stacks.stack import Stack


class TurnsOptions(Record):
    # Scoring each long pause again with silence appended is most of the suite's work.
    trailing_silence: bool = True


def _delay(statistic: str, estimator: Mean | Percentile, *, headline: bool) -> Metric:
    return time_metric(
        f"turns.delay_ms.{statistic}", f"Simulated delay, {statistic}", estimator, headline=headline
    )


def _auc(name: str, label: str, score: str, where: tuple[str, str] | None = None) -> Metric:
    estimator = Auc(score, "is_finished_end")
    return Metric(name, label, estimator, "", "accuracy", "higher", 0.02, rows="parts", where=where)


class TurnsSuite(Suite):
    name = "turns"
    description = "Delay against cut-offs in deciding that the speaker has finished"
    tables = ("vad", "turn")
    breakdowns = (*Suite.breakdowns, "set", "pause_kind", "pause_length")
    Options = TurnsOptions
    metrics = (
        _delay("p50", Percentile("delay_ms", 50), headline=True),
        _delay("mean", Mean("delay_ms"), headline=True),
        _delay("p95", Percentile("delay_ms", 95), headline=False),
        rate_metric("turns.cutoff_rate", "Cut off", "cut_off", headline=True),
        rate_metric("turns.timeout_rate", "Timed out", "timed_out", headline=True),
        rate_metric("turns.missed_rate", "Missed", "missed", headline=True),
        rate_metric("turns.failed_rate", "Failed", "failed"),
        _auc("turns.auc", "AUC", "score"),
        *(_auc(f"turns.auc_{s}", f"AUC, {s} speech", "score", ("source", s)) for s in SOURCES),
        *(
            _auc(f"turns.auc_after_{ms}ms", f"AUC after {ms} ms of silence", f"score_after_{ms}ms")
            for ms in TRAILING_MS
        ),
        rate_metric(
            "turns.pause_fire_rate",
            f"Fires in pauses over {LONG_PAUSE_MS} ms",
            "fired_in_pause",
            rows="parts",
        ),
        rate_metric(
            "turns.end_unfinished_rate", "Ends judged unfinished", "end_judged_unfinished", rows="parts"
        ),
        *(
            time_metric(
                f"turns.detector_ms.p{p}", f"Detector time, p{p}", Percentile("detector_ms", p), rows="parts"
            )
            for p in (50, 95)
        ),
        time_metric("turns.vad_ms.mean", "VAD time a frame", Mean("vad_ms"), margin=0.5),
        *cost_metrics("turns"),
    )

    def check(self, stack: "Stack", request: Request) -> None:
        super().check(stack, request)
        if stack.loop.ends_by == "push-to-talk":
            raise UserError(
                f"{stack.name} is push-to-talk, so it never decides that a turn has ended. "
                "Try --set turn.use=smart-turn or --set turn.use=timer."
            )

    def plan(self, request: Request) -> Plan:
        plan = plan_clips(request, need_speech_end=True, default_limit=None)
        # Tables list groups as they first appear.
        return replace(plan, trials=sorted(plan.trials, key=lambda t: longest_pause(t.given.get("pauses"))))

    def measure(self, worker: "Worker", trial: Trial, request: Request) -> Measured:
        clip, tail = render_trial(trial, request)
        policy = Policy.of(worker.ready.stack.loop)
        horizon_ms = max(LONGEST_WAIT_MS, policy.wait_ms, policy.max_wait_ms)
        job = {
            "speech_end": trial.given["speech_end"],
            "horizon_ms": horizon_ms,
            "long_pause_ms": LONG_PAUSE_MS,
            "trailing_ms": TRAILING_MS if request.options.trailing_silence else (),
        }
        extra_s = len(clip) / RATE + horizon_ms / 1000
        reply = worker.call("score_turn", job, {"clip": clip, "tail": tail}, extra_s)
        return Measured(reply.result | {"policy": policy.model_dump()}, reply.usage, {"heard": (clip, RATE)})

    def warmed(self, measured: Measured) -> bool:
        return bool(measured.seen["pauses"])

    def derive(self, observations: Sequence[Observation], header: Header) -> list[dict[str, Any]]:
        return turn_rows(observations)

    def parts(self, observation: Observation) -> list[dict[str, Any]]:
        return pause_rows(observation)


SUITE = TurnsSuite()
