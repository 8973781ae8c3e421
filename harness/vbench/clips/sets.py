"""Loads a clip set by name or path, and checks it before any model starts."""

import hashlib
import json
import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, groupby, islice
from pathlib import Path

from vbench.clips import hub
from vbench.clips.audio import RATE, AudioError, decode, resample
from vbench.clips.catalogue import Description, catalogue
from vbench.clips.clip import Clip, ClipSet
from vbench.clips.entries import (
    Entry,
    Findings,
    audio_folder,
    audio_path,
    is_segment,
    to_clip,
)
from vbench.clips.labels import label_speech
from vbench.clips.sample import sample
from vbench.clips.sources import read_path
from vbench.errors import UserError, suggest
from vbench.paths import BUILTIN_CLIPS
from vbench.tables import refuse

MAX_CLIPS = 500_000
# People round a file's duration, some to whole seconds.
_DURATION_SLACK_S = 1.0
_LABEL_SLACK_S = 0.05


@dataclass(slots=True)
class _Listed:
    clip: Clip
    where: str
    segment: bool
    roughly_labelled: bool = False


def load_clips(
    spec: str, *, limit: int | None = None, seed: int = 0, need_speech_end: bool = False
) -> ClipSet:
    """`spec` is a built-in name, a manifest, a folder or hf://owner/name. Raises all problems together."""
    clip_set, problems = inspect_clips(spec, limit=limit, seed=seed, need_speech_end=need_speech_end)
    refuse(problems)
    return clip_set


def inspect_clips(
    spec: str, *, limit: int | None = None, seed: int = 0, need_speech_end: bool = False
) -> tuple[ClipSet, list[str]]:
    """The usable clips, and what is wrong with the others. Only the sampled clips' audio is opened."""
    if limit is not None and limit < 1:
        raise UserError(f"--limit is {limit}, but should be 1 or more.")
    findings = Findings()
    name, description, entries = _open(str(spec), findings)
    listed = _list(entries, findings)
    if not listed and not findings.problems:
        raise UserError(f"{spec} holds no clips. Name a manifest with rows, or a folder with audio files.")
    _name_clips(listed, findings)
    if limit is not None and limit < len(listed):
        chosen = sample(
            [each.clip for each in listed], limit, seed, description.balance if description else None
        )
        listed = [listed[index] for index in chosen]
    clips, fingerprints = [], []
    # Segments of one long recording come together, and it is hashed once.
    file_digest = lru_cache(1024)(_file_digest)
    for each in listed:
        try:
            clips.append(_checked(each, need_speech_end))
            fingerprints.append(_fingerprint(each, file_digest(each.clip.path)))
        except (AudioError, ValueError) as error:
            findings.problems.append(f"{each.where}: {str(error).removeprefix(each.where + ' ')}")
    digest = hashlib.sha256(b"".join(sorted(fingerprints))).hexdigest()[:16]
    if description and description.digest not in (None, digest) and limit is None and not findings.problems:
        raise UserError(f"The built-in set '{name}' has been changed. Restore {BUILTIN_CLIPS / name}.")
    if rough := sum(each.roughly_labelled for each in listed):
        findings.notes.append(
            f"{rough:,} clip(s) are noisy, so their derived speech end may be 0.1 s or more off. "
            "Give speech_end, or use clean clips and add the noise as a condition."
        )
    if 0 < (untranscribed := sum(clip.text is None for clip in clips)) < len(clips):
        findings.notes.append(f"{untranscribed:,} clip(s) have no transcript, so they cannot be scored.")
    if wordless := sum(clip.text == "" for clip in clips):
        findings.notes.append(f"{wordless:,} clip(s) have an empty transcript: nothing is said in them.")
    clip_set = ClipSet(name, tuple(clips), digest, description is not None, tuple(findings.notes))
    return clip_set, findings.problems


def _open(spec: str, findings: Findings) -> tuple[str, Description | None, Iterable[Entry]]:
    if spec.startswith(hub.PREFIX):
        return spec, None, hub.read(spec, {})
    name, _, query = spec.partition("?")
    known = catalogue()
    path = Path(os.path.expanduser(spec))  # noqa: PTH111 - never raises
    exists = bool(spec) and os.path.exists(path)  # noqa: PTH110
    if (description := known.get(name)) and not (exists and description.how_to_get):
        if exists:
            findings.notes.append(f"This is the built-in set. For the one in this folder, write ./{spec}.")
        return spec, description, _read_described(description, query, findings)
    if not exists:
        raise UserError(f"'{spec}' is not a file, a folder or a built-in clip set. {suggest(name, known)}")
    full = path.resolve()
    generic = path.is_file() and path.name.split(".")[0].lower() in ("manifest", "metadata", "wav", "cuts")
    return (
        (full.parent.name if generic else full.name if path.is_dir() else path.stem),
        None,
        read_path(path, findings),
    )


def _read_described(description: Description, query: str, findings: Findings) -> Iterator[Entry]:
    if description.hub:
        address = description.hub + ("&" if "?" in description.hub else "?") + query
        entries = hub.read(address, description.columns)
    elif description.manifest:
        if query:
            raise UserError(f"{description.name} takes no options. Use --limit for a part of it.")
        entries = read_path(BUILTIN_CLIPS / description.manifest, findings)
    else:
        raise UserError(f"vbench cannot download {description.name}. {description.how_to_get}")
    for entry in entries:
        entry.row.update(description.constants)
        yield entry


def _list(entries: Iterable[Entry], findings: Findings) -> list[_Listed]:
    listed: list[_Listed] = []
    for _, group in groupby(entries, key=lambda entry: entry.source):
        first = list(islice(group, 50))
        folder = audio_folder(first)
        for entry in chain(first, group):
            if len(listed) == MAX_CLIPS:
                raise UserError(f"{entry.source} takes the set over {MAX_CLIPS:,} clips. Split it.")
            try:
                if not isinstance(audio := entry.row.get("audio_filepath"), str) or not audio.strip():
                    raise ValueError("audio_filepath should name an audio file.")
                listed.append(
                    _Listed(to_clip(entry, audio_path(folder, audio)), entry.where, is_segment(entry))
                )
            except ValueError as error:
                findings.problems.append(f"{entry.where}: {error}")
    return listed


def _name_clips(listed: list[_Listed], findings: Findings) -> None:
    """A clip without an id is named after its file, with as much of the path as tells the files apart."""
    unnamed = [each for each in listed if not each.clip.id]
    paths = {each.clip.path for each in unnamed}
    stems = Counter(path.stem for path in paths)
    root = os.path.commonpath([path.parent for path in paths]) if len(stems) < len(paths) else None
    for each in unnamed:
        path = each.clip.path
        name = path.stem if root is None else path.relative_to(root).as_posix()
        if root == path.anchor:
            name = f"{path.name}-{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
        name += f"@{each.clip.offset:.3f}" if each.segment else ""
        name += "" if each.clip.channel is None else f"#{each.clip.channel}"
        each.clip = replace(each.clip, id=unicodedata.normalize("NFC", name))
    seen: dict[str, _Listed] = {}
    for each in listed:
        if (first := seen.setdefault(each.clip.id, each)) is not each:
            findings.problems.append(f"{each.where}: duplicate id '{each.clip.id}', first at {first.where}.")


def _checked(listed: _Listed, need_speech_end: bool) -> Clip:
    clip = listed.clip
    audio, rate = decode(clip.path, clip.offset, clip.duration if listed.segment else None, clip.channel)
    duration = len(audio) / rate
    if not listed.segment and clip.duration is not None and abs(clip.duration - duration) > _DURATION_SLACK_S:
        raise ValueError(
            f"duration is {clip.duration:g} s, but {clip.path.name} lasts {duration:.2f} s. "
            "Correct it, or add an offset to take a part of the file."
        )
    times = {
        "speech_end": clip.speech_end or 0,
        "pauses": max((end for _, end in clip.pauses or ()), default=0),
    }
    for name, time in times.items():
        if time > duration + _LABEL_SLACK_S:
            raise ValueError(
                f"{name} reaches {time:g} s, but the clip lasts {duration:.2f} s. "
                "Give seconds from the clip's start."
            )
    clip = replace(clip, duration=duration)
    if not need_speech_end or (clip.speech_end is not None and clip.pauses is not None):
        return clip
    labels = label_speech(resample(audio, rate, RATE))
    if clip.speech_end is None:
        if labels is None:
            raise ValueError(f"no speech stands out in {clip.path.name}. Give its speech_end, or remove it.")
        listed.roughly_labelled = labels.noisy
        clip = replace(clip, speech_end=min(labels.speech_end, duration), speech_end_derived=True)
    if clip.pauses is None:
        pauses = labels.pauses if labels else ()
        clip = replace(clip, pauses=tuple(pause for pause in pauses if pause[1] < (clip.speech_end or 0)))
    return clip


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _fingerprint(listed: _Listed, audio_digest: str) -> bytes:
    """Covers what the set states. Derived labels follow from that, and so does a whole file's duration."""
    clip = listed.clip
    part = (clip.offset, clip.duration if listed.segment else None, clip.channel)
    labels = (
        clip.text,
        clip.speaker,
        clip.language,
        clip.speech_end,
        clip.pauses,
        clip.finished,
        clip.intent,
    )
    stated = [clip.id, audio_digest, part, labels, clip.slots, clip.synthesized]
    return hashlib.sha256(json.dumps(stated, sort_keys=True).encode()).digest()
