"""Parakeet on MLX, with the encoder at 16, 8 or 4 bits."""

from typing import Any, Literal

import mlx.core as mx
import mlx.nn as nn
import numpy as np
from mlx.utils import tree_flatten
from parakeet_mlx import from_pretrained
from parakeet_mlx.audio import get_logmel

from vbench.components.model_files import model_file
from vbench.worker.settings import RATE, Audio

NEEDS = {
    "requires": [
        "parakeet-mlx>=0.7,<0.8",
        "mlx>=0.29,<0.33",
        "mlx[cpu]>=0.30,<0.33; sys_platform == 'linux'",
    ],
    "models": {"model": ["config.json", "model.safetensors"]},
    "platforms": ["darwin-arm64", "linux-x86_64", "linux-aarch64"],
    "alternative": "parakeet-onnx",
}


class ParakeetMlx:
    def __init__(
        self,
        model: str = "mlx-community/parakeet-tdt-0.6b-v2",
        bits: Literal[16, 8, 4] = 8,
        group_size: Literal[32, 64, 128] = 64,
        dtype: Literal["float32", "bfloat16"] = "float32",
        cache_mib: int = 128,
    ) -> None:
        if cache_mib < 0:
            raise ValueError(f"cache_mib is {cache_mib}. Give 0 or more.")
        self._model = from_pretrained(str(model_file(model, "model.safetensors").parent))
        self._features = self._model.preprocessor_config
        if self._features.sample_rate != RATE:
            raise ValueError(f"{model} expects {self._features.sample_rate} Hz, but stacks hear {RATE} Hz.")
        if bits < 16:
            nn.quantize(self._model.encoder, group_size=group_size, bits=bits)
        # Nothing has been read yet. One tensor at a time, with no cache, the full-precision
        # checkpoint is never in memory as a whole.
        mx.set_cache_limit(0)
        for _, tensor in tree_flatten(self._model.parameters()):
            mx.eval(tensor)
        mx.set_cache_limit(cache_mib << 20)
        self._dtype = getattr(mx, dtype)
        self._facts = {
            "device": mx.default_device().type.name,
            "bits": bits,
            "dtype": dtype,
            "weights_mib": sum(tensor.nbytes for _, tensor in tree_flatten(self._model.parameters())) / 2**20,
        }

    def transcribe(self, audio: Audio) -> str:
        # The library's last window reads past the end of audio that is not a whole number of hops,
        # and it needs more than half a window to reflect.
        hop = self._features.hop_length
        length = max(len(audio), self._features.n_fft)
        padded = np.pad(audio, (0, length + -length % hop - len(audio)))
        mel = get_logmel(mx.array(padded), self._features).astype(self._dtype)
        # Decoding reads every result, so no lazy work outlives this call.
        return str(self._model.generate(mel)[0].text).strip()

    def facts(self) -> dict[str, Any]:
        return self._facts
