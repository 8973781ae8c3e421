"""A Pipecat pipeline with local speech models, and any OpenAI-compatible chat server as its brain."""

from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.pipeline.pipeline import Pipeline
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService

SYSTEM = "You are a voice assistant. Answer in one short sentence."


def pipeline(transport, base_url, model, whisper="tiny", voice="en_US-ljspeech-medium"):
    stt = WhisperSTTService(settings=WhisperSTTService.Settings(model=whisper), compute_type="int8")
    llm = OpenAILLMService(
        base_url=base_url,
        api_key="unused",
        settings=OpenAILLMService.Settings(model=model, system_instruction=SYSTEM),
    )
    tts = PiperTTSService(settings=PiperTTSService.Settings(voice=voice))
    turns = LLMContextAggregatorPair(
        LLMContext(), user_params=LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())
    )
    return Pipeline([transport.input(), stt, turns.user(), llm, tts, transport.output(), turns.assistant()])
