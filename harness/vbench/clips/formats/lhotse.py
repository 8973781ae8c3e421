"""Lhotse cuts. Each supervision becomes a clip."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vbench.clips.entries import COLUMNS, Entry, Findings
from vbench.tables import read_table


def find(files: list[Path]) -> list[Path]:
    return [file for file in files if re.search(r"(^|[-_.])cuts([-_.].*)?\.jsonl?(\.gz)?$", file.name)]


def read(path: Path, findings: Findings) -> Iterator[Entry]:
    for line, cut in read_table(path, (), problems=findings.problems):
        try:
            yield from [Entry(path, line, row) for row in _rows(cut)]
        except ValueError as error:
            findings.problems.append(f"{path}:{line}: {error} Save the cuts' audio with cuts.save_audios().")
        except (KeyError, TypeError, AttributeError, IndexError):
            findings.problems.append(f"{path}:{line}: a cut needs id, start, duration and a recording.")


def _rows(cut: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "tracks" in cut or cut["recording"].get("transforms"):
        raise ValueError("this cut is mixed or transformed as it loads.")
    whole = {"id": cut["id"], "start": 0, "duration": cut["duration"]}
    for part in cut.get("supervisions") or [whole]:
        channel = part.get("channel", cut.get("channel", 0))
        channels = channel if isinstance(channel, list) else [channel]
        source = next((s for s in cut["recording"]["sources"] if set(channels) <= set(s["channels"])), None)
        if source is None or source["type"] != "file":
            raise ValueError("this cut's audio is not one file, and vbench runs no command from a clip set.")
        custom = {name: value for name, value in (part.get("custom") or {}).items() if name not in COLUMNS}
        yield custom | {
            **{name: part.get(name) for name in ("id", "duration", "text", "speaker", "language", "gender")},
            "audio_filepath": source["source"],
            "offset": round(cut["start"] + part["start"], 6),
            "channel": source["channels"].index(channels[0]) if len(channels) == 1 else None,
        }
