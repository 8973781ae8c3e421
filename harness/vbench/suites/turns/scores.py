"""What is stored of one turn: its labels, and the pauses that the VAD found with the detector's scores."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field

from vbench.results.facts import Record
from vbench.results.records import Observation
from vbench.suites.turns.policies import Policy
from vbench.worker.endpointer import frames_in
from vbench.worker.settings import FRAME_S

# Shorter gaps lie between words. A detector is judged on the others.
LONG_PAUSE_MS = 300
TRAILING_MS = (250, 500, 1000)


class Pause(Record):
    # The frame at which speech stopped, and how many frames of silence followed; None: speech never resumed.
    stop: int = Field(ge=0)
    frames: int | None = Field(default=None, ge=1)
    score: float | None = None
    detector_s: float = Field(default=0, ge=0)
    # The score with this many milliseconds of room tone appended.
    trailing: dict[int, float] = {}


class ScoredTurn(Record):
    speech_end: float
    finished: bool = True
    # The stack's own.
    policy: Policy
    pauses: list[Pause]
    # The VAD's mean time for a frame.
    vad_s: float = Field(default=0, ge=0)

    @classmethod
    def of(cls, observation: Observation) -> Self:
        labels = {
            key: observation.given[key] for key in ("speech_end", "finished") if key in observation.given
        }
        return cls.model_validate(labels | observation.seen)

    def judged_pauses(self) -> Iterator[tuple[Pause, bool]]:
        """Each long pause inside the turn, then the one at its end, which comes with True."""
        long = frames_in(LONG_PAUSE_MS)
        for pause in self.pauses:
            if pause.frames is None or pause.frames >= long:
                is_end = (pause.stop + long) * FRAME_S >= self.speech_end
                yield pause, is_end
                if is_end:
                    return
