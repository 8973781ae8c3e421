"""Any OpenAI-compatible chat server, streamed."""

import json
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from vbench.components.event_stream import EventStream
from vbench.components.options import above_zero, api_key


@dataclass
class _Reply:
    """What a server has streamed so far. A model's reasoning is neither spoken nor counted."""

    pieces: list[str] = field(default_factory=list)
    usage: dict[str, Any] = field(default_factory=dict)
    finished: bool = False
    reasoned: bool = False
    reasoning: bool = False

    def take(self, event: dict[str, Any]) -> str:
        """The text to speak from one event."""
        self.usage = event.get("usage") or self.usage
        choice = (event.get("choices") or [{}])[0]
        self.finished |= bool(choice.get("finish_reason"))
        delta = choice.get("delta") or {}
        text: str = delta.get("content") or ""
        if not self.pieces and text.lstrip().startswith("<think>"):
            self.reasoning = True
        self.reasoned |= bool(self.reasoning or delta.get("reasoning") or delta.get("reasoning_content"))
        if self.reasoning:
            _, closed, text = text.partition("</think>")
            self.reasoning = not closed
        if text := text if self.pieces else text.lstrip():
            self.pieces.append(text)
        return text

    def tokens(self) -> tuple[int, str]:
        total = self.usage.get("completion_tokens")
        hidden = (self.usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0
        if total and (hidden or not self.reasoned):
            return total - hidden, "server"
        return len(self.pieces), "deltas"


class OpenAI:
    def __init__(
        self,
        base_url: str = "http://localhost:8080/v1",
        model: str = "default_model",
        system: str = "You are a voice assistant. Answer in one or two short sentences of plain text.",
        history: int = 8,
        keep_history: bool = False,
        max_tokens: int = 120,
        temperature: float = 0.0,
        timeout: float = 60.0,
        api_key_env: str | None = None,
        extra: dict[str, Any] | None = None,
    ) -> None:
        above_zero("timeout", timeout)
        above_zero("max_tokens", max_tokens)
        if history < 0:
            raise ValueError(f"history is {history}. Give the number of exchanges to remember, 0 or more.")
        self._server = EventStream(f"{base_url.rstrip('/')}/chat/completions", api_key(api_key_env), timeout)
        self.system = system
        self.exchanges: deque[tuple[str, str]] = deque(maxlen=history)
        self._keep_history = keep_history
        self._timeout = timeout
        self._request = {
            "model": model,
            "max_tokens": max_tokens,
            "temperature": temperature,
            "stream_options": {"include_usage": True},
            **(extra or {}),
        }
        if "max_completion_tokens" in self._request:
            del self._request["max_tokens"]
        self._reply = _Reply()

    def messages(self, text: str) -> list[dict[str, str]]:
        """What the model sees for this turn. Override it to add memory, identity or examples."""
        messages = [{"role": "system", "content": self.system}] if self.system else []
        for asked, answered in self.exchanges:
            messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": answered}]
        return [*messages, {"role": "user", "content": text}]

    def reply(self, text: str) -> Iterator[str]:
        reply = self._reply = _Reply()
        request = {**self._request, "messages": self.messages(text), "stream": True}
        try:
            yield from self._stream(request, reply)
        finally:
            if reply.pieces:
                self.exchanges.append((text, "".join(reply.pieces)))
        if self._server.cancelled:
            return
        if not reply.finished:
            raise self._server.error("broke off before the reply was finished")
        if reply.reasoned and not reply.pieces:
            raise self._server.error(
                "sent only reasoning. Turn thinking off with `extra`, or raise `max_tokens`"
            )

    def _stream(self, request: dict[str, Any], reply: _Reply) -> Iterator[str]:
        heard = time.monotonic()
        with closing(self._server.post(request)) as events:
            for data in events:
                if not data:
                    # Keep-alive comments would hold the socket's own timeout off for ever.
                    if time.monotonic() - heard > self._timeout:
                        raise self._server.stalled()
                    continue
                if data == "[DONE]":
                    reply.finished = True
                elif piece := self._take(data, reply):
                    yield piece
                heard = time.monotonic()

    def _take(self, data: str, reply: _Reply) -> str:
        try:
            event = json.loads(data)
            if event.get("error"):
                raise self._server.error("reported an error", data)
            return reply.take(event)
        except (ValueError, AttributeError, TypeError, KeyError) as error:
            raise self._server.error("sent something that is not a chat completion chunk", data) from error

    def usage(self) -> dict[str, Any]:
        tokens, counted_by = self._reply.tokens()
        return {
            "tokens": tokens,
            "counted_by": counted_by,
            "prompt_tokens": self._reply.usage.get("prompt_tokens"),
            "cached_tokens": (self._reply.usage.get("prompt_tokens_details") or {}).get("cached_tokens"),
        }

    def cancel(self) -> None:
        self._server.cancel()

    def reset(self) -> None:
        if not self._keep_history:
            self.exchanges.clear()

    def close(self) -> None:
        self._server.close()
