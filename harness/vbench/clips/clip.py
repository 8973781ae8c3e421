"""What every clip reader produces."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True, slots=True)
class Clip:
    """One utterance. Its audio stays on disk; times are seconds from the clip's first sample."""

    id: str
    path: Path
    offset: float = 0.0
    duration: float | None = None
    text: str | None = None
    speaker: str | None = None
    language: str | None = None
    speech_end: float | None = None
    speech_end_derived: bool = False
    pauses: tuple[tuple[float, float], ...] | None = None
    finished: bool | None = None
    synthesized: bool = False
    intent: str | None = None
    slots: Mapping[str, str] | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    # One channel of the file, counted from 0; otherwise all are averaged.
    channel: int | None = None


@dataclass(frozen=True, slots=True)
class ClipSet:
    name: str
    clips: tuple[Clip, ...]
    # Covers audio, ids and labels, but not paths: equal digests mean the same test on any machine.
    digest: str
    # Built in or a named public set, so its transcripts may be shared.
    public: bool = False
    # What a user should know about the set, though it can be used.
    notes: tuple[str, ...] = ()
