"""A turn that may carry a planted secret, and tells which files the stack wrote."""

from vbench.worker.channel import Arrays, Message
from vbench.worker.jobs import turn
from vbench.worker.planting import planted, take_written_files
from vbench.worker.rig import Rig


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    with planted(rig, request["plant"]):
        result, arrays = turn.run(rig, request, arrays)
    return result | {"written": take_written_files()}, arrays
