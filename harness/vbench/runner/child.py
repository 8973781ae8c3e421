"""A subprocess whose output is bounded, and which cannot outlive the harness."""

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import psutil

LOG_TAIL_BYTES = 8000
# Within one trial. Progress bars and warnings stay far below it.
FLOOD_BYTES = 32 * 2**20
# `read` returns when the harness's end of the pipe closes, which even SIGKILL brings about.
_GUARD = 'read line; kill -s KILL -- "-$1"'


class Child:
    def __init__(self, command: Sequence[str], env: Mapping[str, str], pass_fds: Sequence[int] = ()) -> None:
        self._process = subprocess.Popen(
            command,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=pass_fds,
            start_new_session=True,
        )
        self.pid = self._process.pid
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, "guard", str(self.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._tail = b""
        self.output_bytes = 0
        # Given each block of output as it comes.
        self.on_output: Callable[[bytes], object] = len
        self._drain = threading.Thread(target=self._keep_tail, name="log", daemon=True)
        self._drain.start()

    def _keep_tail(self) -> None:
        if output := self._process.stdout:
            with output:
                while block := os.read(output.fileno(), 65536):
                    self.output_bytes += len(block)
                    self.on_output(block)
                    self._tail = (self._tail + block)[-LOG_TAIL_BYTES:]

    @property
    def flooding(self) -> bool:
        return self.output_bytes > FLOOD_BYTES

    def log(self) -> str:
        tail = self._tail.decode(errors="replace")
        # The cut may fall inside a secret, which then could not be recognised and hidden.
        return tail if len(self._tail) < LOG_TAIL_BYTES else tail.partition("\n")[2] or tail[-1000:]

    def ending(self, wait_s: float = 0) -> str | None:
        """How it ended, or None while it runs."""
        try:
            code = self._process.wait(wait_s)
        except subprocess.TimeoutExpired:
            return None
        return f"exited with code {code}" if code >= 0 else f"was killed by {signal.Signals(-code).name}"

    def signal(self, number: int) -> None:
        self._process.send_signal(number)

    def kill(self, strays: Sequence[int] = ()) -> None:
        """`strays` are descendants that may have left the process group."""
        for pid in strays:
            with suppress(psutil.Error):
                psutil.Process(pid).kill()
        self._guard.communicate()
        self._process.wait()
        self._drain.join(1)
