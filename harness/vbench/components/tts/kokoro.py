"""Kokoro on torch, through the makers' `kokoro` package."""

from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

import spacy
import torch
from kokoro import KModel, KPipeline

from vbench.components.model_files import model_file
from vbench.components.options import above_zero
from vbench.components.torch_device import pick_device, synchronize, torch_facts
from vbench.worker.sentences import speakable
from vbench.worker.settings import Audio

NEEDS = {
    "requires": ["kokoro>=0.9.4,<0.10", "torch>=2.6,<3", "transformers>=5.2,<6", "spacy>=3.8,<3.9"],
    "models": {
        "model": ["config.json", "*.pth", "voices/{voice}.pt"],
        "tagger": ["config.cfg", "meta.json", "tokenizer", "*/*"],
    },
    "platforms": ["darwin-arm64", "linux-x86_64", "linux-aarch64"],
    "python": "<3.13",
    "alternative": "kokoro-onnx",
}

# The package uses this name only to choose a variant of its Chinese rules.
FAMILY = "hexgrad/Kokoro-82M"


class Kokoro:
    sample_rate = 24_000

    def __init__(
        self,
        model: str = "hexgrad/Kokoro-82M",
        voice: str = "af_heart",
        tagger: str = "spacy/en_core_web_sm",
        speed: float = 1.0,
        device: str = "auto",
    ) -> None:
        above_zero("speed", speed)
        # Left to itself the package takes CUDA or the CPU, never Metal.
        self._device = pick_device(device, prefer=("cuda",))
        self._voice = torch.load(model_file(model, f"{voice}.pt"), map_location="cpu", weights_only=True)
        self._speed = speed
        weights = model_file(model, "*.pth")
        network = KModel(FAMILY, config=str(model_file(model, "config.json")), model=str(weights))
        tagging = spacy.load(model_file(tagger, "config.cfg").parent, enable=["tok2vec", "tagger"])
        # The package would install its tagger from the network now, so it is handed the one on disk.
        with patch("spacy.util.is_package", return_value=True), patch("spacy.load", return_value=tagging):
            # A voice's first letter is its language.
            self._pipeline = KPipeline(voice[0], FAMILY, model=network.to(self._device).eval())
        synchronize(self._device)

    def stream(self, text: str) -> Iterator[Audio]:
        if speakable(text):
            for result in self._pipeline(text, voice=self._voice, speed=self._speed):
                # The package has already copied it to the CPU, which waits for the device.
                yield result.audio.numpy()

    def facts(self) -> dict[str, Any]:
        return torch_facts(self._device, torch.float32)
