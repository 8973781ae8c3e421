"""Finds one clip's pauses with the VAD and scores each with the detector, as fast as both can go."""

import time
from dataclasses import replace

import numpy as np

from vbench.worker.calls import probability_of
from vbench.worker.channel import Arrays, Message
from vbench.worker.endpointer import Endpointer, frames_in
from vbench.worker.jobs.turn import NOTICE_S, PATIENCE_S
from vbench.worker.replay import clip_frames
from vbench.worker.rig import Model, Rig
from vbench.worker.settings import FRAME_S, RATE, Audio
from vbench.worker.turn_audio import TurnAudio


def _timed(model: Model, audio: Audio) -> tuple[float, float]:
    """The probability, and the seconds that it took."""

    def work() -> tuple[float, float]:
        started = time.perf_counter()
        return probability_of(model.component, audio), time.perf_counter() - started

    return model.run(work)


def _with_trailing_silence(detector: Model, audio: Audio, room: Audio, lengths_ms: list[int]) -> Message:
    return {
        str(ms): _timed(detector, np.concatenate([audio, room[: ms * RATE // 1000]]))[0] for ms in lengths_ms
    }


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    for model in rig.models.values():
        model.optional("reset")
    detector = rig.models.get("turn")
    # Every policy sees the same pauses until it commits, so one turn that is never committed serves them all.
    endpointer = Endpointer(replace(rig.settings, ends_by="push-to-talk"))
    audio = TurnAudio(endpointer)
    long_pause, horizon = frames_in(request["long_pause_ms"]), frames_in(request["horizon_ms"])
    pauses: list[Message] = []
    vad_s = 0.0
    for frame in clip_frames(arrays["clip"], arrays["tail"]):
        probability, seconds = _timed(rig.models["vad"], frame)
        vad_s += seconds
        endpointer.step(probability)
        audio.add(frame)
        audio.forget_between_turns()
        silence = endpointer.silence if endpointer.open else 0
        if silence == 1:
            pauses.append({"stop": endpointer.speech_stop})
            if detector:
                pauses[-1]["score"], pauses[-1]["detector_s"] = _timed(detector, audio.for_detector())
        if silence:
            pauses[-1]["frames"] = silence
        if detector and silence == long_pause:
            pauses[-1]["trailing"] = _with_trailing_silence(
                detector, audio.for_detector(), arrays["tail"], request["trailing_ms"]
            )
        waited = endpointer.position * FRAME_S - request["speech_end"]
        if waited >= 0 and silence >= horizon:
            pauses[-1]["frames"] = None
            break
        if waited > (PATIENCE_S + horizon * FRAME_S if endpointer.open else NOTICE_S):
            break
    return {"pauses": pauses, "vad_s": vad_s / endpointer.position}, {}
