"""Adapters that need torch or a large download. On Linux without a GPU, set UV_TORCH_BACKEND=cpu."""

import json
import os
import subprocess
import tarfile
from pathlib import Path

import pytest

from scripted import compare
from vbench.runner.worker import run_one_off_work

pytestmark = pytest.mark.heavy

TINY = "asr.model=openai/whisper-tiny"


def flags(*sets):
    return [f"--set={setting}" for setting in sets]


@pytest.fixture(scope="module")
def kokoro_voices(tmp_path_factory):
    """Mirrors of the model may lack its voices, so they come from the makers' npm package."""
    folder = tmp_path_factory.mktemp("voices")
    subprocess.run(["npm", "pack", "--silent", "kokoro-js@1.2.1"], cwd=folder, check=True)
    with tarfile.open(folder / "kokoro-js-1.2.1.tgz") as package:
        (folder / "af_heart.bin").write_bytes(package.extractfile("package/voices/af_heart.bin").read())
    return folder


def test_baseline_runs_on_smaller_real_weights(vbench, kokoro_voices, two_requests, tmp_path):
    sets = flags(
        "baseline:asr.model=openai/whisper-small",
        "baseline:asr.assistant=openai/whisper-tiny",
        "baseline:tts.use=kokoro-onnx",
        f"baseline:tts.voices={kokoro_voices}",
    )
    result = compare(vbench, tmp_path / "run", "baseline", "lite-smart", *sets, "--clips", two_requests)
    figures = {name: metric["value"] for name, metric in result["stacks"]["baseline"]["metrics"].items()}
    assert figures["loop.answered_rate"] == 1
    assert figures["loop.wer"] < 0.2
    assert figures["loop.turn_end_ms.p50"] > 1500
    assert figures["loop.first_audio_ms.p50"] - figures["loop.first_chunk_ms.p50"] > 200


def test_kokoro_on_onnx_conforms(check, kokoro_voices):
    rows = check("baseline", "tts.use=kokoro-onnx", f"tts.voices={kokoro_voices}", only=["tts"])
    assert {row["status"] for row in rows.values()} == {"pass"}


def test_a_distilled_assistant_shares_the_encoder_and_changes_no_word(ready, script, check, tmp_path):
    alone = ready("baseline", TINY, "asr.assistant=none", tables=["asr"])
    script(
        alone.python, "checkpoints/distilled_whisper.py", tmp_path, alone.components["asr"].options["model"]
    )
    plain = check("baseline", TINY, "asr.assistant=none", only=["asr"])
    assisted = check("baseline", TINY, f"asr.assistant={tmp_path}", only=["asr"])
    assert json.loads(assisted["asr", "states facts"]["detail"])["assistant"] == "decoder only"
    assert assisted["asr", "transcribes"] == plain["asr", "transcribes"]
    assert "minutes" in plain["asr", "transcribes"]["detail"]


def test_an_absent_device_is_refused(check):
    rows = check("baseline", TINY, "asr.assistant=none", "asr.device=tpu", only=["asr"], expect=3)
    assert "torch cannot use here" in rows["asr", "loads"]["detail"]


def test_our_conversion_is_byte_for_byte_ctranslate2s_own(ready, python_with, tmp_path):
    lite = ready("lite-smart")
    (version,) = [package.version for package in lite.facts.packages if package.name == "ctranslate2"]
    python = python_with(f"ctranslate2=={version}", "torch>=2.6,<3", "transformers>=5.2,<6")
    source = lite.components["asr"].options["model"]
    arguments = ["--model", source, "--quantization", "int8", "--output_dir", tmp_path / "theirs"]
    subprocess.run([python.with_name("ct2-transformers-converter"), *arguments], check=True)
    ours = Path(run_one_off_work(lite).components["asr"].options["model"])
    for name in ("model.bin", "vocabulary.json"):
        assert (ours / name).read_bytes() == (tmp_path / "theirs" / name).read_bytes()


def test_kokoro_on_torch_conforms(ready, script, check, tmp_path):
    sets = [f"tts.model={tmp_path}", f"tts.tagger={tmp_path}"]
    script(ready("baseline", *sets, tables=["tts"]).python, "checkpoints/kokoro.py", tmp_path)
    rows = check("baseline", *sets, only=["tts"])
    # Random weights may be too loud, which is a warning.
    assert rows["tts", "speaks"]["status"] != "fail"


@pytest.mark.skipif(
    not os.environ.get("VBENCH_CHATTERBOX_PYTHON"),
    reason="VBENCH_CHATTERBOX_PYTHON names no Python with chatterbox-tts",
)
def test_chatterbox_conforms(script, check, tmp_path):
    python = os.environ["VBENCH_CHATTERBOX_PYTHON"]
    script(python, "checkpoints/chatterbox.py", tmp_path)
    rows = check("lite-chatterbox", f"python={python}", f"tts.model={tmp_path}", only=["tts"])
    assert rows["tts", "speaks"]["status"] != "fail"


def test_vbench_starts_and_measures_a_real_model_server(vbench, two_requests, tmp_path):
    sets = flags(
        "asr.use=faster-whisper",
        "tts.use=piper",
        "server.model=HuggingFaceTB/SmolLM2-135M-Instruct",
        "brain.max_tokens=16",
    )
    result = compare(vbench, tmp_path / "run", "parakeet-qwen", *sets, "--clips", two_requests)
    figures = {name: metric["value"] for name, metric in result["stacks"]["parakeet-qwen"]["metrics"].items()}
    assert figures["loop.first_audio_ms.p50"] > figures["loop.first_token_ms.p50"] > 0
    assert figures["loop.tokens_per_s"] > 0
    # The weights alone take 256 MiB.
    assert figures["loop.server_footprint_mib"] > 256
