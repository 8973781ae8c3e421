"""The harness's handle on one fresh worker process, and on the stack's server."""

import os
import signal
import socket
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from vbench.paths import PACKAGE, cache_dir
from vbench.results.records import Usage
from vbench.runner.child import Child
from vbench.runner.meter import Meter
from vbench.runner.server import ServerFailure, answers, free_port, wait_until_ready, with_port
from vbench.stacks.stack import ReadyStack
from vbench.worker.channel import PROTOCOL, Arrays, Channel, Message

# Loading or converting a large model on a small laptop takes far longer than a turn.
LOAD_TIMEOUT_FACTOR = 5
_CHECK_INTERVAL_S = 0.2
_EXIT_GRACE_S = 2.0
_HARNESS_ONLY = ("PYTHONPATH", "PYTHONHOME", "PYTHONSTARTUP", "VIRTUAL_ENV", "__PYVENV_LAUNCHER__")


class StackFailure(Exception):
    """The stack failed at something; the worker goes on unless `fatal`."""

    def __init__(self, message: str, *, fatal: bool = False) -> None:
        super().__init__(message)
        self.fatal = fatal
        self.log = ""


@dataclass(frozen=True)
class Reply:
    result: Message
    arrays: Arrays
    usage: Usage


def _environment(ready: ReadyStack) -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if name not in _HARNESS_ONLY}
    env |= {"PYTHONUNBUFFERED": "1", "PATH": os.pathsep.join([str(ready.python.parent), env.get("PATH", "")])}
    # Built-in components have had their models fetched; a user's own may fetch for themselves.
    if all(c.target.startswith("vbench.") and "file" not in c.options for c in ready.components.values()):
        env["HF_HUB_OFFLINE"] = "1"
    return env | dict(ready.stack.env)


def _described(ready: ReadyStack) -> dict[str, Any]:
    return {table: {"target": c.target, "options": dict(c.options)} for table, c in ready.components.items()}


class Worker:
    """Use it in a `with` block: `load`, then `call` for each job."""

    def __init__(self, ready: ReadyStack) -> None:
        self.ready = ready
        self.meter = Meter()
        # What "{port}" stands for in the stack.
        self.port = free_port()
        self.torch_imported = False
        self.timeout_s = ready.stack.timeout_s
        self.process: Child | None = None
        self.server: Child | None = None
        self._channel: Channel | None = None
        self._allowed_s = self._deadline = 0.0
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self.close(gently=error_type is None)

    def load(self) -> Reply:
        """The result has `load_s`, and each component's `facts`."""
        span = self.meter.open_span()
        self._start_server()
        self.start()
        components = with_port(_described(self.ready), self.port)
        # A brain may start its own server, which must be set apart before the other models' peaks come.
        brain = {table: components.pop(table) for table in ("brain",) if table in components}
        loaded: Message = {"load_s": 0.0, "facts": {}}
        for part in (brain, components):
            request = {"components": part, "settings": asdict(self.ready.stack.loop)}
            reply = self.call("load", request, extra_s=(LOAD_TIMEOUT_FACTOR - 1) * self.ready.stack.timeout_s)
            loaded["load_s"] += reply.result["load_s"]
            loaded["facts"] |= reply.result["facts"]
            for facts in reply.result["facts"].values():
                if pid := facts.pop("server_pid", None):
                    self.meter.watch_server(pid)
                    self.meter.close_span(span)
                    span = self.meter.open_span()
        usage = self.meter.close_span(span)
        return Reply(loaded, {}, usage.model_copy(update={"cuda_mib": reply.usage.cuda_mib}))

    def start(self) -> None:
        ours, theirs = socket.socketpair()
        ours.settimeout(_CHECK_INTERVAL_S)
        self._channel = Channel(ours, self._check)
        command = [str(self.ready.python), "-P", str(PACKAGE / "worker" / "boot.py"), str(theirs.fileno())]
        with theirs:
            self.process = self._spawn(command, [theirs.fileno()])
        self.meter.watch_worker(self.process.pid)
        with self._waiting(LOAD_TIMEOUT_FACTOR * self.ready.stack.timeout_s) as channel:
            if channel.receive()[0].get("protocol") != PROTOCOL:
                raise StackFailure("the worker belongs to another version of vbench", fatal=True)

    def _spawn(self, command: list[str], pass_fds: list[int]) -> Child:
        try:
            return Child(command, _environment(self.ready), pass_fds)
        except OSError as error:
            raise StackFailure(f"cannot start {command[0]}: {error.strerror}", fatal=True) from None

    def _start_server(self) -> None:
        server = self.ready.server
        if server and server.pid:
            self.meter.watch_server(server.pid, forget_history=True)
            if not self.meter.server_pids:
                raise StackFailure(f"server.pid: no process {server.pid} of this user is running", fatal=True)
        elif server:
            address = with_port(server.ready, self.port)
            if answers(address):
                # Its answers would be credited to our server, which would sit idle and look small.
                raise StackFailure(
                    f"another server answers at {address}: stop it, or set server.pid", fatal=True
                )
            self.server = self._spawn(with_port(server.command, self.port), [])
            self.meter.watch_server(self.server.pid)
            try:
                wait_until_ready(self.server, address, LOAD_TIMEOUT_FACTOR * self.ready.stack.timeout_s)
            except ServerFailure as failure:
                raise StackFailure(str(failure), fatal=True) from None

    def call(
        self, job: str, request: Mapping[str, Any], arrays: Arrays | None = None, extra_s: float = 0
    ) -> Reply:
        """Runs `vbench.worker.jobs.<job>`. `extra_s` is how long the job takes by its nature."""
        span = self.meter.open_span()
        try:
            with self._waiting(self.timeout_s + extra_s) as channel:
                channel.send({"job": job, "request": request}, arrays)
                answer, arrays = channel.receive()
                self._check_output()
        finally:
            usage = self.meter.close_span(span)
        if "error" in answer:
            ending = self.server and self.server.ending(_CHECK_INTERVAL_S)
            raise StackFailure(
                answer["error"] + (f"; the server {ending}" if ending else ""), fatal=bool(ending)
            )
        self.torch_imported |= answer["torch"]
        return Reply(answer["result"], arrays, usage.model_copy(update={"cuda_mib": answer["cuda_mib"]}))

    @contextmanager
    def _waiting(self, timeout_s: float) -> Iterator[Channel]:
        if self._channel is None or self.process is None:
            raise RuntimeError("the worker has not been started")
        self._allowed_s, self._deadline = timeout_s, time.monotonic() + timeout_s
        self.process.output_bytes = 0
        try:
            yield self._channel
        except EOFError:
            ending = self.process.ending(_EXIT_GRACE_S) or "closed its channel"
            raise StackFailure(f"the worker {ending}", fatal=True) from None

    def _check_output(self) -> None:
        if self.process and self.process.flooding:
            raise StackFailure("the worker flooded its output", fatal=True)

    def _check(self) -> None:
        self._check_output()
        if self.process and self.process.ending():
            raise EOFError  # A child of the worker holds the channel open.
        if self.process and time.monotonic() > self._deadline:
            self.process.signal(signal.SIGUSR1)
            time.sleep(_CHECK_INTERVAL_S)
            message = f"the worker hung for {self._allowed_s:.0f} s; if it is only slow, raise timeout_s"
            raise StackFailure(message, fatal=True)

    def log(self) -> str:
        """The end of the output. It is complete once the worker is closed."""
        parts = [self.process.log() if self.process else ""]
        if self.server:
            parts.append(f"--- server ---\n{self.server.log()}")
        return "\n".join(parts).strip()

    def close(self, *, gently: bool = True) -> None:
        if self._closed:
            return
        self._closed = True
        self.meter.stop()
        self.meter.sample()
        if self._channel:
            self._channel.close()
        if self.process:
            self.process.ending(_EXIT_GRACE_S if gently else 0)
            self.process.kill(list(self.meter.voice_pids - {self.process.pid}))
        if self.server:
            self.server.signal(signal.SIGTERM)
            self.server.ending(_EXIT_GRACE_S if gently else 0)
            self.server.kill(list(self.meter.server_pids - {self.server.pid}))


def for_tables(ready: ReadyStack, tables: Iterable[str]) -> ReadyStack:
    """The stack with these components alone, in this order, and its server only if they use it."""
    components = {table: ready.components[table] for table in tables if table in ready.components}
    return replace(
        ready, components=components, server=ready.server if {"brain", "agent"} & components.keys() else None
    )


def run_one_off_work(ready: ReadyStack) -> ReadyStack:
    """Lets components convert their models, and fills the disk cache, in a process that is thrown away."""
    with Worker(ready) as worker:
        try:
            worker.start()
            request = {"components": _described(ready), "cache": str(cache_dir())}
            options = worker.call(
                "prepare", request, extra_s=LOAD_TIMEOUT_FACTOR * ready.stack.timeout_s
            ).result
        except StackFailure as failure:
            worker.close(gently=False)
            failure.log = worker.log()
            raise
    return replace(
        ready, components={table: replace(c, options=options[table]) for table, c in ready.components.items()}
    )
