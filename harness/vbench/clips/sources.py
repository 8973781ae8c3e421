"""Finds which format a file or folder is in, and reads it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from vbench.clips.entries import Entry, Findings
from vbench.clips.formats import folder, kaldi, lhotse, librispeech, manifest, parquet
from vbench.errors import UserError

MAX_FILES = 2_000_000


class Format(Protocol):
    def find(self, files: list[Path]) -> list[Path]:
        """Those of one folder's files that this format reads."""

    def read(self, path: Path, findings: Findings) -> Iterator[Entry]: ...


# In each folder, the first format that finds something reads it.
FORMATS: tuple[Format, ...] = (kaldi, lhotse, librispeech, parquet, manifest)


def read_path(path: Path, findings: Findings) -> Iterator[Entry]:
    if path.is_dir():
        sources = _search(path, findings)
    else:
        formats: tuple[Format, ...] = (*FORMATS[:-1], folder)
        sources = [(next((each for each in formats if each.find([path])), manifest), path)]
    for reader, file in sources:
        yield from reader.read(file, findings)


def _search(top: Path, findings: Findings) -> list[tuple[Format, Path]]:
    """Every listing under the folder or, if there is none, every audio file."""
    listings: list[tuple[Format, Path]] = []
    loose: list[Path] = []
    unused: list[Path] = []
    visited, count = set(), 0
    for parent, children, names in os.walk(top, followlinks=True):
        if (real := Path(parent).resolve()) in visited:
            children.clear()
            continue
        visited.add(real)
        if (count := count + len(names)) > MAX_FILES:
            raise UserError(f"{top} holds over {MAX_FILES:,} files. Name a folder or a manifest inside it.")
        children[:] = sorted(name for name in children if not name.startswith((".", "__MACOSX")))
        files = [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
        for reader in FORMATS:
            if found := reader.find(files):
                listings += [(reader, file) for file in found]
                children.clear()
                break
        else:
            loose += folder.find(files)
            unused += [file for file in files if file.suffix.lower() in (".csv", ".tsv", ".jsonl", ".xlsx")]
    if not listings:
        if unused:
            findings.notes.append(
                f"{unused[0].name} was not read as a manifest. Name it as the set to see why."
            )
        return [(folder, file) for file in loose]
    if len(listings) > 1 or listings[0][1].parent != top:
        first = listings[0][1].relative_to(top)
        findings.notes.append(f"Read {len(listings)} listing(s) inside the folder, starting with {first}.")
    return listings
