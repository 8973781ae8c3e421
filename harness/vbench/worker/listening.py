"""Plays a clip to a stack's own loop as far as the transcript, waiting out no silence."""

from collections.abc import Iterator
from functools import cache

from vbench.worker.jobs.turn import TurnReplay
from vbench.worker.replay import clip_frames
from vbench.worker.rig import Model, Rig
from vbench.worker.settings import Audio
from vbench.worker.voice_loop import VoiceLoop


class Mute:
    def reply(self, text: str) -> Iterator[str]:
        yield from ()


@cache
def _mute_brain() -> Model:
    return Model("brain", f"{__name__}:Mute", {})


class _Listening(TurnReplay):
    def play_to(self, loop: VoiceLoop, clip: Audio, tail: Audio, speech_end: float) -> None:
        loop.key.hold(0.0, speech_end)
        for frame in clip_frames(clip, tail):
            self.deliver(frame, may_skip=True)
            with loop.lock:
                # The speaker waits for the models, so that what is heard does not depend on the machine.
                loop.lock.wait_for(lambda: not loop.busy)
            if self.heard >= speech_end and self._over(speech_end):
                return


def transcripts(rig: Rig, clip: Audio, tail: Audio, speech_end: float) -> list[str]:
    """One for each turn that the stack commits: none if it misses the clip, several if it cuts in."""
    loop = VoiceLoop(rig.models | {"brain": _mute_brain()}, rig.settings)
    with _Listening(loop) as replay:
        replay.play_to(loop, clip, tail, speech_end)
    return [text for event in replay.named("transcript") if (text := event["text"].strip())]
