import pytest

from scripted import compare, component, scripted_stack, tone_clip, turns_of, write_manifest
from vbench.worker.talk_key import RELEASE_DELAY_S, TalkKey


def test_the_key_ends_the_turn_whatever_the_pauses_and_however_quiet_the_speech(vbench, tmp_path):
    rows = [
        tone_clip(tmp_path, "paused", [(0.1, 0.3), (4.0, 4.2)]),
        tone_clip(tmp_path, "quiet", level=0.005),
    ]
    asr = component("Words", texts={"0.3": "loud", "0.0": "quiet"})
    stack = scripted_stack(tmp_path, "s", turn={"use": "push-to-talk"}, asr=asr)
    compare(vbench, tmp_path / "run", stack, "--clips", write_manifest(tmp_path, rows))
    turns = turns_of(tmp_path / "run", "s")
    assert [(turn["outcome"], turn["transcript"]) for turn in turns] == [
        ("answered", "loud"),
        ("answered", "quiet"),
    ]
    assert all(1000 * RELEASE_DELAY_S <= turn["turn_end_ms"] < 1000 for turn in turns)


def test_a_loop_whose_key_nobody_holds_fails_at_once():
    with pytest.raises(ValueError, match="push-to-talk"):
        TalkKey().is_down(0.032)
