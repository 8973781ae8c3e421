"""Runs the canceller alone over a sound and its echo, so that its footprint can be read."""

from vbench.worker.channel import Arrays, Message
from vbench.worker.rig import Rig, blame
from vbench.worker.settings import FRAME


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    played = arrays["played"]
    if "aec" in rig.models:
        with blame("aec"):
            for start in range(0, len(played) - FRAME + 1, FRAME):
                frame = played[start : start + FRAME]
                rig.models["aec"].component.cancel(frame / 2, frame)
    return {}, {}
