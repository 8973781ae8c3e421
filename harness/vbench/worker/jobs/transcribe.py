"""Recognises one whole clip."""

import time

from vbench.worker.calls import transcript_of
from vbench.worker.channel import Arrays, Message
from vbench.worker.rig import Rig


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    asr = rig.models["asr"]

    def timed() -> Message:
        started = time.perf_counter()
        text = transcript_of(asr.component, arrays["clip"])
        return {"text": text, "seconds": time.perf_counter() - started}

    return asr.run(timed), {}
