import base64
import json
import queue
import sys
import threading
import time
from http import HTTPStatus
from pathlib import Path

import numpy as np
import pytest
import tomli_w
from openai.types.realtime import RealtimeClientEvent, RealtimeServerEvent
from pydantic import BaseModel, TypeAdapter
from websockets.sync.server import serve

from scripted import compare, tone_set, turns_of
from vbench.components.agent._pcm import FrameEncoder, from_pcm
from vbench.components.agent.realtime import Realtime
from vbench.worker.replay import Replay
from vbench.worker.rig import ComponentError

KEY = "a-key-for-the-loopback-server"
TYPES = {"client": TypeAdapter(RealtimeClientEvent), "server": TypeAdapter(RealtimeServerEvent)}


def unknown_fields(value):
    if not isinstance(value, BaseModel):
        return []
    return [*value.model_extra, *(name for _, item in value for name in unknown_fields(item))]


def check_type(side, event):
    parsed = TYPES[side].validate_json(json.dumps(event), strict=True)
    assert not unknown_fields(parsed), event


@pytest.fixture(scope="module")
def run(vbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("realtime")
    server = Path(__file__).with_name("faulty_realtime_server.py")
    agent = {
        "use": "realtime",
        "url": "ws://127.0.0.1:{port}/v1/realtime",
        "api_key_env": "LOOPBACK",
        "transcription_model": "whisper-1",
        "instructions": "Be brief.",
        "voice": "marin",
        "silence_ms": 200,
        "session": {"audio": {"output": {"speed": 1.1}}},
    }
    command = ["python", str(server), "{port}", str(folder / "log")]
    stack = folder / "loopback.toml"
    stack.write_text(
        tomli_w.dumps({"python": sys.executable, "agent": agent, "server": {"command": command}})
    )
    clips = tone_set(folder, 2, text="hello there")
    figures = compare(vbench, folder / "run", stack, "--clips", clips, env={"LOOPBACK": KEY}, expect=(0, 3))
    log = [json.loads(line) for line in (folder / "log").read_text().splitlines()]
    return folder / "run", figures["stacks"]["loopback"]["metrics"], log


def test_a_dropped_connection_fails_that_turn_alone(run):
    assert sorted(turn["outcome"] for turn in turns_of(run[0], "loopback")) == ["answered", "failed"]
    assert "dropped the connection" in (run[0] / "observations.jsonl").read_text()
    assert (
        len({json.loads(line)["id"] for line in (run[0] / "processes.jsonl").read_text().splitlines()}) == 1
    )


def test_the_known_delay_transcript_and_server_are_measured(run):
    metrics = run[1]
    assert 200 <= metrics["loop.turn_end_ms.p50"]["value"] < metrics["loop.first_audio_ms.p50"]["value"]
    assert 300 <= metrics["loop.first_audio_ms.p50"]["value"] < 1500
    # The failed turn's words are deletions.
    assert metrics["loop.wer"]["value"] == 0.5
    assert metrics["loop.server_footprint_mib"]["value"] > 5


def test_the_key_is_sent_and_never_stored(run):
    assert {event for side, event in run[2] if side == "header"} == {f"Bearer {KEY}"}
    assert not [path for path in run[0].rglob("*.*") if KEY.encode() in path.read_bytes()]


def test_every_event_agrees_with_the_published_types(run):
    events = [(side, event) for side, event in run[2] if side != "header"]
    for side, event in events:
        check_type(side, event)
    assert len({event["type"] for _, event in events}) == 12
    output = events[1][1]["session"]["audio"]["output"]
    assert output == {"format": {"type": "audio/pcm", "rate": 24000}, "voice": "marin", "speed": 1.1}


def test_the_type_check_refuses_a_misspelt_field():
    with pytest.raises(AssertionError):
        check_type("client", {"type": "session.update", "session": {"type": "realtime", "instruction": "x"}})


@pytest.mark.parametrize(("rate", "delay_s"), [(8000, 0.001), (16000, 0), (24000, 0.0005), (48000, 0.0005)])
def test_resampling_holds_nothing_back_beyond_its_stated_delay(rate, delay_s):
    def sound(times):
        return 0.4 * np.sin(2 * np.pi * 310 * times) + 0.4 * np.sin(2 * np.pi * 3000 * times)

    encoder = FrameEncoder(rate)
    frames = sound(np.arange(8 * 512) / 16000).astype(np.float32).reshape(8, 512)
    encoded = np.stack([from_pcm(encoder.encode(frame)) for frame in frames])
    assert encoded.shape == (8, 0.032 * rate)
    expected = sound(np.arange(encoded.size) / rate - delay_s).reshape(8, -1)
    assert np.abs(encoded - expected)[1:].max() < 0.004


class Puppet:
    """A server that sends what the test tells it to, having checked it against the published types."""

    def __init__(self):
        self.received = queue.Queue()
        self.session = self.status = None

    def handle(self, socket):
        self.socket = socket
        asked = json.loads(socket.recv())["session"]
        self.send("session.updated", session=self.session or asked)
        for message in socket:
            self.received.put(json.loads(message))

    def refuse(self, connection, request):
        return self.status and connection.respond(self.status, "No.")

    def send(self, kind, **fields):
        event = {"type": kind, "event_id": "event", **fields}
        check_type("server", event)
        self.socket.send(json.dumps(event))

    def speak(self, seconds):
        delta = base64.b64encode(np.full(24000 * seconds, 8000, "<i2")).decode()
        place = {"response_id": "r", "item_id": "reply", "output_index": 0, "content_index": 0}
        self.send("response.output_audio.delta", delta=delta, **place)


@pytest.fixture
def puppet():
    puppet = Puppet()
    with serve(puppet.handle, "127.0.0.1", 0, process_request=puppet.refuse) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        puppet.url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        yield puppet


def listen_until(replay, condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        replay.deliver(np.zeros(512, np.float32))


def test_speech_stops_the_speaker_and_truncates_the_reply(puppet):
    with Replay(Realtime(puppet.url)) as replay:
        puppet.send("response.created", response={"id": "r"})
        puppet.speak(20)
        listen_until(replay, lambda: 0 < replay.queued_s() < 19.9)
        puppet.send("input_audio_buffer.speech_started", item_id="a", audio_start_ms=0)
        puppet.speak(1)
        unsupported = {"type": "invalid_request_error", "message": "No.", "event_id": "truncate_reply"}
        puppet.send("error", error=unsupported)
        puppet.send("input_audio_buffer.committed", item_id="a")
        listen_until(replay, lambda: replay.named("commit"))
        assert replay.queued_s() == 0
    events = iter(lambda: puppet.received.get(timeout=10), None)
    truncation = next(event for event in events if event["type"] == "conversation.item.truncate")
    check_type("client", truncation)
    assert truncation["item_id"] == "reply"
    assert 99 <= truncation["audio_end_ms"] <= 1000 * replay.observed()["reply_s"] + 1
    assert len(replay.speaker.chunks) == len(replay.named("interrupt")) == 1


def test_late_transcripts_are_awaited_and_kept_in_spoken_order(puppet):
    agent = Realtime(puppet.url, transcription_model="whisper-1")
    kind = "conversation.item.input_audio_transcription"
    usage = {"type": "duration", "seconds": 1.0}
    with Replay(agent) as replay:
        for item in "abc":
            puppet.send("input_audio_buffer.committed", item_id=item)
        for item in "cb":
            puppet.send(f"{kind}.completed", item_id=item, content_index=0, transcript=item, usage=usage)
        listen_until(replay, lambda: len(replay.named("commit")) == 3)
        assert agent.busy
        puppet.send(f"{kind}.failed", item_id="a", content_index=0, error={})
        listen_until(replay, lambda: not agent.busy)
    assert [event["text"] for event in replay.named("transcript")] == ["", "b", "c"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda p: p.send("error", error={"type": "server_error", "message": f"Bad {KEY}"}), r"Bad \[key\]"),
        (lambda p: p.send("response.done", response={"id": "r", "status": "failed"}), "failed to respond"),
        (lambda p: p.socket.send('{"type": "response.audio.delta"}'), "beta protocol"),
        (
            lambda p: p.socket.send('{"type": "response.output_audio.delta"}'),
            "malformed response.output_audio",
        ),
        (lambda p: p.socket.send("<html>"), "not a Realtime event"),
    ],
)
def test_a_servers_fault_fails_the_turn(puppet, monkeypatch, fault, message):
    monkeypatch.setenv("LOOPBACK", KEY)
    with pytest.raises(Exception, match=message), Replay(Realtime(puppet.url, "LOOPBACK")) as replay:
        fault(puppet)
        listen_until(replay, lambda: False)


def test_a_refusal_names_the_remedy(puppet):
    puppet.session = {"type": "realtime", "audio": {"output": {"format": {"type": "audio/pcmu"}}}}
    with pytest.raises(ComponentError, match="24 kHz PCM as its output"), Replay(Realtime(puppet.url)):
        pass
    puppet.status = HTTPStatus.UNAUTHORIZED
    with pytest.raises(ComponentError, match=r"401\. Check `api_key_env`"), Replay(Realtime(puppet.url)):
        pass
    with pytest.raises(ValueError, match="url must look like"):
        Realtime(puppet.url.replace("ws:", "http:"))
    with pytest.raises(ValueError, match="holds no key"):
        Realtime(puppet.url, api_key_env="NOT_EXPORTED")
