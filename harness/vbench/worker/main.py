"""A worker's life: load the stack, then do one job after another until the harness hangs up."""

import faulthandler
import importlib
import os
import signal
import socket
import sys
import traceback
from contextlib import suppress

from vbench.worker.channel import PROTOCOL, Channel
from vbench.worker.rig import Rig, describe_error

# Python's default of 5 ms would let one busy thread delay a frame or a chunk by that much.
_SWITCH_INTERVAL_S = 0.0005


def _cuda_peak_mib() -> float | None:
    torch = sys.modules.get("torch")
    if torch is None or not torch.cuda.is_initialized():
        return None
    devices = range(torch.cuda.device_count())
    peak = sum(torch.cuda.max_memory_reserved(device) for device in devices)
    for device in devices:
        torch.cuda.reset_peak_memory_stats(device)
    return float(peak / 2**20)


def serve(descriptor: int) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("A stack's Python must be 3.11 or newer.")
    faulthandler.enable()
    # Before it kills a hung worker, the harness asks where each thread is stuck.
    faulthandler.register(signal.SIGUSR1)
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    os.set_inheritable(descriptor, False)
    channel = Channel(socket.socket(fileno=descriptor))
    rig = Rig()
    with suppress(EOFError):
        channel.send({"protocol": PROTOCOL})
        while True:
            message, arrays = channel.receive()
            try:
                job = importlib.import_module(f"vbench.worker.jobs.{message['job']}")
                result, arrays = job.run(rig, message["request"], arrays)
                answer = {"result": result, "cuda_mib": _cuda_peak_mib(), "torch": "torch" in sys.modules}
            except Exception as error:
                traceback.print_exc()
                answer, arrays = {"error": describe_error(error)}, {}
            channel.send(answer, arrays)
    try:
        rig.close()
    finally:
        # A library's own threads must not keep the process alive.
        os._exit(0)
