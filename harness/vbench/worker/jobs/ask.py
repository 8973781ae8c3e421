"""Puts a line of text to the brain."""

from vbench.worker.channel import Arrays, Message
from vbench.worker.rig import Rig


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    brain = rig.models["brain"]
    if request["new_conversation"]:
        brain.optional("reset")
    return {"reply": brain.run(lambda: "".join(brain.component.reply(request["text"])))}, {}
