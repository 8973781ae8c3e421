import getpass
import json
import socket

import pytest

import vbench as api
from scripted import compare, scripted_stack, tone_clip, write_manifest

PRIVATE = "confidential"


def test_a_private_run_gives_away_nothing_and_keeps_its_figures(vbench, tmp_path):
    folder = tmp_path / PRIVATE
    folder.mkdir()
    rows = [tone_clip(folder, f"{PRIVATE}{n}", text=PRIVATE, speaker=PRIVATE, room=PRIVATE) for n in range(2)]
    (folder / "parts.py").write_text(
        f"class Broken:\n    def reply(self, text):\n        raise OSError('{PRIVATE}')\n"
    )
    stacks = [
        scripted_stack(
            folder,
            f"{getpass.getuser()}-mine",
            description=PRIVATE,
            env={"A": PRIVATE},
            asr={"text": PRIVATE},
        ),
        scripted_stack(folder, "broken", brain={"use": "parts.py:Broken"}),
    ]
    compare(vbench, tmp_path / "run", *stacks, "--clips", write_manifest(folder, rows), expect=3)
    told = vbench("submit", tmp_path / "run", "--out", tmp_path / "out" / "mine.json").stdout
    assert "off protocol" in told
    text = (tmp_path / "out" / "mine.json").read_text()
    for private in (PRIVATE, str(tmp_path), f'"{socket.gethostname()}"', f"{getpass.getuser()}-", '"/'):
        assert private not in text

    run, packed = api.load(tmp_path / "run"), api.load(tmp_path / "out" / "mine.json")
    assert packed.status == {"stack-1": "ok", "broken": "failed"}
    for metric in ("first_audio_ms.p50", "wait_ms.mean", "cutoff_rate", "peak_footprint_mib"):
        original = run.figure(next(iter(run.status)), f"loop.{metric}").value
        assert packed.figure("stack-1", f"loop.{metric}").value == pytest.approx(original, abs=0.01)
    assert packed.figure("stack-1", "loop.wer").value is None

    board = json.loads(
        vbench("leaderboard", tmp_path / "out", "--out", tmp_path / "page.html", "--json").stdout
    )
    assert [entry["rank"] for entry in board["entries"]] == [None, None]
    assert (
        "exists"
        in vbench("submit", tmp_path / "run", "--out", tmp_path / "out" / "mine.json", expect=2).stderr
    )


def test_the_protocol_skips_what_does_not_fit_and_records_it(vbench, tmp_path):
    huge = scripted_stack(tmp_path, "huge", memory_gib=60_000)
    # It fails at once, which spares the test five minutes of real time.
    broken = scripted_stack(tmp_path, "broken", asr={"use": "builtins:object"})
    told = vbench("submit", "--stack", huge, "--stack", broken, cwd=tmp_path).stdout
    stored = json.loads((tmp_path / "submission.json").read_text())
    assert stored["skipped"] == {"huge": "does not fit in memory"}
    assert stored["header"]["settings"]["realtime"]
    assert stored["header"]["suites"]["loop"]["trials"] == 48
    assert "failed" in told
    assert "off protocol" not in told
