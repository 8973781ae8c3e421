"""Files that a release wrote keep opening, with the same figures. Never regenerate them."""

from pathlib import Path

import pytest

import vbench as api

V1 = Path(__file__).parent / "v1"


@pytest.mark.parametrize(
    ("name", "turns", "timer_ms", "smart_ms"), [("run", 24, 1908, 766), ("submission.json", 48, 1875, 749)]
)
def test_version_1_opens_whole(name, turns, timer_ms, smart_ms, tmp_path):
    result = api.load(V1 / name)
    assert result.status == {"lite-timer": "ok", "lite-smart": "ok"}
    assert len(result.turns) == 2 * turns
    medians = [round(result.figure(stack, "loop.first_audio_ms.p50").value) for stack in result.status]
    assert medians == [timer_ms, smart_ms]
    for metric in (
        "wer",
        "wer_whole_clip",
        "asr_ms.mean",
        "cold_first_audio_ms",
        "load_s",
        "peak_footprint_mib",
    ):
        assert result.figure("lite-smart", f"loop.{metric}").value > 0
    assert "answers sooner" in result.report(tmp_path / "report.html").read_text()
