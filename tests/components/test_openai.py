"""The OpenAI brain against a loopback server that each test scripts."""

import json
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from scripted import compare, scripted_stack, tone_set
from vbench.components.brain.openai import OpenAI
from vbench.components.event_stream import ServerError


def event(**fields):
    return f"data: {json.dumps(fields)}\r\n\r\n"


def delta(content=None, finish=None, **more):
    return event(choices=[{"delta": {"content": content, **more}, "finish_reason": finish}])


END = [delta(finish="stop"), "data: [DONE]\n\n"]
DIE, HANG = "die", "hang"


class Handler(BaseHTTPRequestHandler):
    """Plays the server's script: text is sent and a number is slept."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(
            {"path": self.path, "key": self.headers["Authorization"], "client": self.client_address, **body}
        )
        self.send_response(self.server.status)
        self.send_header("Content-Type", self.server.content_type)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.close_connection = self.server.drops_idle
        with suppress(ConnectionError):
            for step in self.server.script:
                if step == HANG:
                    self.rfile.read(1)
                    self.server.hung_up.set()
                if step in (DIE, HANG):
                    self.close_connection = True
                    return
                if isinstance(step, float):
                    time.sleep(step)
                else:
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(step.encode()), step.encode()))
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.seen, mock.script, mock.drops_idle = [], [delta("Hi."), *END], False
        mock.status, mock.content_type = 200, "text/event-stream"
        mock.hung_up = threading.Event()
        mock.url = f"http://127.0.0.1:{mock.server_port}/v1/"
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()


@pytest.mark.parametrize("ending", [END, END[:1], END[1:]])
def test_only_text_is_yielded_and_the_servers_count_is_kept(server, ending):
    usage = event(choices=[], usage={"completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 9}})
    server.script = [
        ": keepalive\n\n",
        delta(role="assistant"),
        delta("Café"),
        delta(" noir."),
        usage,
        *ending,
    ]
    brain = OpenAI(server.url)
    assert list(brain.reply("?")) == ["Café", " noir."]
    assert brain.usage() == {"tokens": 5, "counted_by": "server", "prompt_tokens": None, "cached_tokens": 9}
    assert server.seen[0]["path"] == "/v1/chat/completions"


@pytest.mark.parametrize(
    "thinking", [[delta(reasoning="hm")], [delta("<think>"), delta("hm"), delta("</think>"), delta("\n\n")]]
)
def test_reasoning_is_neither_spoken_nor_counted(server, thinking):
    server.script = [*thinking, delta("Yes"), delta("."), event(usage={"completion_tokens": 90}), *END]
    brain = OpenAI(server.url)
    assert list(brain.reply("?")) == ["Yes", "."]
    assert (brain.usage()["tokens"], brain.usage()["counted_by"]) == (2, "deltas")


@pytest.mark.parametrize(("keep", "after_reset"), [(False, ["S", "d"]), (True, ["S", "c", "Hi.", "d"])])
def test_history_is_bounded_and_reset(server, keep, after_reset):
    brain = OpenAI(server.url, system="S", history=1, keep_history=keep)
    for text in "abc":
        list(brain.reply(text))
    brain.reset()
    list(brain.reply("d"))
    said = [[message["content"] for message in request["messages"]] for request in server.seen]
    assert said[2:] == [["S", "b", "Hi.", "c"], after_reset]


@pytest.mark.parametrize(("drops_idle", "connections"), [(False, 1), (True, 3)])
def test_the_connection_is_reused_while_the_server_keeps_it(server, drops_idle, connections):
    server.drops_idle = drops_idle
    brain = OpenAI(server.url)
    assert [list(brain.reply("?")) for _ in range(3)] == [["Hi."]] * 3
    assert len({request["client"] for request in server.seen}) == connections


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ([delta("Hal"), DIE], "broke off"),
        ([delta("Hal")], "broke off"),
        ([delta("Hal"), HANG], "stalled for 0.5 s"),
        ([": keepalive\n\n", 0.05] * 40, "stalled for 0.5 s"),
        ([event(error={"message": "out of memory"})], "out of memory"),
        (["data: [1]\n\n"], "not a chat completion chunk"),
        ([delta(reasoning_content="hm"), *END], "only reasoning"),
    ],
)
def test_a_fault_fails_that_reply_alone(server, script, message):
    brain = OpenAI(server.url, timeout=0.5)
    healthy, server.script = server.script, script
    with pytest.raises(ServerError, match=message):
        list(brain.reply("?"))
    server.script = healthy
    assert list(brain.reply("?")) == ["Hi."]


def test_a_refusal_is_quoted_without_the_key(server, monkeypatch):
    monkeypatch.setenv("BRAIN", "opensesame")
    server.status, server.script = 401, ["Wrong key: opensesame"]
    with pytest.raises(ServerError, match=r"401 .*api_key_env.*Wrong key: \[key\]$"):
        list(OpenAI(server.url, api_key_env="BRAIN").reply("?"))
    assert server.seen[0]["key"] == "Bearer opensesame"


def test_an_answer_that_is_not_a_stream_is_named(server):
    server.content_type, server.script = "text/html", ["<h1>Welcome</h1>"]
    with pytest.raises(ServerError, match=r"did not stream.*Welcome"):
        list(OpenAI(server.url).reply("?"))


def test_a_server_that_is_not_listening_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
        # macOS lets a connection to a bound port time out instead of refusing it.
        with pytest.raises(ServerError, match=f"127.0.0.1:{port} (refused|stalled)"):
            list(OpenAI(f"http://127.0.0.1:{port}/v1", timeout=2).reply("?"))


@pytest.mark.parametrize(
    "options", [{"base_url": "my-server/v1"}, {"api_key_env": "pasted-key"}, {"history": -1}]
)
def test_bad_options_name_themselves(options):
    with pytest.raises(ValueError, match=next(iter(options))) as raised:
        OpenAI(**options)
    assert "pasted-key" not in str(raised.value)


def test_cancel_unblocks_the_reply_and_hangs_up(server):
    brain = OpenAI(server.url)
    healthy, server.script = server.script, [delta("Once"), HANG]
    pieces = brain.reply("?")
    assert next(pieces) == "Once"
    threading.Timer(0.05, brain.cancel).start()
    assert list(pieces) == []
    assert server.hung_up.wait(10)
    server.script = healthy
    brain.cancel()
    assert list(brain.reply("?")) == ["Hi."]
    assert server.seen[1]["messages"][2] == {"role": "assistant", "content": "Once"}


def test_a_run_times_the_first_token_and_records_a_dying_server(vbench, server, tmp_path):
    stack = scripted_stack(tmp_path, "chat", brain={"use": "openai", "base_url": server.url})
    clips = tone_set(tmp_path, 2)
    server.script = [delta(role="assistant"), 0.2, delta("One"), 0.1, delta(" two."), *END]
    metrics = compare(vbench, tmp_path / "a", stack, "--clips", clips)["stacks"]["chat"]["metrics"]
    assert metrics["loop.first_token_ms.p50"]["value"] >= 200
    assert metrics["loop.first_audio_ms.p50"]["value"] >= 300
    assert metrics["loop.tokens_per_s"]["value"] > 0

    server.script = [delta("Hal"), DIE]
    compare(vbench, tmp_path / "b", stack, "--clips", clips, expect=3)
    assert "broke off" in (tmp_path / "b" / "observations.jsonl").read_text()
