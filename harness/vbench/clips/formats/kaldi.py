"""Kaldi data directories: wav.scp, and optionally text, segments, utt2spk and utt2lang."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vbench.clips.entries import Entry, Findings
from vbench.tables import read_text

_LABEL_FILES = {"text": "text", "speaker": "utt2spk", "language": "utt2lang"}


def find(files: list[Path]) -> list[Path]:
    return [file for file in files if file.name == "wav.scp"]


def read(path: Path, findings: Findings) -> Iterator[Entry]:
    recordings = read_keyed(path, findings)
    refused = {key for key, (_, audio) in recordings.items() if audio.endswith("|")}
    findings.problems += [
        f"{path}:{line}: this is a command, and vbench runs none from a clip set. "
        "Convert the audio once and list the files."
        for key, (line, _) in recordings.items()
        if key in refused
    ]
    labels = {name: read_keyed(path.with_name(file), findings) for name, file in _LABEL_FILES.items()}
    source = path.with_name("segments") if path.with_name("segments").is_file() else path
    utterances = recordings if source == path else read_keyed(source, findings)
    for key, (line, rest) in utterances.items():
        row: dict[str, Any] = {name: table[key][1] for name, table in labels.items() if key in table}
        recording = key
        if source != path:
            if len(cells := rest.split()) not in (3, 4) or cells[0] not in recordings:
                findings.problems.append(
                    f"{source}:{line}: expected an id, a recording in wav.scp, start, end."
                )
                continue
            recording = cells[0]
            row |= {"start": cells[1], "end": None if cells[2] in ("-1", "-1.0") else cells[2]}
            row["channel"] = cells[3] if len(cells) == 4 else None
        if recording not in refused:
            yield Entry(source, line, {"id": key, "audio_filepath": recordings[recording][1], **row})
    findings.problems += [
        f"{path.with_name('text')}:{line}: '{key}' is not in {source.name}."
        for key, (line, _) in labels["text"].items()
        if key not in utterances
    ]


def read_keyed(path: Path, findings: Findings) -> dict[str, tuple[int, str]]:
    """Each line's first word, with its line number and the rest. Empty if there is no such file."""
    table: dict[str, tuple[int, str]] = {}
    for line, text in enumerate(read_text(path).split("\n") if path.is_file() else [], 1):
        if not (cells := text.split(None, 1)):
            continue
        if cells[0] in table:
            findings.problems.append(f"{path}:{line}: id '{cells[0]}' is also on line {table[cells[0]][0]}.")
        else:
            table[cells[0]] = line, "".join(cells[1:]).strip()
    return table
