"""LibriSpeech: a SPEAKER-CHAPTER.trans.txt beside each chapter's audio."""

from collections.abc import Iterator
from pathlib import Path

from vbench.clips.entries import Entry, Findings
from vbench.clips.formats.kaldi import read_keyed


def find(files: list[Path]) -> list[Path]:
    return [file for file in files if file.name.endswith(".trans.txt")]


def read(path: Path, findings: Findings) -> Iterator[Entry]:
    speaker = path.name.split("-")[0]
    folders = path.absolute().parents
    subset = folders[2].name if len(folders) > 2 and folders[1].name == speaker else None
    for key, (line, text) in read_keyed(path, findings).items():
        audio = f"{key}.wav" if (path.parent / f"{key}.wav").is_file() else f"{key}.flac"
        row = {"id": key, "audio_filepath": audio, "text": text, "speaker": speaker, "subset": subset}
        yield Entry(path, line, row)
