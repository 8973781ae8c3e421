"""One-off work, such as converting a model, in a process that nobody measures."""

from pathlib import Path

from vbench.worker.channel import Arrays, Message
from vbench.worker.rig import Rig, blame, import_class


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    prepared = {}
    for table, component in request["components"].items():
        with blame(table):
            prepare = getattr(import_class(component["target"]), "prepare", None)
            options = component["options"]
            prepared[table] = prepare(options, Path(request["cache"])) if prepare else options
    return prepared, {}
