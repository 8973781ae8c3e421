"""Both ends of a live conversation, joined directly and run faster than a sound card would."""

import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from vbench.live.turn_log import TurnLog
from vbench.redaction import Redactor
from vbench.suites.common.turn_timing import Event
from vbench.worker.conversation import Conversation
from vbench.worker.rig import Model, Rig
from vbench.worker.settings import LoopSettings

SCRIPTED = "vbench.components.scripted"
TONE = (0.3 * np.sin(2 * np.pi * 250 * np.arange(512) / 16000)).astype(np.float32)
TURN_FRAMES = 100


class Harness:
    """Speaks for 320 ms in every 3.2 s."""

    def __init__(self, turns):
        self.frames, self.turns, self.sizes, self.lines = 0, turns, [], []
        self.log = TurnLog(self.lines.append, Redactor(), None)

    def send(self, message, arrays=None):
        if message["kind"] == "event":
            self.log.note(Event.model_validate(message["event"]))

    def receive(self):
        if loop := self.conversation.loop:
            with loop.lock:
                loop.lock.wait_for(lambda: not loop.busy)
        turn, place = divmod(self.frames, TURN_FRAMES)
        if place == 0:
            self.sizes.append(tracemalloc.get_traced_memory()[0])
        if turn == self.turns:
            raise EOFError
        self.frames += 1
        frame = TONE * (20 <= place < 30)
        self.log.hear(frame, echoing=False)
        return {"captured": time.perf_counter()}, {"heard": frame, "played": 0 * frame}


def converse(components, turns):
    rig, harness = Rig(), Harness(turns)
    rig.settings = LoopSettings(wait_ms=96)
    rig.models = {table: Model(table, *component) for table, component in components.items()}
    with Conversation(rig, harness) as harness.conversation:
        harness.conversation.converse()
    return harness


def test_memory_stops_growing():
    components = {
        "vad": (f"{SCRIPTED}:EnergyVad", {}),
        "asr": (f"{SCRIPTED}:FixedRecogniser", {}),
        "brain": ("vbench.components.brain.echo:Echo", {}),
        "tts": (f"{SCRIPTED}:ToneVoice", {}),
    }
    tracemalloc.start()
    try:
        harness = converse(components, turns=70)
    finally:
        tracemalloc.stop()
    assert harness.log.answered == 70
    # Keeping the replies of these turns would take 1.4 MB, and what was heard 6 MB.
    assert harness.sizes[-1] - harness.sizes[40] < 300_000


def test_an_agent_without_events_is_timed_from_its_audio():
    agent = f"{Path(__file__).parents[1] / 'barge_in' / 'agents.py'}:Humming"
    (line,) = converse({"agent": (agent, {"frames": 5, "reply_frames": 20})}, turns=1).lines
    # One frame to notice the silence, and then the 100 to 164 ms that it keeps queued, less that frame.
    assert float(line.split()[2]) == pytest.approx(130, abs=70)
