"""JSON Lines, CSV and TSV manifests, which covers NeMo, Common Voice and audiofolder."""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from vbench.clips.entries import COLUMNS, Entry, Findings
from vbench.errors import UserError
from vbench.tables import column_key, read_table

_SUFFIXES = {".jsonl", ".json", ".csv", ".tsv"}
# Common Voice ships overlapping splits side by side.
_PREFERRED = ("manifest", "metadata", "test", "validated")


def find(files: list[Path]) -> list[Path]:
    tables = [file for file in files if file.suffix.lower() in _SUFFIXES]
    for stem in _PREFERRED:
        named = [file for file in tables if file.stem.lower() == stem]
        # A broken manifest is read for its errors, but a metadata.json is often about something else.
        if found := list(filter(_lists_audio, named)) or [file for file in named if file.suffix != ".json"]:
            return _only(found)
    # A JSON file beside each recording is not a manifest, and there may be thousands.
    return _only([file for file in tables if _lists_audio(file)]) if len(tables) <= 20 else []


def read(path: Path, findings: Findings) -> Iterator[Entry]:
    columns: dict[str, int] = {}
    for line, row in read_table(path, COLUMNS, required=["audio_filepath"], problems=findings.problems):
        columns.update(dict.fromkeys(row.keys() - columns.keys(), line))
        yield Entry(path, line, row)
    absent = [spelling for spelling, name in COLUMNS.items() if name not in columns]
    for name in sorted(columns.keys() - COLUMNS.keys()):
        if meant := _misspelling_of(column_key(name), absent):
            where = f"{path}:{columns[name]}"
            findings.problems.append(f"{where}: unknown column '{name}'. Did you mean '{meant}'?")


def _misspelling_of(key: str, spellings: list[str]) -> str | None:
    """Other columns are welcome, so only a slip of the fingers counts."""
    swapped = [spelling for spelling in spellings if len(key) > 3 and sorted(spelling) == sorted(key)]
    near = swapped or get_close_matches(key, spellings, 1, 0.85)
    return next((spelling for spelling in near if not key.startswith(spelling + "_")), None)


def _only(manifests: list[Path]) -> list[Path]:
    if len(manifests) > 1:
        names = ", ".join(file.name for file in manifests)
        raise UserError(f"{manifests[0].parent} holds several manifests ({names}). Name one of them.")
    return manifests


def _lists_audio(path: Path) -> bool:
    try:
        return next(read(path, Findings()), None) is not None
    except UserError:
        return False
