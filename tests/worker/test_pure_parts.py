import ast
import re
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vbench.paths import PACKAGE
from vbench.redaction import Redactor
from vbench.worker.audibility import onset
from vbench.worker.endpointer import Endpointer, Signal
from vbench.worker.sentences import sentences
from vbench.worker.settings import LoopSettings
from vbench.worker.speaker import VirtualSpeaker

# Frames as text: x is speech, and a dot is silence.
FRAMES = st.lists(st.tuples(st.integers(1, 6), st.integers(1, 14)), max_size=12).map(
    lambda runs: "".join("x" * speech + "." * silence for speech, silence in runs)
)


def commits(frames, settings, verdict=0.0):
    endpointer, found = Endpointer(settings), []
    for frame in frames:
        signal = endpointer.step(float(frame == "x"))
        if signal is Signal.COMMIT or (
            signal is Signal.ASK and endpointer.judge(endpointer.speech_stop, verdict)
        ):
            found.append((endpointer.start, endpointer.position))
    return found


def expected(frames, silent_frames):
    return [match.span() for match in re.finditer(rf"xxx.*?\.{{{silent_frames}}}", frames)]


@given(FRAMES, st.integers(1, 384))
def test_a_timer_fires_on_the_frame_that_completes_its_wait(frames, wait_ms):
    assert commits(frames, LoopSettings(wait_ms=wait_ms)) == expected(frames, -(-wait_ms // 32))


@given(FRAMES, st.floats(0, 1))
def test_a_detector_chooses_between_the_wait_and_the_timeout(frames, verdict):
    settings = LoopSettings(ends_by="detector", wait_ms=96, max_wait_ms=320)
    assert commits(frames, settings, verdict) == expected(frames, 3 if verdict >= 0.5 else 10)


def test_a_verdict_on_an_earlier_pause_is_ignored():
    endpointer = Endpointer(LoopSettings(ends_by="detector", wait_ms=64))
    for probability in (1, 1, 1, 0, 0, 1, 0, 0):
        endpointer.step(probability)
    assert not endpointer.judge(3, 1.0)
    assert endpointer.judge(6, 1.0)


@pytest.mark.parametrize(
    "wanted",
    [
        ["Sure!", "It costs 3.50 dollars.", "Ask Dr. Lee, e.g. tomorrow."],
        ['He said "stop."', "So did I.", "no ending"],
        ["好的。", "明天见！"],
    ],
)
@given(size=st.integers(1, 30))
def test_sentences_do_not_depend_on_how_text_is_streamed(wanted, size):
    text = " ".join(wanted)
    assert list(sentences(text[i : i + size] for i in range(0, len(text), size))) == wanted


def test_the_first_sentence_does_not_wait_for_the_second():
    pieces = iter(["Yes.", " It", " is."])
    assert next(sentences(pieces)) == "Yes."
    assert list(pieces) == [" is."]


def tone(seconds, rate, level=0.2, hertz=110):
    return (level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


@given(st.sampled_from([8000, 22050, 48000]), st.floats(0, 1.2), st.floats(0.03, 1), st.floats(0, 3))
def test_the_onset_is_found_within_a_millisecond(rate, silence_s, level, arrival):
    speaker = VirtualSpeaker()
    hiss = np.random.default_rng(0).normal(0, 0.002, round(silence_s * rate)).astype(np.float32)
    for chunk in np.array_split(np.concatenate([hiss, tone(0.2, rate, level)]), 5):
        speaker.play(chunk, rate, arrival)
    assert speaker.first_audible() == pytest.approx(arrival + silence_s, abs=0.001)


@pytest.mark.parametrize("sound", [tone(0.04, 16000), tone(1, 16000, level=0.012)], ids=["click", "faint"])
def test_what_is_not_audible(sound):
    assert onset(np.pad(sound, 2000), 16000) is None


def test_the_worker_imports_only_the_standard_library_and_numpy():
    for path in (PACKAGE / "worker").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                name = node.module if isinstance(node, ast.ImportFrom) else node.names[0].name
                allowed = name.partition(".")[0] in {*sys.stdlib_module_names, "numpy"}
                assert allowed or name.startswith("vbench.worker"), f"{path} imports {name}"


def test_secrets_in_a_definition_are_hidden_wherever_they_appear():
    definition = {
        "brain": {
            "api_key": "short",
            "api_key_env": "MY_KEY",
            "max_tokens": 9,
            "url": "http://me:pw@localhost/v1",
        },
        "server": {"command": ["serve", "--api-key", "a-long-secret"]},
    }
    redactor = Redactor(definition)
    assert redactor.definition(definition) == {
        "brain": {
            "api_key": "[redacted]",
            "api_key_env": "MY_KEY",
            "max_tokens": 9,
            "url": "http://[redacted]@localhost/v1",
        },
        "server": {"command": ["serve", "--api-key", "[redacted]"]},
    }
    assert redactor.text("refused a-long-secret") == "refused [redacted]"


@pytest.mark.parametrize(
    "value",
    [
        ["env", "LLAMA_API_KEY=s3cr3t-value"],
        "http://localhost/v1?a=1&apikey=s3cr3t-value",
        "https://s3cr3t-value@localhost/v1",
        {"accessToken": "s3cr3t-value"},
        {"Cookie": "id=s3cr3t-value"},
        ["--api-key=s3cr3t-value"],
    ],
)
def test_other_ways_to_write_a_secret(value):
    assert "s3cr3t" not in str(Redactor({"x": value}).definition({"x": value}))


def test_a_dummy_key_that_is_a_word_makes_no_word_error():
    redactor = Redactor({"api_key": "anything"})
    assert redactor.data("anything else", speech=True) == "anything else"
    assert redactor.data("refused anything") == "refused [redacted]"
