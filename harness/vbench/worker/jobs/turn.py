"""Replays one person's turn, and notes what the agent does about it."""

from vbench.worker.channel import Arrays, Message
from vbench.worker.replay import Replay, clip_frames
from vbench.worker.rig import Rig
from vbench.worker.settings import FRAME_S

# Accelerators slow down when idle, so the second before the reply is always played in real time.
LEAD_S = 1.0
# An agent that has shown no sign of hearing speech this long after its end never will.
NOTICE_S = 1.0
PATIENCE_S = 12.0
# A whole agent does not say when it has finished; this much quiet stands for it.
QUIET_S = 1.0
SECOND_REPLY_S = 5.0


class TurnReplay(Replay):
    def play_turn(self, arrays: Arrays, speech_end: float, realtime: bool) -> None:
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
            loud_at = self.speaker.last_loud_arrival
            if loud_at is None:
                return waited > PATIENCE_S
            return self.now() - loud_at > QUIET_S and (loud_at > speech_end or waited > SECOND_REPLY_S)
        with self.loop.lock:
            if self.loop.busy:
                return False
            settings = self.loop.settings
            if self.loop.turn_open:
                return waited > PATIENCE_S + max(settings.wait_ms, settings.max_wait_ms) / 1000
            return waited > NOTICE_S or any(event["heard"] >= speech_end for event in self.named("commit"))


def run(rig: Rig, request: Message, arrays: Arrays) -> tuple[Message, Arrays]:
    with TurnReplay(rig.agent()) as replay:
        replay.play_turn(arrays, request["speech_end"], request["realtime"])
    return replay.observed(), {"reply": replay.speaker.recording()}
