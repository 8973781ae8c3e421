"""When the loop would first commit each turn under each policy, worked out from stored pauses.

Arrays have a row for each policy, and a column for each pause or turn.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vbench.analysis.sample import Floats
from vbench.suites.turns.policies import Policy
from vbench.suites.turns.scores import ScoredTurn
from vbench.worker.endpointer import frames_in, timeout_frames
from vbench.worker.settings import FRAME_S

Mask = NDArray[np.bool_]
# Policies times pauses in one pass. Memory stays flat however many there are of either.
_CELLS = 250_000


@dataclass(frozen=True)
class Outcomes:
    """Of one policy, with an entry for each turn. NaN stands for none."""

    # Seconds from the clip's first sample.
    commit_s: Floats
    # The frame at which the pause that was acted on began.
    stop: Floats
    cut_off: Mask
    missed: Mask
    timed_out: Mask
    # For finished turns that were not cut off.
    delay_ms: Floats


def _processed_at(frame: Floats, vad_s: Floats) -> Floats:
    """When the VAD is done with a frame, counted from 1. If slower than real time, it falls behind."""
    return np.maximum(frame * FRAME_S + vad_s, FRAME_S + frame * vad_s)


def _frames_heard_by(moment: Floats, vad_s: Floats) -> Floats:
    return np.floor(np.minimum(moment / FRAME_S, 1 + (moment - FRAME_S) / np.maximum(vad_s, FRAME_S)))


class _Pauses:
    """Every turn's pauses in one row. Each turn ends with a blank, which stands for never committing."""

    def __init__(self, turns: Sequence[ScoredTurn]) -> None:
        cells: list[tuple[Any, ...]] = []
        for turn in turns:
            cells += [(p.stop, p.frames or np.inf, p.score, p.detector_s) for p in turn.pauses]
            cells.append((None, 0, None, 0))
        self.stop, self.frames, self.score, self.detector_s = np.array(cells, np.float64).T.copy()
        sizes = np.array([len(turn.pauses) + 1 for turn in turns])
        self.firsts = np.cumsum(sizes) - sizes
        self.vad_s = np.repeat([turn.vad_s for turn in turns], sizes)
        self.speech_end = np.array([turn.speech_end for turn in turns])
        self.finished = np.array([turn.finished for turn in turns])
        # Fixed for the whole sweep, or a policy could do well on unfinished turns by timing out sooner.
        self.hold = np.array([frames_in(turn.policy.max_wait_ms) for turn in turns])

    def outcomes(self, policies: Sequence[Policy]) -> Iterator[Outcomes]:
        rules = [
            (
                frames_in(policy.wait_ms),
                timeout_frames(policy.settings()),
                policy.threshold if policy.ends_by == "detector" else np.inf,
            )
            for policy in policies
        ]
        ask, timeout, threshold = np.array(rules, np.float64).T[:, :, np.newaxis]

        verdict_s = _processed_at(self.stop + ask, self.vad_s) + self.detector_s
        # A verdict is ignored once speech has resumed, or the timeout has come.
        stale_s = _processed_at(self.stop + np.minimum(self.frames + 1, timeout), self.vad_s)
        fires = (self.frames >= ask) & (self.score >= threshold) & (verdict_s < stale_s)
        ends = fires | (self.frames >= timeout) | np.isnan(self.stop)
        places = np.where(ends, np.arange(len(self.stop)), len(self.stop))
        first = np.minimum.reduceat(places, self.firsts, axis=1)

        stop, vad_s = self.stop[first], self.vad_s[first]
        fired, verdict_s = np.take_along_axis(fires, first, 1), np.take_along_axis(verdict_s, first, 1)
        commit_s = np.where(fired, verdict_s, _processed_at(stop + timeout, vad_s))
        heard = np.where(fired, np.maximum(_frames_heard_by(verdict_s, vad_s), stop + ask), stop + timeout)
        missed = np.isnan(stop)
        cut_off = (heard * FRAME_S < self.speech_end) | (~self.finished & (heard - stop < self.hold))
        ended = self.finished & ~cut_off & ~missed
        delay_ms = np.where(ended, 1000 * (commit_s - self.speech_end), np.nan)
        return map(Outcomes, commit_s, stop, cut_off, missed, ended & ~fired, delay_ms)


def simulate(turns: Sequence[ScoredTurn], policies: Sequence[Policy]) -> Iterator[Outcomes]:
    """One for each policy. There must be a turn."""
    pauses = _Pauses(turns)
    step = max(1, _CELLS // len(pauses.stop))
    for start in range(0, len(policies), step):
        yield from pauses.outcomes(policies[start : start + step])
