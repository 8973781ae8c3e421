"""Messages between the harness and a worker: JSON, followed by raw float32 arrays."""

import json
import socket
import struct
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from vbench.worker.settings import Audio

PROTOCOL = 1
Message = dict[str, Any]
Arrays = Mapping[str, Audio]
_LENGTH = struct.Struct("!I")


class Channel:
    def __init__(self, connection: socket.socket, on_idle: Callable[[], None] = lambda: None) -> None:
        """`on_idle` runs each time that the connection's timeout passes, and may raise to stop waiting."""
        self._connection = connection
        self._on_idle = on_idle

    def send(self, message: Message, arrays: Arrays | None = None) -> None:
        packed = {name: np.ascontiguousarray(array, np.float32) for name, array in (arrays or {}).items()}
        sizes = {name: array.size for name, array in packed.items()}
        head = json.dumps([message, sizes], default=str).encode()
        self._move(memoryview(_LENGTH.pack(len(head)) + head), self._connection.send)
        for array in packed.values():
            self._move(array.view(np.uint8).data, self._connection.send)

    def receive(self) -> tuple[Message, Arrays]:
        (length,) = _LENGTH.unpack(self._read(_LENGTH.size))
        message, sizes = json.loads(self._read(length))
        return message, {
            name: np.frombuffer(self._read(4 * size), np.float32) for name, size in sizes.items()
        }

    def _read(self, size: int) -> bytearray:
        buffer = bytearray(size)
        self._move(memoryview(buffer), self._connection.recv_into)
        return buffer

    def _move(self, view: memoryview, transfer: Callable[[memoryview], int]) -> None:
        while len(view):
            try:
                moved = transfer(view)
            except TimeoutError:
                self._on_idle()
                continue
            except ConnectionError:
                raise EOFError from None
            if not moved:
                raise EOFError
            view = view[moved:]

    def close(self) -> None:
        self._connection.close()
