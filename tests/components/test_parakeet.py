"""The parakeet stacks, through the real parakeet-mlx, ptts and onnx-asr."""

import platform
import sys

import pytest

from scripted import compare
from vbench.results.run import load_run

APPLE_SILICON = (sys.platform, platform.machine()) == ("darwin", "arm64")
TWO_GB_IN_MIB = 2e9 / 2**20

pytestmark = pytest.mark.skipif(
    sys.platform == "darwin" and not APPLE_SILICON, reason="MLX needs Apple Silicon"
)


@pytest.fixture(scope="module")
def random_weights(ready, script, tmp_path_factory):
    asr, tts = tmp_path_factory.mktemp("parakeet"), tmp_path_factory.mktemp("phonon")
    sets = [f"asr.model={asr}", f"tts.model={tts}"]
    python = ready("parakeet", *sets).python
    script(python, "checkpoints/parakeet_mlx.py", asr)
    script(python, "checkpoints/phonon.py", tts)
    return sets


def assert_light(result, out):
    """Every stack answered, in under 2 GB and without torch."""
    for stack in result["stacks"].values():
        assert stack["status"] == "ok"
        assert stack["metrics"]["loop.first_audio_ms.p50"]["n"] > 0
        assert stack["metrics"]["loop.peak_footprint_mib"]["value"] < TWO_GB_IN_MIB
    assert {process.torch_imported for process in load_run(out).processes} == {False}


def test_parakeet_runs_at_16_8_and_4_bits(vbench, random_weights, two_requests, tmp_path):
    sets = [f"--set={setting}" for setting in random_weights]
    out = tmp_path / "run"
    result = compare(vbench, out, "parakeet", "--vary", "asr.bits=16,8,4", *sets, "--clips", two_requests)
    assert list(result["stacks"]) == [f"parakeet[bits={bits}]" for bits in (16, 8, 4)]
    assert_light(result, out)
    sizes = {
        process.components["asr"]["bits"]: process.components["asr"]["weights_mib"]
        for process in load_run(out).processes
    }
    assert sizes[16] > sizes[8] > sizes[4]


def test_parakeet_and_phonon_conform(check, random_weights):
    rows = check("parakeet", *random_weights, only=["asr", "tts"])
    assert {row["status"] for row in rows.values()} == {"pass"}
    assert "in 1 chunk" not in rows["tts", "speaks"]["detail"]


def test_phonon_refuses_a_voice_that_it_would_have_to_download(check, random_weights):
    rows = check("parakeet", *random_weights, "tts.voice=nobody", only=["tts"], expect=3)
    assert "Choose from: default" in rows["tts", "loads"]["detail"]


def test_parakeet_on_onnx_conforms(check, python_with, script, tmp_path):
    script(python_with("onnx>=1.17,<2"), "checkpoints/parakeet_onnx.py", tmp_path)
    rows = check("parakeet-onnx", f"asr.model={tmp_path}", only=["asr"])
    assert {row["status"] for row in rows.values()} == {"pass"}


@pytest.mark.heavy
@pytest.mark.skipif(not APPLE_SILICON, reason="the real weights are for Apple Silicon")
def test_real_parakeet_fits_in_2_gb_without_torch(vbench, tmp_path):
    out = tmp_path / "run"
    result = compare(vbench, out, "parakeet", timeout=3000)
    assert_light(result, out)
    # Random or mangled weights score about 1; turns that are cut off lose some words too.
    assert result["stacks"]["parakeet"]["metrics"]["loop.wer"]["value"] < 0.5
