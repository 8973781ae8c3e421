"""Rows as a format reads them, and how they become clips."""

import json
import math
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from vbench.clips.clip import Clip

_SPELLINGS = {
    "audio_filepath": "audio file_name path audio_path audio_file filepath file_path filename file "
    "wav wav_path wav_filename",
    "id": "utt_id utterance_id clip_id utt key",
    "text": "transcript transcription sentence reference normalized_text txt",
    "speaker": "speaker_id client_id spk spk_id",
    "language": "locale lang",
    "offset": "",
    "duration": "",
    "start": "start_time",
    "end": "end_time",
    "channel": "",
    "speech_end": "",
    "speech_end_derived": "",
    "pauses": "",
    "finished": "endpoint_bool",
    "synthesized": "synthetic",
    "intent": "",
    "slots": "",
}
COLUMNS = {spelling: name for name, others in _SPELLINGS.items() for spelling in [name, *others.split()]}
_LANGUAGES = {
    **dict.fromkeys(["english", "eng"], "en"),
    **dict.fromkeys(["japanese", "jpn"], "ja"),
    **dict.fromkeys(["chinese", "mandarin", "mandarin chinese", "zho", "cmn"], "zh"),
}


@dataclass(frozen=True, slots=True)
class Entry:
    """One row, under the names in COLUMNS. `audio_filepath` is as the user wrote it."""

    source: Path
    line: int | None
    row: dict[str, Any]

    @property
    def where(self) -> str:
        return f"{self.source}:{self.line}" if self.line else str(self.source)


@dataclass(slots=True)
class Findings:
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def to_clip(entry: Entry, path: Path) -> Clip:
    """Raises ValueError, naming the field. The id stays empty where the row has none."""
    values, extra = {}, {}
    for name, value in entry.row.items():
        if value is None or name == "audio_filepath" or (value == "" and name != "text"):
            continue
        if name not in _FIELDS or (name == "channel" and not str(value).isdecimal()):
            extra[name] = sys.intern(value) if isinstance(value, str) else value
            continue
        convert, expected = _FIELDS[name]
        try:
            values[name] = convert(value)
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            raise ValueError(f"{name} is {repr(value)[:60]}, but should be {expected}.") from None
    if "start" in values:
        values.setdefault("offset", values.pop("start"))
    if "end" in values:
        values["duration"] = round(values.pop("end") - values.setdefault("offset", 0.0), 6)
    if values.get("duration", 1) <= 0:
        raise ValueError("the clip ends where it starts, or before. Correct its times.")
    return Clip(id=values.pop("id", ""), path=path, extra=extra, **values)


def is_segment(entry: Entry) -> bool:
    """Whether the row takes a part of its file. A duration alone only describes the file."""
    return any(entry.row.get(name) not in (None, "") for name in ("offset", "start", "end"))


def audio_folder(entries: list[Entry]) -> Path:
    """The folder that one manifest's paths start from: its own, or else where most of its files are.

    Common Voice counts from `clips/`, and Kaldi and Lhotse from wherever their recipe ran.
    """
    home = entries[0].source.absolute().parent
    names = [str(entry.row.get("audio_filepath")) for entry in entries[:50]]

    def found(folder: Path) -> int:
        return sum(os.path.isfile(audio_path(folder, name)) for name in names)  # noqa: PTH113 - never raises

    return home if found(home) else max([home, home / "clips", *home.parents, Path.cwd()], key=found)


def audio_path(folder: Path, name: str) -> Path:
    return folder / os.path.expanduser(name.strip().replace("\\", "/"))  # noqa: PTH111 - never raises


def language_code(value: Any) -> str:
    """Spells out the same code for the languages that scoring treats specially."""
    return _LANGUAGES.get(_text(value).lower(), _text(value))


def _seconds(value: Any) -> float:
    # A spreadsheet set to a European locale writes 1,5.
    number = float(value.replace(",", ".") if isinstance(value, str) else value)
    if isinstance(value, bool) or not math.isfinite(number) or not 0 <= number < 1e7:
        raise ValueError
    return number


def _text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise TypeError
    # Encoding refuses the half characters that JSON can spell.
    return unicodedata.normalize("NFC", " ".join(str(value).split())).encode().decode()


def _id(value: Any) -> str:
    text = _text(value)
    return PureWindowsPath(text).name if re.match(r"[/\\]|[A-Za-z]:[/\\]", text) else text


def _flag(value: Any) -> bool:
    words = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
    return words[str(value).strip().lower()]


def _parsed(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value


def _pauses(value: Any) -> tuple[tuple[float, float], ...]:
    pauses = tuple(sorted((_seconds(start), _seconds(end)) for start, end in _parsed(value)))
    if any(end <= start for start, end in pauses):
        raise ValueError
    return pauses


def _slots(value: Any) -> dict[str, str]:
    if not isinstance(slots := _parsed(value), Mapping):
        raise TypeError
    return {
        name: json.dumps(slot) if not isinstance(slot, str) else _text(slot)
        for name, slot in slots.items()
        if slot is not None
    }


_TIME = _seconds, "seconds, such as 1.5"
_FLAG = _flag, "true or false"
_FIELDS: dict[str, tuple[Callable[[Any], Any], str]] = {
    "id": (_id, "text"),
    "text": (_text, "text"),
    "speaker": (lambda value: sys.intern(_text(value)), "a name"),
    "language": (language_code, "a code, such as en"),
    "offset": _TIME,
    "duration": _TIME,
    "start": _TIME,
    "end": _TIME,
    "speech_end": _TIME,
    "channel": (int, "a number"),
    "pauses": (_pauses, "pairs of start and end in seconds, such as [[1.2, 1.9]]"),
    "speech_end_derived": _FLAG,
    "finished": _FLAG,
    "synthesized": _FLAG,
    "intent": (_text, "text"),
    "slots": (_slots, 'an object, such as {"size": "large"}'),
}
