"""Chatterbox on torch: expressive and large, one chunk a sentence."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from chatterbox.tts import ChatterboxTTS

from vbench.components.model_files import model_file
from vbench.components.torch_device import pick_device, synchronize, torch_facts
from vbench.worker.sentences import speakable
from vbench.worker.settings import Audio

NEEDS = {
    # Its watermarker imports pkg_resources, which later setuptools dropped.
    "requires": ["chatterbox-tts>=0.1.7,<0.2", "setuptools>=70,<81"],
    "models": {
        "model": ["ve.safetensors", "t3_cfg.safetensors", "s3gen.safetensors", "tokenizer.json", "conds.pt"]
    },
    "platforms": ["darwin-arm64", "linux-x86_64", "linux-aarch64"],
    "alternative": "kokoro-onnx",
}


class Chatterbox:
    def __init__(
        self,
        model: str = "ResembleAI/chatterbox",
        reference: Path | None = None,
        exaggeration: float = 0.5,
        cfg_weight: float = 0.5,
        temperature: float = 0.8,
        seed: int = 0,
        device: str = "auto",
    ) -> None:
        self._device = pick_device(device)
        # The package compares the device with strings.
        self._tts = ChatterboxTTS.from_local(
            model_file(model, "t3_cfg.safetensors").parent, str(self._device)
        )
        if reference is not None:
            self._tts.prepare_conditionals(reference, exaggeration=exaggeration)
        if self._tts.conds is None:
            raise FileNotFoundError(f"{model} has no voice (conds.pt). Set `reference` to a recording.")
        self._settings = {"exaggeration": exaggeration, "cfg_weight": cfg_weight, "temperature": temperature}
        self._seed = seed
        self.sample_rate: int = self._tts.sr
        synchronize(self._device)

    def stream(self, text: str) -> Iterator[Audio]:
        if speakable(text):
            torch.manual_seed(self._seed)
            yield self._tts.generate(text, **self._settings)[0].float().numpy()

    def facts(self) -> dict[str, Any]:
        return torch_facts(self._device, torch.float32)
