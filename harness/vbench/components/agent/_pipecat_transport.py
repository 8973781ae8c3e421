"""A Pipecat transport whose microphone and speaker are vbench's."""

import asyncio
from typing import Any

from pipecat.frames.frames import InputAudioRawFrame, InterruptionFrame
from pipecat.transports.base_input import BaseInputTransport
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import BaseTransport, TransportParams

from vbench.components.agent._pcm import FrameEncoder, from_pcm
from vbench.worker.agent import Output
from vbench.worker.settings import Audio

# Pipecat times its own speech by how long writes block, so they are paced as by a sound card. Staying this
# far ahead prevents gaps at no cost: a reply starts on an empty queue, and an interruption empties it.
_AHEAD_S = 0.1
# A mixer never lets the queue empty, so there a reply waits behind whatever is ahead.
_AHEAD_WITH_MIXER_S = 0.005


class _Microphone(BaseInputTransport):  # type: ignore[misc]
    def __init__(self, params: Any) -> None:
        super().__init__(params)
        self.ready = asyncio.Event()

    async def start(self, frame: Any) -> None:
        await super().start(frame)
        self.encoder = FrameEncoder(self.sample_rate)
        await self.set_transport_ready(frame)
        self.ready.set()


class _Speaker(BaseOutputTransport):  # type: ignore[misc]
    sink: Output

    def __init__(self, params: Any) -> None:
        super().__init__(params)
        self.ready = asyncio.Event()

    async def start(self, frame: Any) -> None:
        await super().start(frame)
        await self.set_transport_ready(frame)
        self.ready.set()

    async def process_frame(self, frame: Any, direction: Any) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, InterruptionFrame):
            if self.sink.queued_s() and not self._params.audio_out_mixer:
                self.sink.event("interrupt")
            self.sink.silence()

    async def write_audio_frame(self, frame: Any) -> bool:
        try:
            self.sink.play(from_pcm(frame.audio, frame.num_channels), frame.sample_rate)
        except Exception as error:
            # Pipecat would only log it.
            self.sink.fail(error)
        ahead = _AHEAD_WITH_MIXER_S if self._params.audio_out_mixer else _AHEAD_S
        await asyncio.sleep(self.sink.queued_s() - ahead)
        return True


class Transport(BaseTransport):  # type: ignore[misc]
    """A factory may change `params`, to add a filter or a mixer."""

    def __init__(self) -> None:
        super().__init__()
        self.params = TransportParams(audio_in_enabled=True, audio_out_enabled=True)
        self._microphone = _Microphone(self.params)
        self._speaker = _Speaker(self.params)
        self._register_event_handler("on_client_connected")
        self._register_event_handler("on_client_disconnected")

    def input(self) -> Any:
        return self._microphone

    def output(self) -> Any:
        return self._speaker

    def attach(self, sink: Output) -> None:
        self._speaker.sink = sink

    def check_used(self) -> None:
        if self._microphone.next is None or self._speaker.previous is None:
            raise ValueError("the pipeline must contain transport.input() and transport.output().")

    async def connect(self) -> None:
        # Pipecat passes its start frame on before a transport has started.
        await self._microphone.ready.wait()
        await self._speaker.ready.wait()
        await self._call_event_handler("on_client_connected", "vbench")

    async def disconnect(self) -> None:
        await self._call_event_handler("on_client_disconnected", "vbench")

    async def hear(self, frame: Audio) -> None:
        microphone = self._microphone
        audio = microphone.encoder.encode(frame)
        await microphone.push_audio_frame(InputAudioRawFrame(audio, microphone.sample_rate, 1))
