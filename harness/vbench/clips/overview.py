"""What `vbench clips` tells about a set."""

from collections import Counter
from typing import Any

from vbench.clips.clip import ClipSet

_LABELS = ("text", "speaker", "language", "speech_end", "pauses", "finished", "intent", "slots")


def overview(clip_set: ClipSet, problems: list[str]) -> dict[str, Any]:
    clips = clip_set.clips
    durations = [clip.duration for clip in clips if clip.duration is not None]
    return {
        "name": clip_set.name,
        # Part of a set is another test.
        "digest": None if problems else clip_set.digest,
        "clips": len(clips),
        "duration_s": {
            "total": round(sum(durations), 3),
            "shortest": min(durations, default=None),
            "longest": max(durations, default=None),
        },
        "speakers": len({clip.speaker for clip in clips} - {None}) or None,
        "languages": sorted({clip.language for clip in clips if clip.language}),
        "synthesized": sum(clip.synthesized for clip in clips),
        "labels": {name: sum(getattr(clip, name) is not None for clip in clips) for name in _LABELS},
        "other_columns": dict(Counter(name for clip in clips for name in clip.extra)),
        "notes": list(clip_set.notes),
        "problems": problems,
    }


def overview_lines(facts: dict[str, Any]) -> list[tuple[str, str]]:
    count, seconds = facts["clips"], facts["duration_s"]
    lines = [("Set", facts["name"]), ("Clips", f"{count:,}" + " usable" * bool(facts["problems"]))]
    if not count:
        return lines
    total = seconds["total"]
    length = f"{total / 3600:.1f} h" if total >= 3600 else f"{total / 60:.1f} min"
    labels = [name if n == count else f"{name} ({n:,})" for name, n in facts["labels"].items() if n]
    lines += [
        ("Audio", f"{length}; clips of {seconds['shortest']:.1f} to {seconds['longest']:.1f} s"),
        ("Synthesized", f"{facts['synthesized']:,} of {count:,}" if facts["synthesized"] else ""),
        ("Speakers", f"{facts['speakers']:,}" if facts["speakers"] else "not labelled"),
        ("Languages", ", ".join(facts["languages"])),
        ("Labels", ", ".join(labels) or "none"),
        ("Other columns", ", ".join(facts["other_columns"])),
        ("Licence", facts.get("licence", "")),
        ("Credit", facts.get("credit", "")),
        ("Digest", facts["digest"]),
        *(("Note", note) for note in facts["notes"]),
        ("Problems", "" if facts["problems"] else "none"),
    ]
    return [(name, value) for name, value in lines if value]
