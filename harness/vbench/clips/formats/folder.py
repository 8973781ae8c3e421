"""Loose audio files, each with or without a text file of the same name."""

from collections.abc import Iterator
from pathlib import Path

from vbench.clips.audio import SUFFIXES
from vbench.clips.entries import Entry, Findings
from vbench.errors import UserError
from vbench.tables import read_text


def find(files: list[Path]) -> list[Path]:
    return [file for file in files if file.suffix.lower() in SUFFIXES]


def read(path: Path, findings: Findings) -> Iterator[Entry]:
    row = {"audio_filepath": path.name}
    names = [path.stem + suffix for suffix in (".txt", ".TXT", ".lab", ".normalized.txt")] + [
        f"{path.name}.txt"
    ]
    if transcript := next(filter(Path.is_file, map(path.with_name, names)), None):
        try:
            row["text"] = read_text(transcript)
        except UserError as error:
            findings.problems.append(str(error))
    yield Entry(path, None, row)
