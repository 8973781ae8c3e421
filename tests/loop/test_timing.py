"""Known delays give known figures.

A busy machine can only add delay, so each check takes a stack's quickest turn. How small the error is,
is for `vbench calibrate` to say.
"""

import pytest

from scripted import compare, component, scripted_stack, tone_clip, tone_set, turns_of, write_manifest
from vbench.suites.common.turn_timing import STAGES

SLACK_MS = 15
DETECTOR = "vbench.components.scripted:FixedDetector"
STACKS = {
    "plain": {},
    "known": {"turn": {"wait_ms": 320}, "asr": {"delay_ms": 100}, "tts": {"delay_ms": 80}},
    "patient": {"turn": {"wait_ms": 960}},
    "leading-silence": {"tts": {"silence_ms": 200}},
    "lazy": {"tts": component("LazyVoice")},
    "slow-once": {"asr": component("SlowOnce", delay_ms=400)},
    "sure": {"turn": {"use": DETECTOR, "wait_ms": 96, "delay_ms": 45}},
    "unsure": {"turn": {"use": DETECTOR, "wait_ms": 96, "max_wait_ms": 320, "answer": 0.2}},
    "speculating": {"turn": {"wait_ms": 320, "speculate": True}, "asr": {"delay_ms": 300}},
}


@pytest.fixture(scope="module")
def run(vbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("timing")
    stacks = [scripted_stack(folder, name, **tables) for name, tables in STACKS.items()]
    figures = compare(vbench, folder / "run", *stacks, "--clips", tone_set(folder))
    return figures, {name: turns_of(folder / "run", name) for name in STACKS}


def assert_takes(turns, column, known):
    assert known - 1 <= min(turn[column] for turn in turns) <= known + SLACK_MS


@pytest.mark.parametrize(
    ("stack", "column", "known"),
    [
        pytest.param("known", "first_audio_ms", 500, id="frames arrive when their capture ends"),
        ("known", "turn_end_ms", 320),
        ("known", "asr_ms", 100),
        ("known", "tts_ms", 80),
        pytest.param(
            "patient", "first_audio_ms", 960, id="the clock starts at speech end, not at the VAD's event"
        ),
        pytest.param("leading-silence", "first_audio_ms", 296, id="leading silence is not sound"),
        ("leading-silence", "first_chunk_ms", 96),
        pytest.param("lazy", "tts_ms", 100, id="lazy work is charged to its stage"),
        pytest.param("sure", "turn_end_ms", 141, id="turn end includes the detector's compute"),
        ("sure", "detector_ms", 45),
        ("unsure", "turn_end_ms", 320),
        pytest.param("speculating", "first_audio_ms", 364, id="speculation starts two frames into silence"),
        pytest.param("speculating", "turn_end_ms", 320, id="speculation does not hasten the commit"),
    ],
)
def test_known_delay(run, stack, column, known):
    assert_takes(run[1][stack], column, known)


def test_stages_add_up_and_leave_little_over(run):
    for turns in run[1].values():
        for turn in turns:
            assert sum(turn[stage] for stage in STAGES) == pytest.approx(turn["first_audio_ms"])
        assert_takes(turns, "other_ms", 0)


def test_cold_turn_is_shown_apart(run):
    metrics = run[0]["stacks"]["slow-once"]["metrics"]
    assert metrics["loop.cold_first_audio_ms"]["value"] >= 495
    assert metrics["loop.first_audio_ms.p95"]["value"] < 400
    assert metrics["loop.first_audio_ms.p95"]["n"] == 3


def test_without_text_wer_is_null(run):
    assert run[0]["stacks"]["plain"]["metrics"]["loop.wer"] == {
        "value": None,
        "low": None,
        "high": None,
        "n": 0,
    }


def test_room_noise_is_not_speech(vbench, tmp_path):
    rows = [tone_clip(tmp_path, f"noisy{n}", noise_dbfs=-48, speech_end=None) for n in range(3)]
    compare(
        vbench, tmp_path / "run", scripted_stack(tmp_path, "s"), "--clips", write_manifest(tmp_path, rows)
    )
    turns = turns_of(tmp_path / "run", "s")
    assert all(turn["speech_end_derived"] for turn in turns)
    assert min(turn["first_audio_ms"] for turn in turns) == pytest.approx(96, abs=SLACK_MS)


def test_backlog_grows_with_the_clip(vbench, tmp_path):
    rows = [tone_clip(tmp_path, "short", [(0, 0.32)]), tone_clip(tmp_path, "long", [(0, 1.92)])]
    stack = scripted_stack(tmp_path, "s", vad={"delay_ms": 40})
    compare(vbench, tmp_path / "run", stack, "--clips", write_manifest(tmp_path, rows))
    short, long = sorted(turns_of(tmp_path / "run", "s"), key=lambda turn: turn["speech_end"])
    # The first frame comes at 32 ms, and each takes 40.
    assert short["first_audio_ms"] >= 32 + 13 * 40 - 320
    assert long["first_audio_ms"] >= 32 + 63 * 40 - 1920
    assert long["first_audio_ms"] > short["first_audio_ms"] + 200


@pytest.mark.parametrize(("flags", "played_s"), [((), 1.0), (("--realtime",), 3.2)])
def test_only_idle_time_before_the_last_second_is_skipped(vbench, tmp_path, flags, played_s):
    clips = tone_set(tmp_path, 1, bursts=[(0.1, 3.2)])
    compare(vbench, tmp_path / "run", scripted_stack(tmp_path, "s"), "--clips", clips, *flags)
    (turn,) = turns_of(tmp_path / "run", "s")
    assert played_s + 0.096 <= turn["wall_s"] < played_s + 2
