import time

import pytest

from scripted import tone_clip
from vbench.clips.sets import load_clips


def take(record, sound, clip):
    record.answer("Enter: record")
    record.expect("Recording.")
    sound.speak(clip)
    time.sleep(0.3)
    record.answer("press Enter")


def test_takes_are_labelled_redone_and_kept_through_ctrl_c(sound, tmp_path):
    short = tmp_path / tone_clip(tmp_path, "short", [(0.1, 0.3)], tail_s=0.2)["audio_filepath"]
    pausing = (
        tmp_path / tone_clip(tmp_path, "pausing", [(0.1, 0.3), (0.8, 1.0)], tail_s=0.2)["audio_filepath"]
    )
    prompts, folder = tmp_path / "prompts.txt", tmp_path / "mine"
    prompts.write_bytes("\ufeffCall, um ... Zoë.\r\n\r\n[Order lunch.]\r\nStop.\r\n".encode())

    record = sound.start("record", folder, "--prompts", prompts)
    take(record, sound, short)
    record.answer("r: redo", "r")
    take(record, sound, pausing)
    record.answer("r: redo")
    take(record, sound, short)
    record.answer("r: redo", "t")
    record.answer("You said", "Soup, please.")
    record.expect("r: redo")
    assert record.ctrl_c() == 130

    first, second = load_clips(str(folder), need_speech_end=True).clips
    assert (first.text, second.text) == ("Call, um Zoë.", "Soup, please.")
    ((start, end),) = first.pauses
    assert end - start == pytest.approx(0.5, abs=0.15)
    assert first.speech_end - end == pytest.approx(0.2, abs=0.1)

    # Run again, it asks only for the rest, and leaves what is there alone.
    before = {path: path.read_bytes() for path in folder.iterdir()}
    record = sound.start("record", folder, "--prompts", prompts)
    record.expect("3/3  Stop.")
    take(record, sound, short)
    record.answer("r: redo")
    assert record.finish() == 0
    assert "1/3" not in record.output
    assert all(path.read_bytes().startswith(content) for path, content in before.items())
    assert len(load_clips(str(folder)).clips) == 3


def test_a_silent_microphone_gets_its_remedy(sound, tmp_path):
    record = sound.start("record", tmp_path / "mine")
    record.answer("Enter: record")
    record.expect("Recording.")
    time.sleep(1)
    record.answer("press Enter")
    assert record.finish() == 2
    assert "Privacy & Security > Microphone" in record.output


def test_a_folder_of_other_files_is_refused(vbench, pulse, tmp_path):
    (tmp_path / "manifest.jsonl").write_text('{"audio_filepath": "mine.wav"}\n')
    assert "Name a new folder" in vbench("record", tmp_path, env=pulse, input="", expect=2).stderr
    assert (tmp_path / "manifest.jsonl").read_text() == '{"audio_filepath": "mine.wav"}\n'
