"""Silero VAD on onnxruntime."""

from typing import Any

import numpy as np

from vbench.components.model_files import model_file
from vbench.components.onnx_runtime import cpu_session, session_facts
from vbench.worker.settings import RATE, Audio

NEEDS = {"requires": ["onnxruntime>=1.20,<2"], "models": {"model": ["*silero_vad.onnx"]}}

# The model reads the end of the previous frame before each new one.
CONTEXT = 64


class Silero:
    def __init__(self, model: str = "silero-vad") -> None:
        self._session = cpu_session(model_file(model, "silero_vad.onnx"), threads=1)
        self._rate = np.array(RATE, dtype=np.int64)
        self.reset()

    def reset(self) -> None:
        self._state = np.zeros((2, 1, 128), dtype=np.float32)
        self._context: Audio = np.zeros(CONTEXT, dtype=np.float32)

    def probability(self, frame: Audio) -> float:
        window = np.concatenate([self._context, frame])
        speech, self._state = self._session.run(
            None, {"input": window[np.newaxis], "state": self._state, "sr": self._rate}
        )
        self._context = window[-CONTEXT:]
        return float(speech.item())

    def facts(self) -> dict[str, Any]:
        return session_facts(self._session)
