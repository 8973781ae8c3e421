import shutil

import pytest
from playwright.sync_api import sync_playwright

from scripted import compare, scripted_stack, turns_of, write_manifest
from vbench.results.run import load_run
from vbench.suites.turns.sweep import sweep_run

TEXT = "<img src=x onerror=alert(1)> call um"


@pytest.fixture(scope="module")
def run(vbench, tmp_path_factory, detector_stack, scored_clip):
    folder = tmp_path_factory.mktemp("turns")
    rows = [
        scored_clip(folder, "plain", [0.9]),
        scored_clip(folder, "doubted", [0.3]),
        scored_clip(folder, "waited", [0.2, 0.8], pauses=None, speech_end=None),
        scored_clip(folder, "fooled", [0.7, 0.9], kind="filler", synthesized=True, text=TEXT),
        scored_clip(folder, "resumed", [0.6, 0.9], 0.32, kind="bare", synthesized=True),
        scored_clip(folder, "held", [0.1], finished=False),
        scored_clip(folder, "answered", [0.85], finished=False),
        scored_clip(folder, "quiet", [0.005]),
    ]
    timer = scripted_stack(folder, "timer", turn={"wait_ms": 500})
    smart = detector_stack(folder, "smart", delay_ms=50, max_wait_ms=1000)
    clips = write_manifest(folder, rows)
    figures = compare(vbench, folder / "run", timer, smart, "--suite", "turns", "--clips", clips)
    return folder / "run", {stack: own["metrics"] for stack, own in figures["stacks"].items()}


def by_clip(folder, stack, suite="turns"):
    return {row["clip"].removesuffix(".wav"): row for row in turns_of(folder, stack, suite)}


def test_each_turn_has_the_outcome_and_delay_that_its_scores_imply(run):
    turns = by_clip(run[0], "smart")
    assert {clip: row["outcome"] for clip, row in turns.items()} == {
        **dict.fromkeys(["plain", "doubted", "waited", "resumed"], "ended"),
        **dict.fromkeys(["fooled", "answered"], "cut off"),
        "held": "held",
        "quiet": "missed",
    }
    assert 320 + 50 <= turns["plain"]["delay_ms"] < 1000
    assert turns["doubted"]["delay_ms"] == pytest.approx(1024, abs=16)
    assert [clip for clip, row in turns.items() if row["timed_out"]] == ["doubted"]
    assert turns["fooled"]["delay_ms"] is turns["held"]["delay_ms"] is None


def test_rates_by_kind_and_length_of_pause(run):
    timer, smart = ({name: m["value"] for name, m in run[1][stack].items()} for stack in ("timer", "smart"))
    assert timer["turns.delay_ms.p50"] == pytest.approx(512, abs=16)
    assert (timer["turns.cutoff_rate"], smart["turns.cutoff_rate"]) == (4 / 8, 2 / 8)
    assert (timer["turns.timeout_rate"], smart["turns.timeout_rate"]) == (None, 1 / 6)
    expected = {
        "source=human": 1 / 6,
        "source=synthesized": 1 / 2,
        "pause_kind=filler": 1,
        "pause_kind=bare": 0,
        "pause_kind=natural": 0,
        "pause_kind=unfinished": 1 / 2,
        "pause_length=0-0.5s": 0,
        "pause_length=0.5-1s": 1 / 2,
    }
    assert {group: smart[f"turns.cutoff_rate[{group}]"] for group in expected} == expected


def test_the_detector_is_judged_on_every_long_pause_and_end(run):
    timer, smart = run[1]["timer"], run[1]["smart"]
    ends, others = [0.9, 0.3, 0.8, 0.9, 0.9], [0.2, 0.7, 0.6, 0.1, 0.85]
    assert smart["turns.auc"]["value"] == pytest.approx(sum(e > o for e in ends for o in others) / 25)
    assert [smart[f"turns.auc{part}"]["n"] for part in ("", "_human", "_synthesized")] == [10, 6, 4]
    assert smart["turns.auc_after_1000ms"]["value"] == 0.5
    assert smart["turns.pause_fire_rate"]["value"] == pytest.approx(2 / 3)
    assert smart["turns.end_unfinished_rate"]["value"] == pytest.approx(1 / 5)
    assert smart["turns.detector_ms.p50"]["value"] >= 50
    assert timer["turns.auc"]["value"] is timer["turns.detector_ms.p50"]["value"] is None


def test_a_stored_run_sweeps_to_the_figures_of_each_stack(run):
    rows = sweep_run(load_run(run[0]), by=None)
    for stack, policy in (("timer", (500, None, None)), ("smart", (300, 0.5, 1000))):
        own = [row for row in rows if row["stack"] == stack]
        (row,) = (row for row in own if (row["wait_ms"], row["threshold"], row["max_wait_ms"]) == policy)
        for column in ("cutoff_rate", "missed_rate", "timeout_rate", "delay_ms.mean", "delay_ms.p95"):
            name = column.replace("_ms.", "_") + "_ms" * ("delay" in column)
            assert row[name] == pytest.approx(run[1][stack][f"turns.{column}"]["value"])
        assert {row["ends_by"] for row in own} == {"timer", "detector" if stack == "smart" else "timer"}
    apart = {(row["source"], row["turns"]) for row in sweep_run(load_run(run[0]), "timer")}
    assert apart == {("human", 6), ("synthesized", 2)}


def test_the_report_draws_each_kind_of_speech_apart_and_plays_the_cut_offs(run):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((run[0] / "report.html").as_uri())
        for source in ("human", "synthesized"):
            frontier = page.get_by_role("img", name=f"Delay against cut-offs, {source} speech")
            assert "Plain timers" in frontier.text_content()
        assert "synthesized speech, smart's detector fires in 2 of 2 pauses" in page.inner_text("body")
        card = page.locator("article", has_text=TEXT)
        assert card.locator("img").count() == 0
        page.wait_for_function("[...document.querySelectorAll('audio')].every(audio => audio.readyState > 0)")
        until_cut, whole = card.locator("audio").evaluate_all("all => all.map(audio => audio.duration)")
    assert whole - until_cut > 0.5


def test_the_loop_agrees(vbench, tmp_path, detector_stack, scored_clip):
    rows = [
        scored_clip(tmp_path, "doubted", [0.3]),
        scored_clip(tmp_path, "fooled", [0.7, 0.9]),
        scored_clip(tmp_path, "resumed", [0.7, 0.9], 0.128),
    ]
    stack = detector_stack(tmp_path, "s", delay_ms=150, wait_ms=96, max_wait_ms=500)
    compare(
        vbench, tmp_path / "run", stack, "--suite", "turns,loop", "--clips", write_manifest(tmp_path, rows)
    )
    swept, played = (by_clip(tmp_path / "run", "s", suite) for suite in ("turns", "loop"))
    for turns in (swept, played):
        assert [clip for clip, row in turns.items() if row["cut_off"]] == ["fooled"]
    for clip in ("doubted", "resumed"):
        # A busy machine may add two more frames.
        assert swept[clip]["delay_ms"] == pytest.approx(played[clip]["turn_end_ms"], abs=96)


def test_push_to_talk_is_refused(vbench, tmp_path):
    stack = scripted_stack(tmp_path, "s", turn={"use": "push-to-talk"})
    done = vbench("compare", stack, "--suite", "turns", "--limit", 1, "--out", tmp_path / "run", expect=2)
    assert "never decides" in done.stderr


def test_smart_turn_on_real_calls(vbench, data, tmp_path):
    clips = data / "turns-harper-valley" / "manifest.jsonl"
    how = ("--suite", "turns", "--clips", clips, "--option", "trailing_silence=false")
    metrics = compare(vbench, tmp_path / "run", "lite-smart", *how)["stacks"]["lite-smart"]["metrics"]
    fires = metrics["turns.pause_fire_rate"]
    assert fires["n"] == pytest.approx(14, abs=1)
    assert fires["value"] * fires["n"] == pytest.approx(8, abs=2.1)
    assert metrics["turns.auc_after_1000ms"]["value"] is None
