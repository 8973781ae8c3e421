"""Parakeet on onnxruntime, for machines without Apple Silicon."""

from typing import Any, Literal

import numpy as np
import onnx_asr

from vbench.components.model_files import model_file
from vbench.components.onnx_runtime import session_options
from vbench.worker.settings import RATE, Audio

NEEDS = {
    "requires": ["onnx-asr>=0.12,<0.13", "onnxruntime>=1.20,<2"],
    "models": {"model": ["config.json", "vocab.txt", "*-model{variant}.onnx", "*-model{variant}.onnx.data"]},
}

# Features are normalised over time, which takes a few frames.
SHORTEST = RATE // 10


class ParakeetOnnx:
    def __init__(
        self,
        model: str = "istupakov/parakeet-tdt-0.6b-v2-onnx",
        variant: Literal[".int8", ""] = ".int8",
        threads: int = 0,
    ) -> None:
        options = session_options(threads)
        self._model = onnx_asr.load_model(
            "nemo-conformer-tdt",
            model_file(model, f"encoder-model{variant}.onnx").parent,
            quantization=variant.removeprefix(".") or None,
            sess_options=options,
            # On a Mac the default would be Core ML, for whichever operators it supports.
            providers=["CPUExecutionProvider"],
            # Its resamplers are never used, and each would start a pool of threads.
            resampler_config={"sess_options": session_options(1), "providers": ["CPUExecutionProvider"]},
        )
        dtype = variant.removeprefix(".") or "float32"
        self._facts = {"device": "cpu", "threads": options.intra_op_num_threads, "dtype": dtype}

    def transcribe(self, audio: Audio) -> str:
        padded = np.pad(audio, (0, max(0, SHORTEST - len(audio))))
        return str(self._model.recognize(padded, sample_rate=RATE)).strip()

    def facts(self) -> dict[str, Any]:
        return self._facts
