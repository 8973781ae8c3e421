"""A WebSocket that carries JSON events, and errors that say what to do."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from urllib.parse import urlsplit

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import connect

from vbench.components.event_stream import QUOTED, ServerError
from vbench.components.options import api_key

# Four minutes of audio in one event.
LONGEST_EVENT = 16 << 20
_CLOSE_TIMEOUT_S = 2


class Endpoint:
    def __init__(self, url: str, api_key_env: str | None, timeout: float) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("ws", "wss") or not parts.hostname or parts.username:
            raise ValueError("url must look like ws://localhost:8080/v1/realtime. Keys go in `api_key_env`.")
        self.key = api_key(api_key_env)
        self.url, self.where, self.timeout = url, parts.netloc, timeout


class Link:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._open = ExitStack()
        with self._explained():
            self._socket = self._open.enter_context(
                connect(
                    endpoint.url,
                    additional_headers={"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else None,
                    user_agent_header="vbench",
                    # Either would add time that is not the server's.
                    compression=None,
                    proxy=None,
                    open_timeout=endpoint.timeout,
                    close_timeout=_CLOSE_TIMEOUT_S,
                    max_size=LONGEST_EVENT,
                )
            )

    def error(self, what: str, said: object = "") -> ServerError:
        text = str(said).replace(self.endpoint.key, "[key]") if self.endpoint.key else str(said)
        quote = f": {' '.join(text.split())[:QUOTED]}" if text.strip() else "."
        return ServerError(f"The server at {self.endpoint.where} {what}{quote}")

    def send(self, event: dict[str, Any]) -> None:
        with self._explained():
            self._socket.send(json.dumps(event))

    def receive(self, timeout: float | None = None) -> dict[str, Any]:
        with self._explained():
            message = self._socket.recv(timeout)
        try:
            event = json.loads(message)
        except ValueError:
            event = None
        if not isinstance(event, dict) or "type" not in event:
            raise self.error("sent something that is not a Realtime event", message)
        return event

    def close(self) -> None:
        self._open.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ConnectionClosed as error:
            raise self.error("dropped the connection", error) from None
        except InvalidStatus as error:
            status = error.response.status_code
            option = "api_key_env" if status in (401, 403) else "url"
            raise self.error(f"answered {status}. Check `{option}`") from None
        except TimeoutError:
            waited = self.endpoint.timeout
            raise self.error(
                f"opened no session in {waited:g} s. If it is only slow, raise `timeout`"
            ) from None
        except (OSError, WebSocketException) as error:
            raise self.error("could not be reached. Start it, or correct `url`", error) from None
