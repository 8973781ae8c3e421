import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from scripted import compare, scripted_stack, tone_set

RECIPE = Path(__file__).parents[2] / "examples/ci/base-and-head.sh"


def failures(result):
    return {(check["stack"], check["subject"]) for check in result["checks"] if check["status"] == "failed"}


def test_real_stacks_that_interrupt_or_lose_transcripts_fail(vbench, tmp_path):
    clips = tone_set(tmp_path, 1, bursts=[(0.032, 0.192), (0.352, 0.512)], text="hello there")
    patient = {"wait_ms": 224}
    stacks = [
        scripted_stack(tmp_path, "base", turn=patient),
        scripted_stack(tmp_path, "twin", turn=patient),
        scripted_stack(tmp_path, "rude", turn={"wait_ms": 64}),
        scripted_stack(tmp_path, "deaf", turn=patient, asr={"text": ""}),
    ]
    compare(vbench, tmp_path / "run", *stacks, "--clips", clips)
    found = failures(json.loads(vbench("gate", tmp_path / "run", "--json", expect=1).stdout))
    assert {("rude", "loop.cutoff_rate"), ("deaf", "loop.deletions")} <= found
    assert {stack for stack, _ in found} == {"rude", "deaf"}


def test_a_pass_against_a_stored_run_and_strict(vbench, stored):
    runs = stored("new", mine={}), "--baseline", stored("old", mine={})
    assert "more turns would settle it" in vbench("gate", *runs, "--max", "loop.wer=5%").stdout
    assert "failed under --strict" in vbench("gate", *runs, "--strict", expect=1).stdout


def test_every_format_tells_the_same_story_and_keeps_text_as_text(vbench, stored, tmp_path):
    run = stored(
        **{"base": {}, "a|b": {"mib": 600, "error": "<img src=x>\x1b[2J\x00\n::error::[a](b) @team"}}
    )
    markdown, junit = tmp_path / "new/gate.md", tmp_path / "gate.xml"
    options = "--min", "loop.answered_rate=1", "--json", "--markdown", markdown, "--junit", junit
    result = json.loads(vbench("gate", run, *options, expect=1).stdout)
    assert failures(result) == {("a|b", "status"), ("a|b", "loop.peak_footprint_mib")}
    assert result["passed"] is False

    suite = ElementTree.parse(junit).getroot()
    assert (suite.get("tests"), suite.get("failures")) == (str(len(result["checks"])), "2")
    assert "<img src=x>" in suite.find(".//failure").get("message")

    rows = [line for line in markdown.read_text().splitlines() if line.startswith("| **FAILED** | a\\|b |")]
    assert len(rows) == 2
    assert r"\<img src=x\>" in rows[0]
    assert r"\[a\](b) \@team" in rows[0]
    assert "\x1b" not in rows[0]


def test_bad_input_is_not_a_failed_gate(vbench, stored, tmp_path):
    run = stored(mine={})
    assert "is not a run" in vbench("gate", tmp_path, expect=2).stderr
    assert "METRIC=VALUE" in vbench("gate", run, "--max", "loop.wer", expect=2).stderr
    assert "End it in" in vbench("gate", run, "--junit", run / "run.json", expect=2).stderr


def test_the_recipe_measures_each_commits_own_code(tmp_path):
    repository, out = tmp_path / "my repo", tmp_path / "out"
    voice = repository / "voice"
    voice.mkdir(parents=True)
    source = "class Ears:\n    def transcribe(self, audio):\n        return {!r}\n"
    (voice / "ears.py").write_text(source.format("hello there"))
    scripted_stack(voice, "stack", asr={"use": "ears.py:Ears"})
    for command in ("init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm base"):
        subprocess.run(["git", *command.split()], cwd=repository, check=True)
    (voice / "ears.py").write_text(source.format("yellow hair"))

    clips = tone_set(tmp_path, 1, text="hello there")
    done = subprocess.run(
        ["bash", RECIPE, "voice/stack.toml", "HEAD", out, "--clips", clips, "--", "--max", "loop.wer=0.1"],
        cwd=repository,
        env={**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1, done.stderr
    result = json.loads((out / "gate.json").read_text())
    assert failures(result) == {("head", "loop.wer")}
    assert "100.0% against 0% for base" in (out / "gate.md").read_text()
    assert not (repository / ".git/worktrees").exists()
