import re
import time
from pathlib import Path

import numpy as np
import soundfile

from scripted import scripted_stack, tone_clip
from vbench.clips.sets import load_clips
from vbench.paths import BUILTIN_CLIPS

SPEECH = BUILTIN_CLIPS / "requests/audio/finished-19.flac"
VOICES = Path(__file__).parents[1] / "barge_in" / "voices.py"


def sounding_s(recording):
    samples = np.frombuffer(data := recording.read_bytes(), np.float32, len(data) // 640 * 160)
    return (np.abs(samples).reshape(-1, 160).max(axis=1) > 0.005).sum() / 100


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_clip_is_answered_and_speech_interrupts_the_reply(sound, tmp_path):
    words, rate = soundfile.read(SPEECH, start=4800, stop=36800)
    soundfile.write(tmp_path / "voice.wav", np.tile(words / 3, 30), rate)
    voice = {"use": f"{VOICES}:RecordedVoice", "path": "./voice.wav"}
    tables = {"turn": {"wait_ms": 480}, "asr": {"delay_ms": 100}, "tts": voice}
    stack = scripted_stack(tmp_path, "long", vad={"level": 0.003}, barge_in={"speech_ms": 96}, **tables)
    speaker = tmp_path / "speaker.raw"
    sound.listen(speaker)
    talk = sound.start("talk", stack, "--save", tmp_path / "saved")
    talk.expect("Listening")
    sound.speak(SPEECH)
    talk.expect("You:   hello there\nAgent: hello there\n")
    talk.expect("remainder")
    wait_until(lambda: sounding_s(speaker) > 0.6)

    sound.speak(SPEECH)
    talk.expect("(interrupted)")
    talk.expect("remainder")
    before = sounding_s(speaker)
    wait_until(lambda: sounding_s(speaker) > before + 0.3)
    assert talk.ctrl_c() == 0

    # The first reply would have lasted a minute, yet the speaker fell silent before the second.
    samples = np.frombuffer(data := speaker.read_bytes(), np.float32, len(data) // 4)
    assert np.diff(np.flatnonzero(np.abs(samples) > 0.005)).max() > 0.5 * 16000
    first, recognition = map(int, re.search(r"first audio (\d+) ms.*recognition (\d+)", talk.output).groups())
    assert recognition >= 100
    assert first >= 400
    saved = load_clips(str(tmp_path / "saved")).clips
    assert [(clip.text, clip.extra["heard_as"]) for clip in saved] == [(None, "hello there")] * 2


def test_without_a_canceller_the_microphone_is_muted_and_nothing_is_stored(sound, tmp_path):
    stack = scripted_stack(tmp_path, "long", tts={"seconds": 60}, barge_in={"grace_ms": 0})
    clip = tmp_path / tone_clip(tmp_path, "tone", [(0.1, 0.7)], tail_s=0.3)["audio_filepath"]
    before = set(tmp_path.iterdir())
    talk = sound.start("talk", stack, "--no-aec", cwd=tmp_path)
    talk.expect("gives only silence")
    sound.speak(clip)
    talk.expect("first audio")
    sound.speak(clip)
    time.sleep(0.3)
    assert talk.ctrl_c() == 0
    assert "interrupted" not in talk.output
    assert talk.output.count("You:") == 1
    assert set(tmp_path.iterdir()) == before


def test_a_failed_turn_is_shown_and_a_dead_worker_ends_the_talk(sound, tmp_path):
    (tmp_path / "asr.py").write_text(
        "import os\n"
        "class Asr:\n"
        "    calls = 0\n"
        "    def transcribe(self, audio):\n"
        "        self.calls += 1\n"
        "        if self.calls == 1: raise RuntimeError('bad \\x1b[2J day')\n"
        "        os._exit(7)\n"
    )
    clip = tmp_path / tone_clip(tmp_path, "tone", tail_s=0.1)["audio_filepath"]
    talk = sound.start("talk", scripted_stack(tmp_path, "frail", asr={"use": "asr.py:Asr"}), "--headphones")
    talk.expect("Listening")
    sound.speak(clip)
    talk.expect("This turn failed: asr: RuntimeError: bad \\x1b[2J day")
    sound.speak(clip)
    assert talk.finish() == 3
    assert "exited with code 7" in talk.output


def test_missing_devices_get_their_remedy(vbench, pulse, tmp_path):
    stack = scripted_stack(tmp_path, "plain")
    assert ": default" in vbench("talk", stack, "--input", "studio", env=pulse, expect=2).stderr

    no_devices = pulse | {"PULSE_SERVER": f"unix:{tmp_path}/absent"}
    assert "no microphone. Connect one" in vbench("talk", stack, env=no_devices, expect=2).stderr

    (tmp_path / "sitecustomize.py").write_text(
        "import ctypes.util; ctypes.util.find_library = lambda _: None"
    )
    no_library = pulse | {"PYTHONPATH": str(tmp_path)}
    assert "apt install libportaudio2" in vbench("record", tmp_path / "set", env=no_library, expect=2).stderr
    assert not (tmp_path / "set").exists()
