"""Turns a Realtime server's events into sound and vbench's events."""

import base64
import time
from typing import Any

from vbench.components.agent._pcm import from_pcm
from vbench.components.agent._realtime_link import Link
from vbench.worker.agent import Output

WIRE_RATE = 24_000
FORMAT = {"type": "audio/pcm", "rate": WIRE_RATE}
_TRUNCATION = "truncate_"

Event = dict[str, Any]


class Conversation:
    def __init__(self, link: Link, output: Output, interrupt: bool) -> None:
        self._link = link
        self._output = output
        self._interrupt = interrupt
        self._user_speaking = False
        self._transcribes = False
        # By item, in the order spoken; None until it arrives. They may arrive in any order.
        self._transcripts: dict[str, str | None] = {}
        self._responding: set[str] = set()
        self._interrupted: set[str] = set()
        # The item and content index being played, and how much of it has been queued.
        self._playing: tuple[str, int] | None = None
        self._queued_s = 0.0

    @property
    def busy(self) -> bool:
        return bool(self._user_speaking or self._responding or self._transcripts)

    def configure(self, session: Event) -> None:
        self._link.send({"type": "session.update", "session": session})
        deadline = time.monotonic() + self._link.endpoint.timeout
        while (event := self._link.receive(max(0, deadline - time.monotonic())))["type"] != "session.updated":
            self._handle(event)
        audio = (event.get("session") or {}).get("audio") or {}
        self._transcribes = bool((audio.get("input") or {}).get("transcription"))
        for side in ("input", "output"):
            chosen = (audio.get(side) or {}).get("format") or {}
            if any(chosen.get(key) not in (None, value) for key, value in FORMAT.items()):
                raise self._link.error(f"did not accept 24 kHz PCM as its {side} format", chosen)

    def listen(self) -> None:
        """Until the connection closes. By the time vbench closes it, a failure no longer counts."""
        try:
            while True:
                self._handle(self._link.receive())
        except Exception as error:
            self._output.fail(error)

    def _handle(self, event: Event) -> None:
        try:
            self._act_on(event)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise self._link.error(f"sent a malformed {event['type']}", repr(error)) from None

    def _act_on(self, event: Event) -> None:
        match event["type"]:
            case "response.output_audio.delta":
                self._play(event)
            case "input_audio_buffer.speech_started":
                self._user_speaking = True
                self._output.event("open")
                if self._interrupt:
                    self._stop_speaking()
            case "input_audio_buffer.committed":
                self._output.event("commit")
                self._user_speaking = False
                if self._transcribes:
                    self._transcripts[event["item_id"]] = None
            case "conversation.item.input_audio_transcription.completed":
                self._transcribed(event["item_id"], event["transcript"].strip())
            case "conversation.item.input_audio_transcription.failed":
                self._transcribed(event["item_id"], "")
            case "response.created":
                self._responding.add(event["response"]["id"])
            case "response.output_audio_transcript.done":
                self._output.event("sentence", text=event["transcript"].strip())
            case "response.done":
                self._responding.discard(event["response"]["id"])
                if event["response"].get("status") == "failed":
                    raise self._link.error("failed to respond", event["response"].get("status_details") or "")
            # A server that cannot shorten its history can still be measured.
            case "error" if not (event["error"].get("event_id") or "").startswith(_TRUNCATION):
                raise self._link.error("reported an error", event["error"]["message"])
            # Ignoring this one would report every turn as missed.
            case "response.audio.delta":
                raise self._link.error("speaks the retired beta protocol. Use a version with the current one")

    def _play(self, event: Event) -> None:
        if event["response_id"] in self._interrupted:
            return
        samples = from_pcm(base64.b64decode(event["delta"], validate=True))
        self._output.play(samples, WIRE_RATE)
        if (part := (event["item_id"], event["content_index"])) != self._playing:
            self._playing, self._queued_s = part, 0.0
        self._queued_s += len(samples) / WIRE_RATE

    def _stop_speaking(self) -> None:
        unplayed_s = self._output.queued_s()
        self._output.silence()
        # Audio that was on its way when the server cancelled must not start the speaker again.
        self._interrupted |= self._responding
        if unplayed_s or self._responding:
            self._output.event("interrupt")
        if self._playing and unplayed_s:
            item, index = self._playing
            self._link.send(
                {
                    "type": "conversation.item.truncate",
                    "event_id": _TRUNCATION + item,
                    "item_id": item,
                    "content_index": index,
                    "audio_end_ms": int(1000 * max(0.0, self._queued_s - unplayed_s)),
                }
            )
        self._playing = None

    def _transcribed(self, item: str, text: str) -> None:
        self._transcripts[item] = text
        for key, ready in list(self._transcripts.items()):
            if ready is None:
                return
            self._output.event("transcript", text=ready)
            del self._transcripts[key]
