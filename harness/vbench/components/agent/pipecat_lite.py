"""Pipecat's own Silero, Smart Turn, Whisper and Piper services at their defaults, and an echo."""

from functools import partial
from pathlib import Path
from typing import Any

from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService

from vbench.components.agent._pipecat_runner import PipelineAgent
from vbench.components.agent._pipecat_transport import Transport
from vbench.components.asr.faster_whisper import FasterWhisper
from vbench.components.model_files import model_file

NEEDS = {
    "requires": [
        "pipecat-ai[whisper,piper]>=1.15,<1.16",
        # Pipecat's Whisper module imports it there, even for faster-whisper.
        "pipecat-ai[mlx-whisper]; sys_platform == 'darwin' and platform_machine == 'arm64'",
        "safetensors>=0.6,<1",
        "ml-dtypes>=0.5,<1",
    ],
    "models": {
        "model": [
            "*.json",
            "merges.txt",
            "vocabulary.txt",
            "model.bin",
            "model.safetensors",
            "model-*.safetensors",
        ],
        "voices": ["{voice}.onnx*", "*/{voice}.onnx*"],
    },
}


class _Echo(FrameProcessor):  # type: ignore[misc]
    async def process_frame(self, frame: Any, direction: Any) -> None:
        await super().process_frame(frame, direction)
        if not isinstance(frame, frames.LLMContextFrame):
            await self.push_frame(frame, direction)
        # Pipecat also prompts its model when nothing was recognised; an echo then has nothing to say.
        elif (message := frame.context.messages[-1])["role"] == "user":
            await self.push_frame(frames.LLMFullResponseStartFrame())
            await self.push_frame(frames.LLMTextFrame(message["content"]))
            await self.push_frame(frames.LLMFullResponseEndFrame())


def _pipeline(transport: Transport, model: str, compute_type: str, device: str, voice: Path) -> Any:
    stt = WhisperSTTService(
        settings=WhisperSTTService.Settings(model=model), device=device, compute_type=compute_type
    )
    tts = PiperTTSService(settings=PiperTTSService.Settings(voice=voice.stem), download_dir=voice.parent)
    # Smart Turn is the aggregator's default way to end a turn.
    turns = LLMContextAggregatorPair(
        LLMContext(), user_params=LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())
    )
    return Pipeline(
        [transport.input(), stt, turns.user(), _Echo(), tts, transport.output(), turns.assistant()]
    )


class PipecatLite(PipelineAgent):
    prepare = FasterWhisper.prepare

    def __init__(
        self,
        model: str = "openai/whisper-tiny",
        compute_type: str = "int8",
        device: str = "cpu",
        voices: str = "rhasspy/piper-voices",
        voice: str = "en_US-ljspeech-medium",
    ) -> None:
        path = model_file(voices, f"{voice}.onnx")
        super().__init__(
            partial(_pipeline, model=model, compute_type=compute_type, device=device, voice=path)
        )
