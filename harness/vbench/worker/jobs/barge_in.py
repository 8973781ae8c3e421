"""Disturbs one reply, and notes what the agent does about it."""

import numpy as np

from vbench.worker.barge_in import BargeInReplay, Scene
from vbench.worker.channel import Arrays, Message
from vbench.worker.rig import Rig


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    with BargeInReplay(rig, Scene(**request), arrays) as replay:
        replay.converse()
        ended = replay.now()
    return replay.seen(ended) | {"reply_rate": replay.speaker.rate}, {
        "heard": np.concatenate(replay.microphone),
        "reply": replay.speaker.render(0, ended),
        "powers": np.array(replay.powers, np.float32).reshape(-1),
    }
