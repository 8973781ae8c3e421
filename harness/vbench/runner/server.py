"""Starts a stack's server, and waits until it answers."""

import socket
import time
import urllib.request
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

from vbench.runner.child import Child

_POLL_S = 0.05
_PROBE_TIMEOUT_S = 2


class ServerFailure(Exception):
    pass


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def with_port(value: Any, port: int) -> Any:
    if isinstance(value, str):
        return value.replace("{port}", str(port))
    if isinstance(value, Mapping):
        return {key: with_port(item, port) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [with_port(item, port) for item in value]
    return value


def answers(address: str) -> bool:
    parts = urlsplit(address)
    try:
        if parts.scheme == "tcp":
            socket.create_connection((parts.hostname or "", parts.port or 0), _PROBE_TIMEOUT_S).close()
        else:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            direct.open(address, timeout=_PROBE_TIMEOUT_S).close()
    except (OSError, HTTPException):
        return False
    return True


def wait_until_ready(server: Child, address: str, timeout_s: float) -> None:
    deadline = time.monotonic() + timeout_s
    while not answers(address):
        if ending := server.ending(_POLL_S):
            raise ServerFailure(f"the server {ending} before it was ready")
        if time.monotonic() > deadline:
            raise ServerFailure(f"the server did not answer at {address} within {timeout_s:g} s")
