import pytest

from scripted import compare, scripted_stack, turns_of

# The second sentence is complete 8 tokens after the first.
TEXTS = """kind,text
short,Hello there.
short,Hello again.
short,Hello there!
reply,Yes. It takes a little while to write.
"""


@pytest.fixture(scope="module")
def turns(vbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tts")
    (folder / "texts.csv").write_text(TEXTS)
    voices = {
        "ample": {"seconds": 2, "delay_ms": 50, "silence_ms": 200},
        "brief": {"seconds": 0.1},
        "slow": {"seconds": 0.3, "chunks": 3, "delay_ms": 250},
    }
    options = {"texts": folder / "texts.csv", "tokens_per_s": 16, "judge": scripted_stack(folder, "judge")}
    flags = [flag for key, value in options.items() for flag in ("--option", f"{key}={value}")]
    stacks = [scripted_stack(folder, name, tts=voice) for name, voice in voices.items()]
    compare(vbench, folder / "run", *stacks, "--suite", "tts", *flags)
    return {name: turns_of(folder / "run", name, "tts") for name in voices}


def test_known_delay_silence_speed_and_words(turns):
    *whole, _ = turns["ample"]
    assert 50 <= min(turn["first_chunk_ms"] for turn in whole) < 65
    assert [turn["lead_ms"] for turn in whole] == pytest.approx([200] * 3, abs=1)
    assert max(turn["audio_s"] / turn["compute_s"] for turn in whole) == pytest.approx(2.2 / 0.05, rel=0.2)
    assert [turn["word_errors"] for turn in whole] == [0, 1, 0]


@pytest.mark.parametrize(
    ("stack", "from_brain", "from_tts", "gap_ms"),
    [("ample", 0, 0, 0), ("brief", 1, 0, 400), ("slow", 0, 5, 5 * 150)],
)
def test_gaps_and_their_cause(turns, stack, from_brain, from_tts, gap_ms):
    paced = turns[stack][-1]
    assert (paced["brain_gaps"], paced["tts_gaps"]) == (from_brain, from_tts)
    assert paced["gap_ms"] == pytest.approx(gap_ms, abs=100)


def test_piper_is_understood(vbench, tmp_path):
    figures = compare(
        vbench, tmp_path / "run", "lite-smart", "--suite", "tts", "--limit", 2, "--option", "judge=lite-smart"
    )
    metrics = figures["stacks"]["lite-smart"]["metrics"]
    assert metrics["tts.wer"]["value"] < 0.3
    assert metrics["tts.leading_silence_ms.p50"]["value"] < 150
