"""Whisper on CTranslate2; a Transformers-format model is converted on first use."""

from pathlib import Path
from typing import Any

from vbench.components.model_files import model_file
from vbench.components.threads import thread_count
from vbench.components.whisper_conversion import converted
from vbench.worker.settings import Audio

NEEDS = {
    "requires": ["faster-whisper>=1.2,<2", "ctranslate2>=4.6,<5", "safetensors>=0.5,<1", "ml-dtypes>=0.5,<1"],
    "models": {
        "model": [
            "*.json",
            "merges.txt",
            "vocabulary.txt",
            "model.bin",
            "model.safetensors",
            "model-*.safetensors",
        ]
    },
}

DEFAULT_COMPUTE_TYPE = "int8"


class FasterWhisper:
    @classmethod
    def prepare(cls, options: dict[str, Any], cache: Path) -> dict[str, Any]:
        source = Path(options["model"])
        if (source / "model.bin").is_file():
            return options
        compute_type = options.get("compute_type", DEFAULT_COMPUTE_TYPE)
        return {**options, "model": str(converted(source, compute_type, cache))}

    def __init__(
        self,
        model: str = "openai/whisper-tiny",
        compute_type: str = "int8",
        device: str = "cpu",
        language: str | None = "en",
        beam_size: int = 1,
        prompt: str | None = None,
        threads: int = 0,
    ) -> None:
        from faster_whisper import WhisperModel

        # Without this file the library would take whisper-tiny's tokenizer in its place.
        model_file(model, "tokenizer.json")
        self._threads = thread_count(threads)
        self._model = WhisperModel(model, device=device, compute_type=compute_type, cpu_threads=self._threads)
        language = None if language == "auto" else language
        if language is not None and language not in self._model.supported_languages:
            known = ", ".join(sorted(self._model.supported_languages))
            raise ValueError(
                f"language is '{language}', which this model lacks. Use auto or one of: {known}."
            )
        self._decoding = {
            "language": language,
            "beam_size": beam_size,
            "initial_prompt": prompt,
            # One temperature means no random retries, so a clip always gives the same text.
            "temperature": 0.0,
            "without_timestamps": True,
            "condition_on_previous_text": False,
        }

    def transcribe(self, audio: Audio) -> str:
        segments, _ = self._model.transcribe(audio, **self._decoding)
        return "".join(segment.text for segment in segments).strip()

    def facts(self) -> dict[str, Any]:
        loaded = self._model.model
        return {"device": loaded.device, "threads": self._threads, "dtype": loaded.compute_type}
