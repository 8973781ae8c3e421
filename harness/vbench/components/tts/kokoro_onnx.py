"""Kokoro on onnxruntime, without torch."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from kokoro_onnx import SAMPLE_RATE, Kokoro

from vbench.components.model_files import model_file
from vbench.components.onnx_runtime import cpu_session, session_facts
from vbench.worker.sentences import speakable
from vbench.worker.settings import Audio

NEEDS = {
    "requires": ["kokoro-onnx>=0.6,<0.7", "onnxruntime>=1.20,<2"],
    "models": {"model": ["{file}", "voices/{voice}.bin"], "voices": ["*{voice}.bin"]},
    "python": "<3.14",
}


class KokoroOnnx:
    def __init__(
        self,
        model: str = "onnx-community/Kokoro-82M-v1.0-ONNX",
        file: str = "onnx/model.onnx",
        voice: str = "af_heart",
        voices: str | None = None,
        language: str = "en-us",
        speed: float = 1.0,
        trim: bool = False,
        threads: int = 0,
    ) -> None:
        if not 0.5 <= speed <= 2:
            raise ValueError(f"speed is {speed}. Give a number from 0.5 to 2.")
        try:
            style = np.fromfile(model_file(voices or model, f"{voice}.bin"), dtype="<f4")
        except FileNotFoundError as error:
            raise FileNotFoundError(f"{error} `voices` can name another folder of voice files.") from error
        self._session = cpu_session(model_file(model, file), threads)
        # The library insists on an archive of voices, even when it is handed the voice as an array.
        with tempfile.TemporaryDirectory() as scratch:
            archive = Path(scratch, "voices.npz")
            np.savez(archive)
            self._kokoro = Kokoro.from_session(self._session, str(archive))
        self._settings = {"voice": style.reshape(-1, 1, 256), "lang": language, "speed": speed, "trim": trim}
        self.sample_rate: int = SAMPLE_RATE
        # Loads the phonemizer, and refuses an unknown language.
        self._kokoro.tokenizer.phonemize("a", language)

    def stream(self, text: str) -> Iterator[Audio]:
        if speakable(text):
            yield self._kokoro.create(text, **self._settings)[0]

    def facts(self) -> dict[str, Any]:
        return session_facts(self._session)
