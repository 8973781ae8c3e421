"""The metrics' columns: a row for each turn, and a row for each pause that the detector scored."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vbench.results.records import Observation
from vbench.suites.turns.policies import Policy
from vbench.suites.turns.scores import ScoredTurn
from vbench.suites.turns.simulation import Outcomes, simulate
from vbench.worker.settings import FRAME_S

SOURCES = ("human", "synthesized")
# By the longest pause that each holds, in seconds.
PAUSE_LENGTHS = {"0-0.5s": 0.5, "0.5-1s": 1.0, "1-1.5s": 1.5, "1.5s+": np.inf}


def longest_pause(pauses: Sequence[Sequence[float]] | None) -> float:
    return max((round(end - start, 3) for start, end in pauses or ()), default=0.0)


def _pause_groups(observation: Observation) -> dict[str, str | None]:
    longest, groups = longest_pause(observation.given.get("pauses")), observation.groups
    stated = groups.get("pause_kind", groups.get("kind", "")).strip().lower()
    if observation.given.get("finished") is False:
        kind = "unfinished"
    elif not longest:
        kind = "none"
    elif stated in ("filler", "bare", "natural"):
        kind = stated
    else:
        kind = "unlabelled" if groups.get("source") == "synthesized" else "natural"
    length = next(name for name, most in PAUSE_LENGTHS.items() if longest <= most)
    return {"pause_kind": kind, "pause_length": length if longest else None}


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _outcome_columns(turn: ScoredTurn, policy: Policy, outcomes: Outcomes, index: int) -> dict[str, Any]:
    cut_off, missed = bool(outcomes.cut_off[index]), bool(outcomes.missed[index])
    can_time_out = policy.ends_by == "detector" and turn.finished
    return {
        "outcome": "cut off" if cut_off else "missed" if missed else "ended" if turn.finished else "held",
        "cut_off": cut_off,
        "missed": missed,
        "failed": False,
        "timed_out": bool(outcomes.timed_out[index]) if can_time_out else None,
        "delay_ms": _known(outcomes.delay_ms[index]),
        "commit_s": _known(outcomes.commit_s[index]),
        "pause_start_s": _known(outcomes.stop[index] * FRAME_S),
        "vad_ms": 1000 * turn.vad_s,
    }


def turn_rows(observations: Sequence[Observation], policy: Policy | None = None) -> list[dict[str, Any]]:
    """For one stack's observations, under its own policy unless another is given."""
    rows: list[dict[str, Any]] = [
        {"outcome": "failed", "cut_off": False, "missed": False, "failed": True}
        | {"speech_end": o.given.get("speech_end"), "reference": o.given.get("text")}
        | {"finished": o.given.get("finished", True), **_pause_groups(o)}
        for o in observations
    ]
    if turns := {place: ScoredTurn.of(o) for place, o in enumerate(observations) if not o.error}:
        policy = policy or next(iter(turns.values())).policy
        (outcomes,) = simulate(list(turns.values()), [policy])
        for index, (place, turn) in enumerate(turns.items()):
            rows[place] |= _outcome_columns(turn, policy, outcomes, index)
    return rows


def pause_rows(observation: Observation) -> list[dict[str, Any]]:
    if observation.error:
        return []
    turn = ScoredTurn.of(observation)
    rows = []
    for number, (pause, is_end) in enumerate(turn.judged_pauses(), 1):
        if pause.score is not None:
            fires, finished = pause.score >= turn.policy.threshold, is_end and turn.finished
            rows.append(
                {
                    "trial": f"{observation.trial}#{'end' if is_end else number}",
                    "is_finished_end": finished,
                    "fired_in_pause": None if is_end else fires,
                    "end_judged_unfinished": not fires if finished else None,
                    "detector_ms": 1000 * pause.detector_s,
                    "score": pause.score,
                    **{f"score_after_{ms}ms": score for ms, score in pause.trailing.items()},
                }
            )
    return rows
