"""Any server that speaks the OpenAI Realtime protocol over a WebSocket."""

import base64
import threading
from typing import Any, Literal

from vbench.components.agent._pcm import FrameEncoder
from vbench.components.agent._realtime_conversation import FORMAT, WIRE_RATE, Conversation
from vbench.components.agent._realtime_link import Endpoint, Link
from vbench.components.options import above_zero
from vbench.worker.agent import Output
from vbench.worker.settings import Audio

NEEDS = {"requires": ["websockets>=15,<18"]}


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    nested = [
        key for key, item in changes.items() if isinstance(item, dict) and isinstance(base.get(key), dict)
    ]
    return base | changes | {key: _merged(base[key], changes[key]) for key in nested}


class Realtime:
    """Each conversation has a connection of its own, so none inherits another's history or fault."""

    def __init__(
        self,
        url: str,
        api_key_env: str | None = None,
        instructions: str | None = None,
        voice: str | None = None,
        transcription_model: str | None = None,
        turn_detection: Literal["server_vad", "semantic_vad"] = "server_vad",
        silence_ms: int | None = None,
        interrupt: bool = True,
        timeout: float = 30.0,
        session: dict[str, Any] | None = None,
    ) -> None:
        above_zero("timeout", timeout)
        if silence_ms is not None and turn_detection != "server_vad":
            raise ValueError("silence_ms applies to server_vad alone. Remove it, or change turn_detection.")
        self._endpoint = Endpoint(url, api_key_env, timeout)
        self._interrupt = interrupt
        detection = _given(
            type=turn_detection,
            silence_duration_ms=silence_ms,
            create_response=True,
            interrupt_response=interrupt,
        )
        transcription = {"model": transcription_model} if transcription_model else None
        audio = {
            "input": _given(format=FORMAT, turn_detection=detection, transcription=transcription),
            "output": _given(format=FORMAT, voice=voice),
        }
        ours = _given(type="realtime", output_modalities=["audio"], instructions=instructions, audio=audio)
        self._session = _merged(ours, session or {})

    @property
    def busy(self) -> bool:
        return self._conversation.busy

    def start(self, output: Output) -> None:
        self._encoder = FrameEncoder(WIRE_RATE)
        self._link = link = Link(self._endpoint)
        self._conversation = conversation = Conversation(link, output, self._interrupt)
        try:
            conversation.configure(self._session)
        except BaseException:
            link.close()
            raise
        self._reader = threading.Thread(target=conversation.listen, name="realtime", daemon=True)
        self._reader.start()

    def hear(self, frame: Audio) -> None:
        audio = base64.b64encode(self._encoder.encode(frame)).decode()
        self._link.send({"type": "input_audio_buffer.append", "audio": audio})

    def stop(self) -> None:
        self._link.close()
        self._reader.join()
