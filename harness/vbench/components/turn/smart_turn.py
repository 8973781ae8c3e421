"""Smart Turn v3.2 on onnxruntime: judges from the audio whether a turn is finished."""

from typing import Any

import numpy as np

from vbench.components.log_mel import LogMel
from vbench.components.model_files import model_file
from vbench.components.onnx_runtime import cpu_session, session_facts
from vbench.worker.settings import RATE, Audio

NEEDS = {"requires": ["onnxruntime>=1.20,<2"], "models": {"model": ["{file}"]}}

HEARD = 8 * RATE


class SmartTurn:
    def __init__(
        self, model: str = "smart-turn-v3.2", file: str = "smart-turn-v3.2-cpu.onnx", threads: int = 0
    ) -> None:
        self._session = cpu_session(model_file(model, file), threads)
        self._log_mel = LogMel()

    def features(self, audio: Audio) -> Audio:
        recent = audio[-HEARD:]
        padded = np.pad(recent, (HEARD - len(recent), 0))
        return self._log_mel((padded - padded.mean()) / np.sqrt(padded.var() + 1e-7))

    def probability(self, audio: Audio) -> float:
        return float(self._session.run(None, {"input_features": self.features(audio)[np.newaxis]})[0].item())

    def facts(self) -> dict[str, Any]:
        return session_facts(self._session)
