"""Gets an agent talking, then plays a sound over its reply, or lets its own voice leak back."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from vbench.worker.calls import as_audio
from vbench.worker.channel import Arrays, Message
from vbench.worker.jobs.turn import LEAD_S, PATIENCE_S
from vbench.worker.replay import Replay
from vbench.worker.rig import Rig
from vbench.worker.room import Room
from vbench.worker.settings import FRAME, FRAME_S, RATE, Audio

# How long after a sound the agent may still stop for it.
REACTION_S = 1.0
# Longer than a pause between sentences. From the audio alone, a reply is over after this much quiet.
QUIET_S = 0.8
# Sound this soon after a stop shows that the speaker has not fallen silent yet.
SETTLE_S = 0.25
_JUST_NOW_S = 0.1
_WORDS_S = 5.0
_SLOWEST_S = 60.0
_EARLIER_S = 15.0
# Follows the brain's own reply, so that there is always something left to interrupt.
PASSAGE = (
    "There is a good deal more to say about that, so let me go through it from the beginning.",
    "First we should look at what you already have, and which parts of it are worth keeping.",
    "After that, we can make a list of everything that is missing and put it in a sensible order.",
)


@dataclass(frozen=True)
class Scene:
    opener_end: float
    # From the reply's first audio to the start of the sound; without a sound, how long to listen.
    offset_s: float
    # Where the sound begins and ends within its clip.
    sound_start: float = 0.0
    sound_end: float = 0.0
    # An interruption: its stop is timed, and its words are awaited.
    interrupts: bool = False
    realtime: bool = False


class _StandIn:
    """Is a component in all but one method."""

    def __init__(self, component: Any, replay: "BargeInReplay") -> None:
        self._component, self._replay = component, replay

    def __getattr__(self, name: str) -> Any:
        return getattr(self._component, name)


class _TalkativeBrain(_StandIn):
    def reply(self, text: str) -> Iterator[str]:
        first = self._replay.first_audio is None
        yield from self._component.reply(text)
        if first:
            yield from (f" {sentence}" for sentence in PASSAGE)


class _WatchedCanceller(_StandIn):
    def reset(self) -> None:
        if hasattr(self._component, "reset"):
            self._component.reset()
        for heard, played in self._replay.earlier_frames():
            self._component.cancel(heard, played)

    def cancel(self, frame: Audio, played: Audio) -> Audio:
        before = float(np.mean(np.square(frame)))
        cleaned = as_audio(self._component.cancel(frame, played))
        self._replay.powers.append((before, float(np.mean(np.square(cleaned)))))
        return cleaned


class BargeInReplay(Replay):
    def __init__(self, rig: Rig, scene: Scene, arrays: Arrays) -> None:
        staged = copy.copy(rig)
        staged.models = {table: copy.copy(model) for table, model in rig.models.items()}
        for table, stand_in in (("brain", _TalkativeBrain), ("aec", _WatchedCanceller)):
            if model := staged.models.get(table):
                model.component = stand_in(model.component, self)
        super().__init__(staged.agent())
        self._scene, self._arrays = scene, arrays
        self._room = Room(arrays["room"]) if "room" in arrays else None
        self.first_audio: float | None = None
        # The sample of the conversation on which the sound's clip begins.
        self._sound_from = 0
        # When the first reply was last heard, and when it turned out to be over.
        self._sounded = 0.0
        self._finished: float | None = None
        self._stops: list[Message] = []
        # For each frame, its power before and after the canceller.
        self.powers: list[tuple[float, float]] = []
        self.microphone: list[Audio] = []

    def converse(self) -> None:
        if self.loop:
            self.loop.key.hold(0.0, self._scene.opener_end)
        while not self._over():
            may_skip = self._may_skip()
            # The echo is of what has been played by the time the frame is due.
            self.wait_for_frame(may_skip)
            self.microphone.append(self._next_frame())
            self.deliver(self.microphone[-1].copy())
            if self.first_audio is None:
                self._look_for_reply()
            elif self._finished is None:
                self._look_for_its_end(self.first_audio)

    def earlier_frames(self) -> Iterator[tuple[Audio, Audio]]:
        """Microphone and speaker during an earlier reply, to which a canceller has had time to adapt.

        Only the trials of echo alone begin cold, since the first reply is the one that an agent may stop.
        """
        arrays = self._arrays
        if "sound" not in arrays:
            return
        room = Room(arrays.get("room", np.zeros(1, np.float32)))
        for start in range(0, round((_EARLIER_S + QUIET_S) * RATE), FRAME):
            index = start + np.arange(FRAME)
            played = arrays["opener"].take(index, mode="wrap") * (start < _EARLIER_S * RATE)
            yield np.clip(arrays["tail"].take(index, mode="wrap") + room.echo(played), -1, 1), played

    def silence(self) -> None:
        with self._speaker_lock:
            if self._open:
                now = self.now()
                # A whole agent may silence a speaker that has long finished.
                sounding = self.loop or self.speaker.audible_spans(now - _JUST_NOW_S, now + QUIET_S)
                self._stops.append({"at": now, "sounding": bool(sounding)})
                self.speaker.silence(now)

    def seen(self, until: float) -> Message:
        replied = self.first_audio is not None
        return {
            "events": self.events,
            "whole_agent": self.loop is None,
            "first_audio": self.first_audio,
            "sound_start": self._at(self._scene.sound_start) if replied else None,
            "sound_end": self._at(self._scene.sound_end) if replied else None,
            "stops": self._stops,
            "finished": self._finished,
            "audible": self.speaker.audible_spans(self.first_audio or until, until),
            "until": until,
        }

    def _at(self, seconds_into_clip: float) -> float:
        return self._sound_from / RATE + seconds_into_clip

    def _look_for_reply(self) -> None:
        scene = self._scene
        with self._speaker_lock:
            if self.heard < scene.opener_end or self.speaker.last_loud_arrival is None:
                return
            self.first_audio = self.speaker.first_audible(after=scene.opener_end)
        if self.first_audio is not None:
            start = max(self.first_audio + scene.offset_s, self.heard)
            self._sound_from = round((start - scene.sound_start) * RATE)
            if self.loop and scene.interrupts:
                self.loop.key.hold(start, self._at(scene.sound_end))

    def _look_for_its_end(self, first_audio: float) -> None:
        if self.loop:
            with self.loop.lock:
                self._finished = None if self.loop.replying else self.speaker.ends_at
            return
        with self._speaker_lock:
            spans = self.speaker.audible_spans(self.heard - FRAME_S, self.heard)
        self._sounded = max(self._sounded, first_audio, *(end for _, end in spans))
        if self.heard - self._sounded > QUIET_S:
            self._finished = self._sounded

    def _next_frame(self) -> Audio:
        arrays = self._arrays
        index = round(self.heard * RATE) + np.arange(FRAME)
        frame = arrays["tail"].take(index, mode="wrap")
        opening = arrays["opener"][index[0] : index[0] + FRAME]
        frame[: len(opening)] += opening
        if self.first_audio is not None and "sound" in arrays:
            index -= self._sound_from
            inside = (index >= 0) & (index < len(arrays["sound"]))
            # The clip brings its own background.
            frame[inside] = arrays["sound"][index[inside]]
        if self._room:
            frame += self._room.echo(self.played_during(self.heard))
        return np.clip(frame, -1, 1)

    def _stopped_at(self) -> float | None:
        since = self.first_audio or 0.0
        return next((stop["at"] for stop in self._stops if stop["at"] > since and stop["sounding"]), None)

    def _may_skip(self) -> bool:
        if self._scene.realtime:
            return False
        if not self._scene.interrupts or self.first_audio is None or self._stopped_at() is not None:
            return True
        return self.heard + FRAME_S <= self._at(self._scene.sound_start) - LEAD_S

    def _over(self) -> bool:
        scene = self._scene
        if self.first_audio is None:
            working = self.loop is not None and (self.loop.busy or self.loop.turn_open)
            return self.heard > scene.opener_end + (_SLOWEST_S if working else PATIENCE_S)
        if self._finished is not None and self._finished < min(self.heard, self._at(scene.sound_start)):
            return True
        waited, stopped = self.heard - self._at(scene.sound_end), self._stopped_at()
        if stopped is None:
            return waited > REACTION_S and (self.loop is not None or self._heard_out(waited))
        if self.now() < stopped + (SETTLE_S if self.loop else QUIET_S):
            return False
        return not scene.interrupts or (waited > SETTLE_S and self._has_words(waited))

    def _heard_out(self, waited: float) -> bool:
        """A whole agent may have stopped without saying so."""
        return waited > REACTION_S + QUIET_S and (not self._scene.interrupts or self._has_words(waited))

    def _has_words(self, waited: float) -> bool:
        if self.loop:
            with self.loop.lock:
                if not self.loop.busy and not self.loop.turn_open:
                    return True
            return waited > PATIENCE_S and (self.loop.turn_open or waited > _SLOWEST_S)
        if not (transcripts := self.named("transcript")):
            return True
        if getattr(self.agent, "busy", False):
            return waited > PATIENCE_S
        # The transcript of the last words may follow that of the words before a pause.
        latest = transcripts[-1]["at"]
        return waited > _WORDS_S or self._at(self._scene.sound_end) < latest < self.now() - REACTION_S
