"""Phonon through ptts: streams audio in 80 ms frames, without torch."""

from collections.abc import Iterator
from typing import Any

import ptts

from vbench.components.model_files import model_file
from vbench.components.options import one_of
from vbench.components.threads import thread_count
from vbench.worker.sentences import speakable
from vbench.worker.settings import Audio

NEEDS = {"requires": ["ptts>=0.4.2,<0.5"], "models": {"model": ["*.json", "*.safetensors", "*.gguf"]}}


class Phonon:
    def __init__(
        self,
        model: str = "gradium/phonon-31m-en",
        voice: str | None = None,
        language: str = "en",
        quant: str | None = None,
        device: str = "auto",
        threads: int = 0,
    ) -> None:
        ptts.set_num_threads(thread_count(threads))
        self._tts = ptts.TTS(
            str(model_file(model, "config.json").parent),
            lang=language,
            quant=quant,
            device=None if device == "auto" else device,
        )
        if voice is not None and voice.endswith(".safetensors"):
            self._tts.add_voice(voice, voice)
        elif voice is not None:
            # ptts would download an unknown voice in the middle of the first turn.
            one_of("voice", voice, self._tts.voices)
        self._voice = voice
        self.sample_rate: int = self._tts.sample_rate

    def stream(self, text: str) -> Iterator[Audio]:
        if speakable(text):
            with self._tts.stream(text, voice=self._voice) as chunks:
                yield from chunks

    def facts(self) -> dict[str, Any]:
        return {
            "device": self._tts.device,
            "threads": ptts.get_num_threads(),
            "dtype": self._tts.quant,
            "build": ", ".join(f"{name}={value}" for name, value in ptts.build_info().items()),
        }
