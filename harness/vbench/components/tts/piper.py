"""Piper on onnxruntime: small and fast, one chunk a sentence."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from piper import PiperConfig, PiperVoice, SynthesisConfig

from vbench.components.model_files import model_file
from vbench.components.onnx_runtime import cpu_session, session_facts
from vbench.components.options import above_zero
from vbench.worker.settings import Audio

NEEDS = {
    "requires": ["piper-tts>=1.3,<2", "onnxruntime>=1.20,<2"],
    "models": {"model": ["{voice}.onnx*", "*/{voice}.onnx*"]},
}


class Piper:
    def __init__(
        self,
        model: str = "rhasspy/piper-voices",
        voice: str = "en_US-ljspeech-medium",
        speaker: int | None = None,
        speed: float = 1.0,
        threads: int = 0,
    ) -> None:
        above_zero("speed", speed)
        path = model_file(model, f"{voice}.onnx")
        config = PiperConfig.from_dict(json.loads(Path(f"{path}.json").read_bytes()))
        if speaker is not None and not 0 <= speaker < config.num_speakers:
            raise ValueError(f"speaker is {speaker}, but {path.stem} has 0 to {config.num_speakers - 1}.")
        self._voice = PiperVoice(session=cpu_session(path, threads), config=config)
        self._settings = SynthesisConfig(speaker_id=speaker, length_scale=config.length_scale / speed)
        self.sample_rate: int = config.sample_rate
        # The phonemizer loads on first use.
        self._voice.phonemize("a")

    def stream(self, text: str) -> Iterator[Audio]:
        for chunk in self._voice.synthesize(text, self._settings):
            yield chunk.audio_float_array

    def facts(self) -> dict[str, Any]:
        return session_facts(self._voice.session)
