"""Builds the stack's components."""

import time

from vbench.worker.channel import Arrays, Message
from vbench.worker.rig import Model, Rig
from vbench.worker.settings import LoopSettings


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    rig.settings = LoopSettings(**request["settings"])
    started = time.perf_counter()
    for table, component in request["components"].items():
        rig.models[table] = Model(table, component["target"], component["options"])
    load_s = time.perf_counter() - started
    facts = {table: rig.models[table].optional("facts") or {} for table in request["components"]}
    return {"load_s": load_s, "facts": facts}, {}
