"""`vbench check` finds each fault that it is there to find."""

import pytest

from scripted import scripted_stack

FAULTY = """
import os
import numpy as np

class StatefulVad:
    level = 0.0
    def probability(self, frame):
        self.level = max(0.7 * self.level, min(1.0, float(np.abs(frame).max())))
        return self.level

class DeafVad:
    def probability(self, frame):
        return 0.0

class Logits:
    def probability(self, audio):
        return -3.2

class FullWindow:
    def probability(self, audio):
        return float(audio[16000] > 0)

class Normalises:
    def transcribe(self, audio):
        audio *= 2
        return "hello"

class Counts:
    calls = 0
    def transcribe(self, audio):
        self.calls += 1
        return str(self.calls)
    def facts(self):
        return {"threads": [2]}

class Crashes:
    def transcribe(self, audio):
        print("last words")
        os.abort()

class Returns:
    def reply(self, text):
        return "all at once"

class StaysCancelled:
    cancelled = False
    def reply(self, text):
        if self.cancelled:
            raise RuntimeError("still cancelled \\x1b[2J")
        yield "Paris."
    def cancel(self):
        self.cancelled = True

class Unscaled:
    sample_rate = 16000
    def stream(self, text):
        yield np.full(8000, 20000.0)

class Whispers:
    sample_rate = 16000
    def stream(self, text):
        yield np.full(8000, 0.001 / sum(c.isalpha() for c in text))

class Broken:
    def __init__(self):
        raise RuntimeError("no weights for " + os.environ["MY_API_KEY"])
"""


@pytest.fixture
def stack(tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)
    return lambda **classes: scripted_stack(
        tmp_path, "mine", **{table: {"use": f"faulty.py:{name}"} for table, name in classes.items()}
    )


@pytest.mark.parametrize(
    ("classes", "problems"),
    [
        (
            {
                "vad": "StatefulVad",
                "turn": "Logits",
                "asr": "Normalises",
                "brain": "Returns",
                "tts": "Unscaled",
            },
            {
                ("vad", "starts afresh"): "fail: one clip changes",
                ("turn", "gives a probability"): "fail: probability() gave -3.2",
                ("turn", "takes any length"): "fail: probability() gave -3.2",
                ("asr", "transcribes"): "fail: it changed its input",
                ("brain", "replies"): "fail: reply() returned a str",
                ("brain", "survives interruption"): "fail: reply() returned a str",
                ("tts", "speaks"): "fail: samples reach 20000",
            },
        ),
        (
            {
                "vad": "DeafVad",
                "turn": "FullWindow",
                "asr": "Counts",
                "brain": "StaysCancelled",
                "tts": "Whispers",
            },
            {
                ("vad", "hears speech"): "fail: speech scored 0.00",
                ("turn", "takes any length"): "fail: IndexError",
                ("asr", "states facts"): "fail: facts() must",
                ("asr", "repeats itself"): "warn: the same audio",
                ("brain", "survives interruption"): "fail: RuntimeError: still cancelled",
                ("tts", "speaks"): "fail: the audio never",
                ("tts", "takes any text"): "fail: on '...': ZeroDivisionError",
            },
        ),
    ],
)
def test_each_fault_fails_its_own_check(check, stack, classes, problems):
    rows = check(stack(**classes), expect=3)
    found = {key: f"{row['status']}: {row['detail']}" for key, row in rows.items() if row["status"] != "pass"}
    assert found.keys() == problems.keys()
    for key, start in problems.items():
        assert found[key].startswith(start)


def test_a_crash_hides_neither_its_log_nor_the_other_components(vbench, stack):
    path = stack(asr="Crashes", brain="StaysCancelled", tts="Broken")
    shown = vbench("check", path, expect=3, env={"MY_API_KEY": "hunter2hunter2"}).stdout
    assert "SIGABRT" in shown and "last words" in shown
    assert "no weights for" in shown and "hunter2" not in shown
    assert "still cancelled" in shown and "\x1b" not in shown
    assert "pass  hears speech" in shown


def test_an_unknown_table_is_bad_input(vbench):
    assert "Did you mean 'tts'?" in vbench("check", "lite-smart", "--only", "tss", expect=2).stderr
