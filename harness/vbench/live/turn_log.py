"""Prints each live turn's words and stage times."""

from collections import deque
from collections.abc import Callable
from itertools import islice

import numpy as np

from vbench.clips.labels import Labels, label_speech
from vbench.live.clip_folder import ClipFolder
from vbench.redaction import Redactor
from vbench.suites.common.turn_timing import STAGES, Event, Replayed, latency_columns
from vbench.tables import printable
from vbench.worker.endpointer import frames_in
from vbench.worker.settings import FRAME_S, RATE, Audio

LONGEST_TURN_S = 120
_MOST_EVENTS = 1000
# A VAD fires late, and the labeller needs some of the room's own sound.
_LEAD_S = 0.7
_LINES = {"transcript": "You:   ", "sentence": "Agent: ", "failure": "This turn failed: "}


class TurnLog:
    def __init__(self, show: Callable[[str], None], redactor: Redactor, saved: ClipFolder | None) -> None:
        self._show, self._redactor, self._saved = show, redactor, saved
        self._frames: deque[Audio] = deque(maxlen=frames_in(1000 * LONGEST_TURN_S))
        self._count = 0
        # The frames, by number, in which the microphone may hold the agent's voice.
        self._echoing: deque[int] = deque(maxlen=self._frames.maxlen)
        # The latest turn's, from its commit.
        self._events: deque[Event] = deque(maxlen=_MOST_EVENTS)
        self._opened: float | None = None
        self._speech: tuple[float, Audio, Labels] | None = None
        self._times: dict[str, float | None] = {}
        self.answered = 0

    def hear(self, frame: Audio, echoing: bool) -> None:
        self._frames.append(frame)
        self._count += 1
        if echoing:
            self._echoing.append(self._count)

    def note(self, event: Event) -> None:
        if event.name == "open":
            self._opened = (event.heard or event.at) - _LEAD_S
        elif event.name == "interrupt":
            self._show("       (interrupted)")
        elif event.name == "commit" or (event.name == "first_audio" and not self._awaits_reply()):
            # Some agents transcribe a turn before they commit it.
            early = [each for each in self._events if each.reply == event.reply and each.reply is not None]
            for each in early:
                self._events.remove(each)
            self.finish_turn()
            self._events.extend(early)
            self._speech = self._speech_before(event.heard or event.at)
        self._events.append(event)
        if event.name in _LINES and event.text is not None:
            text = self._redactor.text(" ".join(event.text.split()))
            self._show(_LINES[event.name] + (printable(text) or "(no words)"))
        elif event.name == "first_audio":
            self._show_times(event.at)

    def _awaits_reply(self) -> bool:
        names = {event.name for event in self._events}
        return "commit" in names and "first_audio" not in names

    def _speech_before(self, moment: float) -> tuple[float, Audio, Labels] | None:
        """The turn's audio, when that begins, and where its speech lies. No stack's VAD starts the clock."""
        oldest, stop = self._count - len(self._frames), round(moment / FRAME_S)
        if self._opened is None:
            # An agent that does not say when a turn opens is taken to be spoken to once it has finished.
            first = max((number for number in self._echoing if number < stop - 1), default=0)
        else:
            first = round(self._opened / FRAME_S)
        first, self._opened = max(first, oldest), None
        frames = list(islice(self._frames, first - oldest, max(0, stop - oldest)))
        if frames and (labels := label_speech(audio := np.concatenate(frames))):
            return first * FRAME_S, audio, labels
        return None

    def _show_times(self, first_audio: float) -> None:
        self.answered += 1
        if self._speech is None:
            self._show("       no times: your speech did not stand out from the background")
            return
        start, _, labels = self._speech
        events = list(self._events)
        chunk = next((event.at for event in events if event.name == "first_chunk"), first_audio)
        turn = Replayed(events=events, first_chunk=chunk, first_audio=first_audio)
        if labels.speech_end > len(self._speech[1]) / RATE - FRAME_S:
            self._show("       no times: the turn was ended while there was still sound")
            return
        columns = latency_columns(turn, start + labels.speech_end)
        self._times = {key: round(columns[key], 1) for key in ("first_audio_ms", *STAGES) if key in columns}
        stages = [f"{label.lower()} {round(columns[key])}" for key, label in STAGES.items() if key in columns]
        self._show(
            f"       first audio {columns['first_audio_ms']:.0f} ms"
            + (" (cold)" if self.answered == 1 else "")
            + (f": {', '.join(stages)}" if stages else "")
        )

    def finish_turn(self) -> None:
        if self._saved and self._speech:
            turn = Replayed(events=list(self._events))
            # Not under `text`: what a recogniser heard is no reference to score it against.
            said = {"heard_as": turn.joined_text("transcript"), "reply": turn.joined_text("sentence")}
            _, audio, labels = self._speech
            self._saved.add(audio, RATE, labels, **self._redactor.data(said), **self._times)
        self._events.clear()
        self._speech, self._times = None, {}
