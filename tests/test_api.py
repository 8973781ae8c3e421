import asyncio
import csv
import json

import matplotlib.figure
import pandas as pd
import pytest

import vbench as api
from scripted import scripted_stack, tone_clip, write_manifest

FORMULA = '=HYPERLINK("x") <b>hi</b>'


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    clips = write_manifest(folder, [tone_clip(folder, f"c{n}", text="hello there") for n in range(3)])

    async def in_an_event_loop():
        return api.compare(
            scripted_stack(folder, "<i>s"),
            clips=clips,
            set={"asr.text": FORMULA, "turn.speculate": False},
            vary={"turn.wait_ms": [96, 416]},
            rounds=1,
            out=folder / "run",
            quiet=True,
        )

    return asyncio.run(in_an_event_loop())


def test_tables_agree_with_the_command(vbench, result):
    printed = json.loads(vbench("report", result.run.folder, "--json").stdout)
    assert api.load(result.run.folder).to_json() == printed
    quick, slow = result.status
    median = result.turns.groupby("stack")["first_audio_ms"].median()[slow]
    assert result.metrics.set_index(["stack", "metric"])["value"][slow, "loop.first_audio_ms.p50"] == median
    assert result.figure(slow, "loop.first_audio_ms.p50").value == median
    assert result.comparisons.set_index("metric")["difference"]["loop.turn_end_ms.p50"] > 200
    peak = result.memory.groupby("stack")["footprint_mib"].max()[quick]
    assert peak == pytest.approx(result.figure(quick, "loop.peak_footprint_mib").value, abs=1)


def test_audio_plots_and_display(result):
    stack = next(iter(result.status))
    reply = result.audio(stack, "c0")
    assert (reply.rate, round(len(reply.samples) / reply.rate, 1)) in {(24000, 0.5), (24000, 1.0)}
    assert result.audio(stack, "c0", "heard").rate == 16000
    assert isinstance(result.plots["loop.stages"], matplotlib.figure.Figure)
    assert result.plots["loop.stages"]._repr_png_().startswith(b"\x89PNG")
    assert "First audio" in repr(result)
    assert "&lt;i&gt;s" in result._repr_html_()
    assert "<i>" not in result._repr_html_()


def test_export_keeps_formulas_as_text(result, tmp_path):
    result.export(tmp_path)
    result.export(tmp_path, "parquet")
    with (tmp_path / "turns.csv").open(encoding="utf-8-sig") as file:
        assert {row["transcript"] for row in csv.DictReader(file)} == {f"'{FORMULA}"}
    assert set(pd.read_parquet(tmp_path / "turns.parquet")["transcript"]) == {FORMULA}


def test_gate(result):
    assert not result.gate(max={"loop.wer": 0.1}).passed


def test_score_warns_of_missing_hypotheses(tmp_path):
    (tmp_path / "ref.tsv").write_text("a\tone two\nb\tthree four\n")
    (tmp_path / "mine.tsv").write_text("a\tOne, two.\n")
    with pytest.warns(UserWarning, match="missing"):
        scores = api.score(tmp_path / "ref.tsv", tmp_path / "mine.tsv")
    assert scores.figure("mine", "asr.wer").value == 0.5
    assert len(scores.turns) == 2
    assert "WER of 50" in scores.report(tmp_path / "scores.html").read_text()


def test_mistakes_raise_user_errors(result, tmp_path):
    with pytest.raises(api.UserError, match=r"loop\.wer"):
        result.figure(next(iter(result.status)), "loop.wr")
    with pytest.raises(api.UserError, match="not a run"):
        api.load(tmp_path)
