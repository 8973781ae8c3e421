"""Closes the components, and tells which files they wrote on the way out."""

from vbench.worker.channel import Arrays, Message
from vbench.worker.planting import flush_open_files, take_written_files
from vbench.worker.rig import Rig


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    rig.close()
    flush_open_files()
    return {"written": take_written_files()}, {}
