"""The lite stacks' components, on their real weights."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from vbench.clips.audio import read_file
from vbench.components.asr.faster_whisper import FasterWhisper
from vbench.components.model_files import model_file
from vbench.components.turn_features import TurnFeatures
from vbench.paths import BUILTIN_CLIPS
from vbench.runner.worker import Worker, run_one_off_work

SPEECH = BUILTIN_CLIPS / "requests" / "audio" / "finished-03.flac"


def test_lite_smart_conforms(check):
    rows = check("lite-smart")
    assert {row["status"] for row in rows.values()} == {"pass"}
    assert "minutes" in rows["asr", "transcribes"]["detail"]
    assert float(rows["turn", "gives a probability"]["detail"]) > 0.5


def test_smart_turns_features_are_those_of_transformers(python_with, script, tmp_path):
    speech = read_file(SPEECH)
    turns = {"speech": speech, "long": np.tile(speech, 9), "short": speech[9000:9512], "silent": 0 * speech}
    np.savez(tmp_path / "in.npz", **turns)
    script(
        python_with("transformers>=5.2,<6"),
        "reference_features.py",
        tmp_path / "in.npz",
        tmp_path / "out.npz",
    )
    expected = np.load(tmp_path / "out.npz")
    for name, audio in turns.items():
        np.testing.assert_allclose(TurnFeatures()(audio), expected[name], atol=2e-4, err_msg=name)


def test_a_fine_tune_is_converted_once_and_again_when_it_changes(ready, script, tmp_path, monkeypatch):
    lite = ready("lite-smart")
    asr = lite.components["asr"]
    script(lite.python, "checkpoints/fine_tuned_whisper.py", tmp_path, asr.options["model"])
    tuned = replace(lite, components={"asr": replace(asr, options={"model": str(tmp_path)})})
    monkeypatch.setenv("VBENCH_CACHE", str(tmp_path / "cache"))

    prepared = run_one_off_work(tuned)
    with Worker(prepared) as worker:
        worker.load()
        heard = worker.call("transcribe", {}, {"clip": read_file(SPEECH)}).result["text"]
    assert "lights in the kitchen" in heard
    assert not worker.torch_imported

    # This interpreter has no CTranslate2, so it can only find the earlier conversion.
    assert (
        FasterWhisper.prepare({"model": str(tmp_path)}, tmp_path / "cache")
        == prepared.components["asr"].options
    )
    os.utime(next(tmp_path.glob("*.safetensors")), (0, 0))
    assert run_one_off_work(tuned).components["asr"].options != prepared.components["asr"].options
    assert len(list((tmp_path / "cache").iterdir())) == 2


def test_a_folder_without_weights_says_what_it_needs(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"needs model\.bin"):
        FasterWhisper.prepare({"model": str(tmp_path)}, tmp_path)


def test_a_missing_or_ambiguous_file_is_never_replaced_by_another(tmp_path):
    for name in ("a/amy.onnx", "b/amy.onnx", "b/joe.onnx"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert model_file(str(tmp_path), "joe.onnx") == Path(tmp_path, "b/joe.onnx")
    with pytest.raises(ValueError, match="2 files"):
        model_file(str(tmp_path), "amy.onnx")
    with pytest.raises(FileNotFoundError, match=r"no jo\.onnx\. It has: .*joe\.onnx"):
        model_file(str(tmp_path), "jo.onnx")
