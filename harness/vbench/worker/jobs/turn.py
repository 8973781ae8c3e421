"""Replays one person's turn, and notes what the agent does about it."""

import numpy as np

from vbench.worker.agent import Agent
from vbench.worker.audibility import LOOKAHEAD_S, onset
from vbench.worker.channel import Arrays, Message
from vbench.worker.replay import Replay, clip_frames
from vbench.worker.rig import Rig
from vbench.worker.settings import FRAME_S, Audio

# Accelerators slow down when idle, so the second before the reply is always played in real time.
LEAD_S = 1.0
# An agent that has shown no sign of hearing speech this long after its end never will.
NOTICE_S = 1.0
PATIENCE_S = 12.0
# A whole agent does not say when it has finished; this much quiet stands for it.
QUIET_S = 1.0
# After talking over the speaker, it has this long to deal with the rest of the turn.
SECOND_REPLY_S = 5.0
# One that paces its audio may never fall quiet, as with background music.
LONGEST_WAIT_S = 30.0
_BLOCK_S = 0.25


class TurnReplay(Replay):
    def play_turn(self, arrays: Arrays, speech_end: float, realtime: bool) -> None:
        if self.loop:
            self.loop.key.hold(0.0, speech_end)
        for frame in clip_frames(arrays["clip"], arrays["tail"]):
            # Once it has cut the speaker off, a turn has no latency left to protect.
            cut_off = any(event["at"] < speech_end for event in self.named("commit"))
            self.deliver(
                frame, may_skip=not realtime and (cut_off or self.heard + FRAME_S <= speech_end - LEAD_S)
            )
            if self.heard >= speech_end and self._over(speech_end):
                return

    def _over(self, speech_end: float) -> bool:
        waited = self.heard - speech_end
        if self.loop is None:
            return waited > LONGEST_WAIT_S
        with self.loop.lock:
            if self.loop.busy:
                return False
            settings = self.loop.settings
            if self.loop.turn_open:
                return waited > PATIENCE_S + max(settings.wait_ms, settings.max_wait_ms) / 1000
            return waited > NOTICE_S or any(event["heard"] >= speech_end for event in self.named("commit"))


class WholeAgentTurn(TurnReplay):
    """Tells from an agent's sound when it has finished. Silence, faint noise and clicks are no reply."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self._recent: Audio = np.zeros(0, np.float32)
        # When audible sound first and last arrived.
        self._sounded: tuple[float, float] | None = None

    def play(self, chunk: Audio, sample_rate: int) -> None:
        super().play(chunk, sample_rate)
        if not self._open:
            return
        now, overlap, block = self.now(), round(LOOKAHEAD_S * sample_rate), round(_BLOCK_S * sample_rate)
        sound = np.concatenate([self._recent, np.ravel(chunk)])
        self._recent = sound[-overlap:]
        blocks = (sound[first : first + block + overlap] for first in range(0, len(sound), block))
        if any(onset(samples, sample_rate) is not None for samples in blocks):
            self._sounded = (self._sounded[0] if self._sounded else now, now)

    def _over(self, speech_end: float) -> bool:
        waited = self.heard - speech_end
        if self._sounded is None:
            return waited > PATIENCE_S
        first, last = self._sounded
        if first < speech_end and waited <= SECOND_REPLY_S:
            return False
        quiet = self.now() - last > QUIET_S
        working = getattr(self.agent, "busy", False) and waited <= PATIENCE_S
        return (quiet and not working) or super()._over(speech_end)


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    kind = WholeAgentTurn if "agent" in rig.models else TurnReplay
    with kind(rig.agent()) as replay:
        replay.play_turn(arrays, request["speech_end"], request["realtime"])
    return replay.observed(), {"reply": replay.speaker.recording()}
