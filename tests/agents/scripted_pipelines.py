"""Real Pipecat pipelines that answer a known time after the sound stops."""

import asyncio
import itertools

import numpy as np
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.frame_processor import FrameProcessor

BUILDS = itertools.count()
SESSIONS = []


class Beeper(FrameProcessor):
    def __init__(self, quiet_frames, fails):
        super().__init__()
        self.quiet_frames, self.fails, self.quiet = quiet_frames, fails, None

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        await self.push_frame(frame, direction)
        if not isinstance(frame, frames.InputAudioRawFrame):
            return
        if np.frombuffer(frame.audio, np.int16).max() > 3000:
            self.quiet = 0
        elif self.quiet is not None:
            self.quiet += 1
        if self.quiet == self.quiet_frames:
            await (self.push_error("out of beeps") if self.fails else self.beep())

    async def beep(self):
        loaded = len({id(session._sess) for session in SESSIONS})
        await self.push_frame(frames.TranscriptionFrame(f"loaded {loaded}", "", ""))
        await self.push_frame(frames.UserStoppedSpeakingFrame())
        tone = (8000 * np.cos(np.arange(4800) / 9)).astype(np.int16)
        await self.push_frame(frames.TTSAudioRawFrame(tone.tobytes(), 24000, 1))


async def pipeline(transport, quiet_frames, failing_build=-1, unstartable_build=-1):
    await asyncio.sleep(0)
    SESSIONS.append(SileroVADAnalyzer()._model.session)
    build = next(BUILDS)
    beeper = Beeper(quiet_frames, fails=build == failing_build)
    params = PipelineParams(audio_in_sample_rate=44100 if build == unstartable_build else 16000)
    return PipelineWorker(Pipeline([transport.input(), beeper, transport.output()]), params=params)


def deaf(transport):
    return Pipeline([transport.output()])
