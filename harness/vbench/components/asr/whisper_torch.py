"""Whisper on Transformers and torch (Metal, CUDA or CPU), with an optional speculative assistant."""

from typing import Any, Literal

import torch
from transformers import (
    WhisperConfig,
    WhisperFeatureExtractor,
    WhisperForCausalLM,
    WhisperForConditionalGeneration,
    WhisperTokenizer,
)
from transformers.utils import logging

from vbench.components.options import one_of
from vbench.components.torch_device import pick_device, synchronize, torch_facts
from vbench.worker.settings import RATE, Audio

NEEDS = {
    "requires": ["torch>=2.6,<3", "transformers>=5.2,<6"],
    "models": {
        "model": ["*.json", "merges.txt", "model.safetensors", "model-*.safetensors"],
        "assistant": ["*.json", "merges.txt", "model.safetensors", "model-*.safetensors"],
    },
    "platforms": ["darwin-arm64", "linux-x86_64", "linux-aarch64"],
    "alternative": "faster-whisper",
}


class WhisperTorch:
    def __init__(
        self,
        model: str = "openai/whisper-large-v3",
        assistant: str | None = None,
        device: str = "auto",
        dtype: Literal["auto", "float16", "bfloat16", "float32"] = "auto",
        language: str | None = "en",
    ) -> None:
        # Otherwise each speculative step prints a warning, inside the timing.
        logging.set_verbosity_error()
        self._device = pick_device(device)
        automatic = "float32" if self._device.type == "cpu" else "float16"
        self._dtype = getattr(torch, automatic if dtype == "auto" else dtype)
        self._extractor = WhisperFeatureExtractor.from_pretrained(model)
        self._tokenizer = WhisperTokenizer.from_pretrained(model)
        self._model = self._load(WhisperForConditionalGeneration, model)
        self._decoding = self._language_settings(None if language == "auto" else language)
        self._assistant = self._load_assistant(assistant) if assistant else None
        synchronize(self._device)

    def _load(self, kind: Any, folder: str) -> Any:
        loaded, found = kind.from_pretrained(folder, dtype=self._dtype, output_loading_info=True)
        if found["missing_keys"]:
            raise ValueError(
                f"{folder} lacks weights, such as {min(found['missing_keys'])}. Is it a Whisper?"
            )
        return loaded.to(self._device).eval()

    def _language_settings(self, language: str | None) -> dict[str, Any]:
        generation = self._model.generation_config
        multilingual = getattr(generation, "is_multilingual", False)
        if language is not None:
            known = sorted(token.strip("<|>") for token in generation.lang_to_id) if multilingual else ["en"]
            one_of("language", language, ["auto", *known])
        return {"language": language, "task": "transcribe"} if multilingual else {}

    def _load_assistant(self, folder: str) -> Any:
        ours, theirs = self._model.config, WhisperConfig.from_pretrained(folder)
        if (ours.vocab_size, ours.num_mel_bins) != (theirs.vocab_size, theirs.num_mel_bins):
            raise ValueError(
                "The assistant's vocabulary or features differ from the model's. Pair large-v3 with "
                "distil-large-v3, and earlier models with whisper-tiny, or set assistant to none."
            )
        # A distilled Whisper keeps its teacher's encoder, so its decoder alone is needed.
        distilled = (ours.d_model, ours.encoder_layers) == (theirs.d_model, theirs.encoder_layers)
        return self._load(WhisperForCausalLM if distilled else WhisperForConditionalGeneration, folder)

    def transcribe(self, audio: Audio) -> str:
        long = len(audio) > self._extractor.n_samples
        heard = self._extractor(
            audio,
            sampling_rate=RATE,
            return_tensors="pt",
            return_attention_mask=True,
            truncation=not long,
            padding="longest" if long else "max_length",
        )
        assisted = {} if self._assistant is None else {"assistant_model": self._assistant}
        with torch.inference_mode():
            tokens = self._model.generate(
                heard.input_features.to(self._device, self._dtype),
                attention_mask=heard.attention_mask.to(self._device),
                # Past 30 s, timestamps tell Whisper where its next window starts.
                return_timestamps=long,
                num_beams=1,
                **self._decoding,
                **assisted,
            )
        synchronize(self._device)
        return str(self._tokenizer.decode(tokens[0].tolist(), skip_special_tokens=True)).strip()

    def facts(self) -> dict[str, Any]:
        shared = isinstance(self._assistant, WhisperForCausalLM)
        assistant = None if self._assistant is None else "decoder only" if shared else "whole model"
        return {**torch_facts(self._device, self._dtype), "assistant": assistant}
