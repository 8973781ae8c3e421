import hashlib
import json
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest

from vbench.errors import UserError
from vbench.stacks.catalog import known_models
from vbench.stacks.files import builtin_names
from vbench.stacks.plan import plan_stack
from vbench.stacks.selection import select_stacks
from vbench.stacks.wheel_models import WheelModel

COMMITS = {"main": "a" * 40, "old": "b" * 40}
FILES = {"config.json": b"{}", "voices/a.onnx": b"a" * 2**20, "voices/b.onnx": b"b", "huge.pt": b"c"}
NEEDS = {"models": {"model": ["*.json", "*/{voice}.onnx"]}, "alternative": "faster-whisper"}


class Hub(BaseHTTPRequestHandler):
    """Serves maker/open, and lists maker/gated without serving it."""

    def do_GET(self):
        self.server.requests.append((self.command, self.path))
        parts = unquote(urlsplit(self.path).path).removeprefix("/api/models").strip("/").split("/", 4)
        revision = parts[3] if len(parts) > 3 else "main"
        commit = COMMITS.get(revision, revision)
        if parts[1] not in ("open", "gated"):
            self.answer(404, {"X-Error-Code": "RepoNotFound"})
        elif commit not in COMMITS.values():
            self.answer(404, {"X-Error-Code": "RevisionNotFound"})
        elif "tree" in parts:
            tree = [{"type": "file", "path": n, "size": len(d), "oid": etag(d)} for n, d in FILES.items()]
            self.answer(200, {}, json.dumps(tree).encode())
        elif "resolve" not in parts:
            siblings = [{"rfilename": name, "size": len(data)} for name, data in FILES.items()]
            info = {"id": "maker/open", "sha": commit, "siblings": siblings, "tags": ["license:cc-by-nc-4.0"]}
            self.answer(200, {}, json.dumps(info).encode())
        elif parts[1] == "gated":
            self.answer(401, {"X-Error-Code": "GatedRepo"})
        else:
            self.answer(200, {"X-Repo-Commit": commit, "ETag": etag(FILES[parts[4]])}, FILES[parts[4]])

    do_HEAD = do_GET

    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *args):
        pass


def etag(data):
    return hashlib.sha1(data).hexdigest()


@pytest.fixture
def hub(tmp_path, monkeypatch, cache):
    """The requests that a hub on this machine has received."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        for name in ("HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        yield server.requests
        server.shutdown()


def test_only_the_chosen_files_are_fetched_and_only_once(vbench, own_stack, hub, tmp_path):
    path = own_stack(NEEDS, f"python = '{sys.executable}'", "model = 'maker/open@old'")
    assert "maker/open (1 MiB)" in vbench("doctor", path).stdout
    facts = json.loads(vbench("download", path, "--json").stdout)["stacks"]["own"]
    model = {"name": "maker/open", "version": "b" * 40, "licence": "cc-by-nc-4.0", "terms": "non-commercial"}
    assert (facts["models"], facts["download_mib"]) == ([model], 1.0)
    [snapshot] = tmp_path.glob("hub/**/snapshots/*")
    assert sorted(file.name for file in snapshot.rglob("*.*")) == ["a.onnx", "config.json"]

    hub.clear()
    warm = vbench("download", path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert hub == []
    assert "vbench.stacks.hub_models" in warm.stderr
    assert "huggingface_hub" not in warm.stderr

    (snapshot / "voices" / "a.onnx").resolve().unlink()
    vbench("download", path)
    assert (snapshot / "voices" / "a.onnx").read_bytes() == FILES["voices/a.onnx"]


@pytest.mark.parametrize(
    ("table", "env", "message"),
    [
        ("model = 'maker/absent'", {}, "answered 404"),
        ("model = 'maker/gated'", {}, "Accept its terms"),
        ("model = 'maker/open@v9'", {}, "no revision 'v9'"),
        ("model = 'maker/open'\nvoice = 'bb'", {}, "Did you mean 'b.onnx'"),
        ("model = 'maker/open'", {"HF_HUB_OFFLINE": "1"}, "offline"),
        ("model = 'whisper-tiny'", {}, "Did you mean 'openai/whisper-tiny'"),
        ("model = './gone'", {}, "gone does not exist"),
    ],
)
def test_a_model_that_cannot_be_had_stops_everything_first(
    vbench, own_stack, hub, cache, table, env, message
):
    done = vbench("download", own_stack(NEEDS, table=table), expect=2, env=env)
    assert message in done.stderr
    assert "own: asr.model" in done.stderr
    assert "--set asr.use=faster-whisper" in done.stderr
    assert not (cache / "environments").exists()


def test_a_file_from_a_wheel_must_have_its_checksum(cache):
    known = known_models()["silero-vad"]
    forged = WheelModel("silero-vad", replace(known, sha256="0" * 64))
    with pytest.raises(UserError, match="checksum"):
        forged.fetch(print)
    assert forged.cached() is None
    [file] = WheelModel("silero-vad", known).fetch(print).path.iterdir()
    assert hashlib.sha256(file.read_bytes()).hexdigest() == known.sha256


def test_every_builtin_model_has_a_known_licence():
    for stack in select_stacks(builtin_names()):
        for use in plan_stack(stack, stack.components).models:
            assert known_models()[use.value].licence
