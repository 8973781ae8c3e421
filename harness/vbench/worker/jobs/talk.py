"""Holds a live conversation over a socket of its own, until the harness closes that."""

import socket

from vbench.worker.channel import Arrays, Channel, Message
from vbench.worker.conversation import Conversation
from vbench.worker.rig import Rig


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(request["socket"])
        with Conversation(rig, Channel(connection)) as conversation:
            conversation.converse()
    return {}, {}
