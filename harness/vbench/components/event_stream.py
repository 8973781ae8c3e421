"""Server-sent events over HTTP, with the standard library alone."""

import json
import socket
import ssl
from collections.abc import Generator
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

LONGEST_LINE = 1 << 20
QUOTED = 300


class ServerError(RuntimeError):
    """The server refused, stalled, died or answered nonsense."""


class EventStream:
    """Posts to one URL. The connection is kept between requests, as the usual clients do."""

    def __init__(self, url: str, key: str | None, timeout: float) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
            raise ValueError("base_url must look like http://localhost:8080/v1. Keys go in `api_key_env`.")
        self._connection = (
            HTTPSConnection(parts.netloc, timeout=timeout, context=ssl.create_default_context())
            if parts.scheme == "https"
            else HTTPConnection(parts.netloc, timeout=timeout)
        )
        self._where = parts.netloc
        self._path = parts.path
        self._key = key
        self._timeout = timeout
        self._active: socket.socket | None = None
        self.cancelled = False

    def error(self, what: str, said: str = "") -> ServerError:
        said = said.replace(self._key, "[key]") if self._key else said
        quote = f": {' '.join(said.split())[:QUOTED]}" if said.strip() else "."
        return ServerError(f"The server at {self._where} {what}{quote}")

    def stalled(self) -> ServerError:
        return self.error(f"stalled for {self._timeout:g} s. If it is only slow, raise `timeout`")

    def post(self, body: dict[str, Any]) -> Generator[str, None, None]:
        """Each event's data, and "" for every other line. Ends early and quietly when cancelled."""
        self.cancelled = False
        drained = False
        try:
            with self._send(json.dumps(body).encode()) as response:
                self._check(response)
                while (line := response.readline(LONGEST_LINE)) and not self.cancelled:
                    if len(line) == LONGEST_LINE:
                        raise self.error("sent a line of more than 1 MiB")
                    field, _, value = line.decode(errors="replace").partition(":")
                    yield value.strip() if field == "data" else ""
                drained = not self.cancelled
        except (OSError, HTTPException) as error:
            if not self.cancelled:
                raise self._explain(error) from error
        finally:
            self._active = None
            if not drained:
                # Hanging up is what tells a server to stop generating.
                self.close()

    def cancel(self) -> None:
        """Safe from any thread."""
        if (active := self._active) is not None:
            self.cancelled = True
            with suppress(OSError):
                active.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._connection.close()

    def _send(self, payload: bytes) -> HTTPResponse:
        headers = {"Content-Type": "application/json", "Accept": "text/event-stream", "User-Agent": "vbench"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        reused = self._connection.sock is not None
        if not reused:
            self._connection.connect()
        self._active = self._connection.sock
        try:
            self._connection.request("POST", self._path, payload, headers)
            return self._connection.getresponse()
        except (ConnectionError, ssl.SSLEOFError):
            # Servers drop idle connections.
            if not reused or self.cancelled:
                raise
            self.close()
            return self._send(payload)

    def _check(self, response: HTTPResponse) -> None:
        if response.status != 200:
            hint = {401: " (check `api_key_env`)", 404: " (check `base_url` and `model`)"}.get(
                response.status
            )
            what = f"answered {response.status} {response.reason}{hint or ''}"
        elif "text/event-stream" not in response.getheader("Content-Type", "text/event-stream"):
            what = "did not stream its answer"
        else:
            return
        raise self.error(what, response.read(LONGEST_LINE).decode(errors="replace"))

    def _explain(self, error: Exception) -> ServerError:
        if isinstance(error, TimeoutError):
            return self.stalled()
        if isinstance(error, ConnectionRefusedError):
            return self.error("refused the connection. Start it, or correct `base_url`")
        if self._active is None:
            return self.error("could not be reached", str(error))
        return self.error("broke off before the reply was finished", repr(error))
