"""Writes audio that arrives inside rows to the cache, once, so that every clip has a file."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

import soundfile

from vbench.clips.entries import COLUMNS, Entry
from vbench.errors import UserError
from vbench.paths import cache_dir
from vbench.tables import rename_columns

_ROWS = "rows.jsonl"
_FORMAT = 1
# In a row that carries its own audio, these tell where it was cut from.
_SOURCE_TIMES = ("offset", "start", "end")


def unpack(source: Path, key: object, rows: Callable[[], Iterable[dict[str, Any]]]) -> Iterator[Entry]:
    """Entries numbered by row. `rows` is called only if nothing is cached under `key`."""
    folder = cache_dir() / "clips" / hashlib.sha256(repr((_FORMAT, key)).encode()).hexdigest()[:24]
    if not folder.is_dir():
        try:
            _write(source, folder, rows())
        except OSError as error:
            raise UserError(f"Cannot unpack {source} into {folder.parent}: {error}.") from None
    seen: Counter[str] = Counter()
    with (folder / _ROWS).open(encoding="utf-8") as file:
        for number, line in enumerate(file, 1):
            row = json.loads(line)
            if row.pop("unpacked", False):
                row["audio_filepath"] = str(folder / row["audio_filepath"])
                # FLEURS, for one, gives every reading of a sentence the same id.
                seen[name := str(row["id"])] += 1
                row["id"] = name if seen[name] == 1 else f"{name}#{seen[name]}"
            yield Entry(source, number, row)


def _write(source: Path, folder: Path, rows: Iterable[dict[str, Any]]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    partial = Path(tempfile.mkdtemp(prefix="partial-", dir=folder.parent))
    try:
        with (partial / _ROWS).open("w", encoding="utf-8") as file:
            for number, row in enumerate(rows, 1):
                print(json.dumps(_stored(source, row, number, partial), default=str), file=file)
        try:
            partial.rename(folder)
        except OSError:
            # Another run may have finished the same work first.
            if not folder.is_dir():
                raise
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _stored(source: Path, given: dict[str, Any], number: int, folder: Path) -> dict[str, Any]:
    inside = next((name for name, value in given.items() if _is_audio(value)), None)
    known = {inside.lower(): "audio_filepath"} if inside else {}
    known |= {spelling: name for spelling, name in COLUMNS.items() if spelling not in known}
    row = dict(zip(rename_columns(given, known), given.values(), strict=True))
    if "audio_filepath" not in row:
        raise UserError(f"{source} has no audio among its columns ({', '.join(given)}). Name one 'audio'.")
    audio = row.pop("audio_filepath")
    if row.get("silence_spans"):
        try:
            row = _turn_labels(row["silence_spans"], row.get("words")) | row
        except (KeyError, TypeError, AttributeError):
            raise UserError(f"{source}:{number}: silence_spans need a start and an end each.") from None
    row = {name: value for name, value in row.items() if name in COLUMNS.values() or _worth_keeping(value)}
    audio = audio if isinstance(audio, dict) else {"bytes" if isinstance(audio, bytes) else "path": audio}
    original, file = PureWindowsPath(audio.get("path") or ""), folder / f"{number:07d}"
    if audio.get("bytes") is not None:
        file = file.with_suffix(original.suffix if re.fullmatch(r"\.\w{2,4}", original.suffix) else ".audio")
        file.write_bytes(audio["bytes"])
    elif audio.get("array") is not None:
        soundfile.write(file := file.with_suffix(".wav"), audio["array"], audio["sampling_rate"], "FLOAT")
    else:
        return row | {"audio_filepath": audio.get("path")}
    row = {f"source_{name}" if name in _SOURCE_TIMES else name: value for name, value in row.items()}
    if row.get("id") in (None, ""):
        row["id"] = original.stem or f"{source.stem}-{number}"
    return row | {"audio_filepath": file.name, "unpacked": True, "duration": None, "channel": None}


def _turn_labels(silences: list[dict[str, Any]], words: list[dict[str, Any]] | None) -> dict[str, Any]:
    """LiveKit's end-of-turn layout: the last silence ends the turn, and the others are pauses inside it."""
    *pauses, last = sorted((span["start"], span["end"]) for span in silences)
    finished = silences[-1].get("label") != "hold"
    text = " ".join(word.get("word", "").strip() for word in words or []).strip()
    return {"speech_end": last[0], "pauses": pauses, "text": text or None, "finished": finished}


def _is_audio(value: Any) -> bool:
    return isinstance(value, dict) and ("bytes" in value or {"array", "sampling_rate"} <= value.keys())


def _worth_keeping(value: Any) -> bool:
    """Only what can group results: no tables of word times, and no paths from the publisher's machine."""
    return not os.path.isabs(value) if isinstance(value, str) else isinstance(value, int | float)  # noqa: PTH117
