import sys
from pathlib import Path

import numpy as np
import pytest

from scripted import compare, tone_set, turns_of
from vbench.worker.jobs import turn
from vbench.worker.jobs.turn import WholeAgentTurn
from vbench.worker.settings import RATE

EXAMPLES = Path(__file__).parents[2] / "examples" / "agents"
TONE = (0.3 * np.cos(np.arange(RATE // 10))).astype(np.float32)


@pytest.fixture(scope="module")
def run(vbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("agents")
    streamer = folder / "streamer.toml"
    streamer.write_text(f'[agent]\nuse = "{Path(__file__).with_name("scripted_agents.py")}:Streamer"\n')
    clips = tone_set(folder, 1, text="hello")
    stacks = [EXAMPLES / "parrot.toml", streamer]
    settings = ["--set", f"python={sys.executable}", "--set", "parrot:agent.wait_ms=96"]
    figures = compare(vbench, folder / "run", *stacks, "--clips", clips, *settings)["stacks"]
    return folder / "run", {
        name: {key: metric["value"] for key, metric in stack["metrics"].items()}
        for name, stack in figures.items()
    }


def test_the_example_agent_is_measured(run):
    parrot = run[1]["parrot"]
    assert 96 <= parrot["loop.turn_end_ms.p50"] <= parrot["loop.first_audio_ms.p50"] < 1500
    assert parrot["loop.cutoff_rate"] == parrot["loop.talkover_rate"] == 0
    assert parrot.get("loop.wer") is None


def test_a_continuous_paced_stream_is_measured_from_its_sound(run):
    out, figures = run
    assert 299 <= figures["streamer"]["loop.first_audio_ms.p50"] < 1500
    assert figures["streamer"]["loop.talkover_rate"] == 0
    # The noise that goes on after the reply does not keep the turn open.
    assert turns_of(out, "streamer")[0]["wall_s"] < 6


@pytest.mark.parametrize(
    "name", ["cutoff_rate", "wer", "turn_end_ms.p50", "first_chunk_ms.p50", "asr_ms.mean"]
)
def test_what_needs_unsent_events_is_null(run, name):
    assert run[1]["streamer"].get(f"loop.{name}") is None


class Timed:
    """Does each action on the frame of that number."""

    def __init__(self, actions, on_start=lambda output: None):
        self.actions, self.on_start, self.frames = actions, on_start, 0

    def start(self, output):
        self.output = output
        self.on_start(output)

    def hear(self, frame):
        self.frames += 1
        self.actions.get(self.frames, lambda output: None)(self.output)

    def stop(self):
        pass


def speak(output):
    output.play(TONE, RATE)


@pytest.fixture
def play(monkeypatch):
    for name, seconds in {
        "QUIET_S": 0.1,
        "SECOND_REPLY_S": 0.6,
        "PATIENCE_S": 0.8,
        "LONGEST_WAIT_S": 1,
    }.items():
        monkeypatch.setattr(turn, name, seconds)

    def play(agent, speech_end=0.032):
        silence = np.zeros(512, np.float32)
        with WholeAgentTurn(agent) as replay:
            replay.play_turn({"clip": silence, "tail": silence}, speech_end, realtime=False)
        return replay.observed()

    return play


def test_a_click_is_no_reply(play):
    seen = play(Timed({2: lambda output: output.play(TONE[:50], RATE), 12: speak}))
    assert seen["first_audio"] >= 12 * 0.032


def test_what_is_played_while_starting_does_not_delay_the_reply(play):
    seen = play(Timed({2: speak}, on_start=lambda output: output.play(np.zeros(9 * RATE), RATE)))
    assert seen["first_audio"] < 5


def test_the_rest_of_a_turn_that_was_talked_over_is_awaited(play):
    late = {1: speak, 5: speak, 18: lambda output: output.event("transcript", text="the rest")}
    seen = play(Timed(late), speech_end=0.128)
    assert [event["text"] for event in seen["events"]] == ["the rest"]


def test_a_busy_agent_is_awaited(play):
    agent = Timed({2: speak, 12: lambda output: setattr(agent, "busy", False)})
    agent.busy = True
    play(agent)
    assert agent.frames >= 12


def test_an_agent_that_never_falls_quiet_is_stopped(play):
    agent = Timed(dict.fromkeys(range(2, 100), speak))
    play(agent)
    assert agent.frames < 40
