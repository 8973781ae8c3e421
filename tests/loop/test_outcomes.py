import numpy as np
import pytest

from scripted import compare, component, scripted_stack, tone_clip, turns_of, write_manifest

PAUSED = [(0.096, 0.416), (1.312, 1.92)]


def values(figures, stack="s"):
    return {name.removeprefix("loop."): m["value"] for name, m in figures["stacks"][stack]["metrics"].items()}


def test_each_turn_has_one_outcome(vbench, tmp_path):
    rows = [
        tone_clip(tmp_path, "answered"),
        tone_clip(tmp_path, "paused", PAUSED),
        tone_clip(tmp_path, "quiet", level=0.005),
        tone_clip(tmp_path, "loud", level=0.9),
    ]
    stack = scripted_stack(tmp_path, "s", asr=component("Faulty", fault="raise", above=0.8))
    figures = compare(vbench, tmp_path / "run", stack, "--clips", write_manifest(tmp_path, rows), expect=3)
    rates = values(figures)
    assert [rates[f"{kind}_rate"] for kind in ("answered", "cutoff", "missed", "failed")] == [0.25] * 4
    assert figures["stacks"]["s"]["metrics"]["loop.first_audio_ms.p50"]["n"] == 1


def test_a_stack_with_a_backlog_that_acts_on_a_pause_has_cut_off(vbench, tmp_path):
    clips = write_manifest(tmp_path, [tone_clip(tmp_path, "paused", [(0, 0.32), (0.48, 0.64)])])
    stack = scripted_stack(tmp_path, "s", vad={"delay_ms": 60})
    assert values(compare(vbench, tmp_path / "run", stack, "--clips", clips))["cutoff_rate"] == 1


def test_lost_transcripts_count_as_deletions(vbench, tmp_path):
    rows = [tone_clip(tmp_path, f"c{level}", level=level, text="turn it up") for level in (0.2, 0.3, 0.005)]
    stack = scripted_stack(
        tmp_path, "s", asr=component("Words", texts={"0.2": "Turn it up.", "0.0": "turn it up"})
    )
    rates = values(compare(vbench, tmp_path / "run", stack, "--clips", write_manifest(tmp_path, rows)))
    assert rates["wer"] == pytest.approx(2 / 3)
    assert rates["missed_rate"] == pytest.approx(2 / 3)
    # The recogniser alone gets the quiet clip right: it was the VAD that lost it.
    assert rates["wer_whole_clip"] == pytest.approx(1 / 3)


def test_a_chunk_of_an_interrupted_reply_is_dropped(vbench, tmp_path):
    clips = write_manifest(tmp_path, [tone_clip(tmp_path, "c", [(0.096, 0.416), (0.64, 1.6)])])
    stack = scripted_stack(tmp_path, "s", tts={"delay_ms": 900})
    compare(vbench, tmp_path / "run", stack, "--clips", clips)
    (turn,) = turns_of(tmp_path / "run", "s")
    assert turn["outcome"] == "cut off"
    assert not turn["talked_over"]


def test_models_get_the_whole_turn_at_16_khz_on_their_own_threads(vbench, tmp_path):
    rows = [tone_clip(tmp_path, f"c{rate}", [(0.8, 1.12)], rate=rate) for rate in (8000, 16000, 48000)]
    stack = scripted_stack(
        tmp_path,
        "s",
        turn=component("Spy", folder=str(tmp_path), name="turn", wait_ms=96),
        asr=component("Spy", folder=str(tmp_path), name="asr"),
    )
    compare(vbench, tmp_path / "run", stack, "--clips", write_manifest(tmp_path, rows))
    received = list(tmp_path.glob("*.npy"))
    assert len(received) == 2 * (3 + 1)
    for path in received:
        audio = np.load(path)
        loud = np.flatnonzero(np.abs(audio) > 0.1)
        assert audio.dtype == np.float32
        assert loud[-1] - loud[0] == pytest.approx(0.32 * 16000, abs=20)
        assert loud[0] >= 0.4 * 16000
        if path.name.startswith("turn"):
            assert len(audio) - loud[-1] < 512


def test_real_stacks_answer_real_speech(vbench, data, tmp_path):
    clips = data / "turns-coffee-orders" / "manifest.jsonl"
    figures = compare(vbench, tmp_path / "run", "--clips", clips, "--limit", 2)
    timer, smart = values(figures, "lite-timer"), values(figures, "lite-smart")
    assert timer["answered_rate"] == 1
    assert timer["turn_end_ms.p50"] > 1400
    assert smart["missed_rate"] == smart["failed_rate"] == 0
    assert smart["peak_footprint_mib"] > 100
    assert (tmp_path / "run" / "report.html").stat().st_size > 10_000
