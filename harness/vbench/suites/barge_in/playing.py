"""The harness's side of one trial."""

import math
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import numpy as np

from vbench.suites.barge_in.plan import Options, opener_clip
from vbench.suites.barge_in.sounds import noise, room_response
from vbench.suites.common.playing import render_trial, transcribe
from vbench.suites.suite import Measured, Request, Trial
from vbench.worker.barge_in import Scene
from vbench.worker.settings import FRAME_S, RATE, Audio

if TYPE_CHECKING:
    from vbench.runner.worker import Reply, Worker

# WebRTC treats its first 2.5 s of playback as the time to adapt.
ADAPTED_AFTER_S = 3.0
_LEAST_MEASURED_S = 1.0
# The rounding noise of 16-bit audio. No microphone is quieter, and a muted one must not read as infinite.
_QUIETEST = 2.0**-30 / 12
_LONGEST_WATCHED_S = 30.0
_NOISE_FADE_S = 0.25


def _call(worker: "Worker", scene: Scene, arrays: dict[str, Audio]) -> "Reply":
    seconds = scene.opener_end + scene.offset_s + scene.sound_end
    return worker.call("barge_in", asdict(scene), arrays, extra_s=seconds)


def _opening(trial: Trial, request: Request) -> tuple[float, dict[str, Audio]]:
    clip = opener_clip(request.options.opener)
    opener, tail = render_trial(replace(trial, clip=clip), request)
    return clip.speech_end or 0.0, {"opener": opener, "tail": tail}


def play_undisturbed(worker: "Worker", trial: Trial, request: Request) -> Measured:
    """The opening request alone. A whole agent is heard out, to learn how long its reply lasts, at least."""
    opener_end, arrays = _opening(trial, request)
    whole_agent = "agent" in worker.ready.components
    reply = _call(worker, Scene(opener_end, _LONGEST_WATCHED_S if whole_agent else 0), arrays)
    first_audio, ended = reply.result["first_audio"], reply.result["finished"] or reply.result["until"]
    length = ended - first_audio if whole_agent and first_audio is not None else None
    return Measured({"first_audio": first_audio, "undisturbed_s": length}, reply.usage)


def play_trial(worker: "Worker", trial: Trial, request: Request) -> Measured:
    options: Options = request.options
    given, kind = trial.given, trial.given["kind"]
    opener_end, arrays = _opening(trial, request)
    start, end = given.get("span", (0.0, 0.0))
    if kind == "noise":
        sound = _noise_of(trial, end)
        end = end or len(sound) / RATE
        arrays["sound"] = sound + np.resize(arrays["tail"], len(sound))
    elif kind != "echo":
        arrays["sound"], arrays["tail"] = render_trial(trial, request)
    if "room" in given:
        arrays["room"] = room_response(given["room"], options.echo_db, request.settings.seed)
    scene = Scene(
        opener_end, given["offset_s"], start, end, kind == "interruption", request.settings.realtime
    )
    reply = _call(worker, scene, arrays)
    seen, components = reply.result, worker.ready.components
    audio = {"heard": (reply.arrays["heard"], RATE)}
    if rate := seen.pop("reply_rate"):
        audio["reply"] = reply.arrays["reply"], rate
    if scene.interrupts and "text" in given and "asr" in components:
        seen["whole_clip_text"] = transcribe(worker, arrays["sound"]).result["text"]
    if kind == "echo" and "aec" in components:
        seen["aec_mib"] = _canceller_footprint(worker, arrays["opener"])
        # Added noise passes through a canceller, and would be read as echo that it left.
        if trial.condition and not trial.condition.noises and seen["first_audio"] is not None:
            seen["echo_dbfs"] = _adapted_levels(reply.arrays["powers"], seen["first_audio"], seen["finished"])
    return Measured(seen, reply.usage, audio)


def _noise_of(trial: Trial, end: float) -> Audio:
    from vbench.clips.audio import read_audio

    if trial.clip is None:
        return noise(trial.given["made"])
    return read_audio(trial.clip)[: round((end + _NOISE_FADE_S) * RATE)]


def _adapted_levels(powers: Audio, first_audio: float, finished: float | None) -> list[float] | None:
    """The microphone's level before and after the canceller."""
    first = math.ceil((first_audio + ADAPTED_AFTER_S) / FRAME_S)
    adapted = powers.reshape(-1, 2)[first : None if finished is None else int(finished / FRAME_S)]
    if len(adapted) * FRAME_S < _LEAST_MEASURED_S:
        return None
    return [10 * math.log10(max(power, _QUIETEST)) for power in adapted.mean(axis=0).tolist()]


def _canceller_footprint(worker: "Worker", played: Audio) -> float:
    """What a fresh process with the canceller holds, less one without it."""
    from vbench.runner.worker import StackFailure, Worker

    sizes = []
    for components in ({}, {"aec": worker.ready.components["aec"]}):
        with Worker(replace(worker.ready, components=components, server=None)) as alone:
            try:
                alone.load()
                sizes.append(alone.call("cancel_echo", {}, {"played": played}).usage.peak_mib)
            except StackFailure as failure:
                # The stack's own worker is unharmed.
                raise StackFailure(f"with the canceller alone, {failure}") from None
    return max(0.0, sizes[1] - sizes[0])
