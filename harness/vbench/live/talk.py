"""Runs a stack in its worker, between the microphone and the speaker."""

import math
import queue
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from vbench.errors import UserError
from vbench.live.devices import SILENT_MICROPHONE
from vbench.live.duplex import LONGEST_BACKLOG_S, Duplex
from vbench.live.turn_log import TurnLog
from vbench.runner.worker import StackFailure, Worker, run_one_off_work
from vbench.stacks.component_tables import resolve_component
from vbench.stacks.draft import Entry
from vbench.stacks.prepare import prepare_stack
from vbench.stacks.stack import ReadyStack, Stack
from vbench.suites.common.turn_timing import Event
from vbench.suites.suite import PIPELINE
from vbench.worker.audibility import AUDIBLE
from vbench.worker.channel import Channel
from vbench.worker.settings import FRAME_S

Say = Callable[[str], None]

# How long a room goes on ringing after the speaker.
_RINGING_S = 0.4
_SILENT_S = 3.0
_POLL_S = 0.2
_GOODBYE_S = 2.0


def ready_to_talk(stack: Stack, aec: bool, say: Say) -> ReadyStack:
    """With the stack's own canceller, with WebRTC's if it has none, or without any."""
    if "agent" not in stack.components and stack.loop.ends_by == "push-to-talk":
        raise UserError(f"{stack.name} needs a button, and talk has none. Add --set turn.use=timer.")
    components = dict(stack.components)
    canceller = components.pop("aec", None)
    if aec and not canceller:
        canceller = resolve_component("aec", {"use": Entry("webrtc", "talk", Path())}, "talk", "").component
    if aec and canceller and (agent := components.get("agent")):
        # A whole agent is prepared alone, so its environment must bring the canceller's packages.
        components["agent"] = replace(agent, requires=(*agent.requires, *canceller.requires))
    added = {"aec": canceller} if aec and canceller else {}
    ready = prepare_stack(replace(stack, components=components | added), PIPELINE, say)
    return run_one_off_work(replace(ready, components={**added, **ready.components}))


@contextmanager
def _conversation(worker: Worker, on_idle: Callable[[], None]) -> Iterator[Channel]:
    """Starts the worker's talk job. If that fails, its failure is raised here."""
    job: Future[object] = Future()

    def run(address: str) -> None:
        try:
            job.set_result(worker.call("talk", {"socket": address}, extra_s=math.inf))
        except Exception as error:
            job.set_exception(error)

    def check() -> None:
        if job.done():
            raise EOFError
        on_idle()

    try:
        with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
            listener.bind(f"{folder}/talk")
            listener.listen()
            listener.settimeout(_POLL_S)
            threading.Thread(target=run, args=[f"{folder}/talk"], daemon=True).start()
            connection = None
            while connection is None:
                check()
                with suppress(TimeoutError):
                    connection, _ = listener.accept()
        with connection:
            connection.settimeout(_POLL_S)
            yield Channel(connection, check)
    except EOFError:
        job.result()
    finally:
        with suppress(TimeoutError):
            job.exception(_GOODBYE_S)


def _obey(channel: Channel, duplex: Duplex, events: queue.SimpleQueue[Event]) -> None:
    with suppress(EOFError, OSError, StackFailure):
        while True:
            message, arrays = channel.receive()
            try:
                if message["kind"] == "play":
                    duplex.play(arrays["samples"], message["rate"])
                elif message["kind"] == "silence":
                    duplex.silence()
                else:
                    events.put(Event.model_validate(message["event"]))
            except ValueError as error:
                events.put(Event(name="failure", at=0, text=str(error)))


def talk(worker: Worker, duplex: Duplex, log: TurnLog, mute: bool, say: Say) -> None:
    """Until Ctrl-C, or until the stack fails. `mute` shuts the microphone while the agent speaks."""
    events: queue.SimpleQueue[Event] = queue.SimpleQueue()

    def check_pace() -> None:
        if duplex.overrun:
            raise StackFailure(f"it has fallen {LONGEST_BACKLOG_S} s behind the microphone", fatal=True)

    with _conversation(worker, check_pace) as channel:
        channel.receive()
        threading.Thread(target=_obey, args=[channel, duplex, events], daemon=True).start()
        with duplex.running():
            how = "The microphone is muted while the agent speaks" if mute else "Speak to interrupt"
            say(f"Listening. {how}; Ctrl-C ends.")
            say(f"The audio devices add about {1000 * duplex.latency_s:.0f} ms, which the times leave out.")
            quiet_s, silent_s = math.inf, 0.0
            while True:
                check_pace()
                frame = duplex.next_frame()
                quiet_s = 0.0 if np.abs(frame.played).max() > AUDIBLE else quiet_s + FRAME_S
                echoing = quiet_s < duplex.latency_s + _RINGING_S
                heard = np.zeros_like(frame.heard) if echoing and mute else frame.heard
                channel.send({"captured": frame.captured}, {"heard": heard, "played": frame.played})
                log.hear(heard, echoing)
                while not events.empty():
                    log.note(events.get())
                # Only a warning, and only at the start: a noise gate gives zeros too, until somebody speaks.
                silent_s = -math.inf if frame.heard.any() else silent_s + FRAME_S
                if silent_s > _SILENT_S:
                    say(SILENT_MICROPHONE)
                    silent_s = -math.inf
