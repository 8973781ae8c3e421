"""Smart Turn v3.2 on onnxruntime: judges from the audio whether a turn is finished."""

from typing import Any

import numpy as np

from vbench.components.model_files import model_file
from vbench.components.onnx_runtime import cpu_session, session_facts
from vbench.components.turn_features import TurnFeatures
from vbench.worker.settings import Audio

NEEDS = {"requires": ["onnxruntime>=1.20,<2"], "models": {"model": ["{file}"]}}


class SmartTurn:
    def __init__(
        self, model: str = "smart-turn-v3.2", file: str = "smart-turn-v3.2-cpu.onnx", threads: int = 0
    ) -> None:
        self._session = cpu_session(model_file(model, file), threads)
        self._features = TurnFeatures()

    def probability(self, audio: Audio) -> float:
        return float(self._session.run(None, {"input_features": self._features(audio)[np.newaxis]})[0].item())

    def facts(self) -> dict[str, Any]:
        return session_facts(self._session)
