"""One-off work, such as converting a model, in a process that nobody measures."""

from pathlib import Path

from vbench.worker.channel import Arrays, Message
from vbench.worker.rig import Model, Rig, blame, import_class


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    prepared = {}
    for table, component in request["components"].items():
        with blame(table):
            prepare = getattr(import_class(component["target"]), "prepare", None)
            options = component["options"]
            prepared[table] = prepare(options, Path(request["cache"])) if prepare else options
        # A user's class may download its weights when first built. A brain or agent may need its server.
        if not component["target"].startswith("vbench.") and table not in ("brain", "agent"):
            Model(table, component["target"], prepared[table]).optional("close")
    return prepared, {}
