"""The harness's side of the worker jobs that several suites use."""

from typing import TYPE_CHECKING, Any

from vbench.suites.suite import Measured, Request, Trial
from vbench.worker.settings import RATE, Audio

if TYPE_CHECKING:
    from vbench.runner.worker import Reply, Worker

# The worker loops this much of what follows a clip.
TAIL_S = 4.0


def render_trial(trial: Trial, request: Request, tail_s: float = TAIL_S) -> tuple[Audio, Audio]:
    """The clip as every stack hears it, and the room tone that follows."""
    from vbench.clips.conditions import render

    if trial.clip is None or trial.condition is None:
        raise ValueError(f"trial {trial.id} has no clip to play")
    return render(trial.clip, trial.condition, request.settings.seed, tail_s)


def play_turn(worker: "Worker", trial: Trial, request: Request, job: str = "turn", **more: Any) -> Measured:
    """Replays one clip through the voice loop. What is seen has the shape of `Replayed`.

    Another `job` builds on the turn job, and is sent `more` as well.
    """
    clip, tail = render_trial(trial, request)
    message = {"speech_end": trial.given["speech_end"], "realtime": request.settings.realtime}
    reply = worker.call(job, message | more, {"clip": clip, "tail": tail}, extra_s=len(clip) / RATE)
    rate = reply.result.pop("reply_rate")
    audio = {"heard": (clip, RATE)} | ({"reply": (reply.arrays["reply"], rate)} if rate else {})
    return Measured(reply.result, reply.usage, audio)


def transcribe(worker: "Worker", audio: Audio) -> "Reply":
    """The result has `text`, and the `seconds` that the recogniser took."""
    return worker.call("transcribe", {}, {"clip": audio}, extra_s=len(audio) / RATE)
