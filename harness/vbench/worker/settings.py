"""The voice loop's settings, and the shape of the audio that it hears."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Audio = NDArray[np.float32]

RATE = 16_000
FRAME = 512
FRAME_S = FRAME / RATE
FRAME_MS = 1000 * FRAME // RATE


@dataclass(frozen=True)
class LoopSettings:
    speech_threshold: float = 0.5  # vad.threshold
    open_ms: float = 96  # vad.open_ms
    # turn.use is "timer", "push-to-talk" or a detector's name.
    ends_by: Literal["timer", "detector", "push-to-talk"] = "timer"
    wait_ms: float = 300  # turn.wait_ms
    max_wait_ms: float = 3000  # turn.max_wait_ms
    turn_threshold: float = 0.5  # turn.threshold
    speculate: bool = False  # turn.speculate
    barge_in: bool = True  # barge_in.enabled
    interrupt_ms: float = 250  # barge_in.speech_ms
    grace_ms: float = 500  # barge_in.grace_ms
