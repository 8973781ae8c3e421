"""Threads, open files and network connections of a stack's processes."""

import ipaddress
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

_POLL_S = 0.2


def _each(pids: Iterable[int], read: Callable[[psutil.Process], Any]) -> Iterator[Any]:
    for pid in pids:
        with suppress(psutil.Error):
            yield read(psutil.Process(pid))


def threads_and_files(pids: set[int]) -> dict[str, int]:
    return {
        "threads": sum(_each(pids, psutil.Process.num_threads)),
        "open_files": sum(_each(pids, psutil.Process.num_fds)),
    }


def beyond_loopback(connections: Iterable[Any]) -> set[str]:
    """The far ends, in a table as psutil gives it, that are not this machine's loopback."""
    found = set()
    for connection in connections:
        if connection.raddr:
            host, port = connection.raddr
            address = ipaddress.ip_address(host)
            address = getattr(address, "ipv4_mapped", None) or address
            if not address.is_loopback:
                found.add(f"[{address}]:{port}" if address.version == 6 else f"{address}:{port}")
    return found


@contextmanager
def watching_connections(pids: Callable[[], set[int]]) -> Iterator[set[str]]:
    """Gathers connections beyond loopback until the block ends."""
    found: set[str] = set()
    done = threading.Event()

    def watch() -> None:
        while True:
            last = done.wait(_POLL_S)
            for table in _each(pids(), psutil.Process.net_connections):
                found.update(beyond_loopback(table))
            if last:
                return

    thread = threading.Thread(target=watch, name="connections", daemon=True)
    thread.start()
    try:
        yield found
    finally:
        done.set()
        thread.join()
