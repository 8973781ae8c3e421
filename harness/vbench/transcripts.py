"""Score transcripts that were made elsewhere: files of ids and text, joined by id."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vbench.analysis.text.metrics import error_columns, error_metrics
from vbench.analysis.text.scoring import Normalizer, signature
from vbench.errors import UserError
from vbench.summary import Summary, check_groups, summarize_rows
from vbench.tables import printable, read_table, refuse

MAX_CHARACTERS = 200_000

_IDS = (
    "id utt_id uttid utterance_id clip_id sample_id segment_id audio_id utt key "
    "audio_filepath audio_path audio_file path file_name filename file audio wav"
)
_TEXTS = "text transcript transcription sentence utterance"
_REFERENCES = "reference ref ground_truth"
_HYPOTHESES = "hypothesis hyp pred_text prediction pred predicted"
_LIBRISPEECH_ID = re.compile(r"(\d+)-\d+-\d+")
_AUDIO_SUFFIX = re.compile(r"\.(?:wav|flac|mp3|ogg|opus|m4a|webm|sph)$", re.IGNORECASE)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_SHOWN_RATES = ("asr.wer", "asr.wer_whisper", "asr.cer")

Rows = dict[str, dict[str, Any]]


def _columns(texts: str) -> dict[str, str]:
    spellings = {
        "id": _IDS,
        "text": texts,
        "speaker": "speaker speaker_id client_id spk spk_id",
        "language": "language lang locale",
    }
    return {spelling: name for name, names in spellings.items() for spelling in names.split()}


# A recogniser's output often repeats the reference as "text", so its own column must win.
_REFERENCE_COLUMNS = _columns(f"{_REFERENCES} {_TEXTS}")
_HYPOTHESIS_COLUMNS = _columns(f"{_HYPOTHESES} {_TEXTS} {_REFERENCES}")


@dataclass(frozen=True)
class Scores:
    summary: Summary
    signature: str
    # By system: the ids that it lacks, which count as deletions, and its ids that have no reference.
    missing: dict[str, list[str]]
    unmatched: dict[str, list[str]]

    def notes(self) -> list[str]:
        kinds = [
            (self.missing, "missing, and counted as deletions"),
            (self.unmatched, "without a reference, and not scored"),
        ]
        return [
            printable(f"{system}: {_count(ids)} {what}: {_examples(ids)}")
            for by_system, what in kinds
            for system, ids in by_system.items()
            if ids
        ]

    def to_json(self) -> dict[str, Any]:
        result = self.summary.to_json()
        for system, entry in result["stacks"].items():
            entry |= {"missing": len(self.missing[system]), "unmatched": len(self.unmatched[system])}
        return result | {"signature": self.signature}


def score_files(
    references: Path,
    hypotheses: Sequence[Path],
    normalizer: Normalizer = "spoken",
    language: str | None = None,
    by: Sequence[str] = (),
) -> Scores:
    """The first hypothesis file is the baseline. `language` applies to references that name none."""
    problems: list[str] = []
    truth = _read(references, _REFERENCE_COLUMNS, problems, text_needed=True)
    systems = [_read(path, _HYPOTHESIS_COLUMNS, problems, text_needed=False) for path in hypotheses]
    labels = _labels(references, truth, by, problems)
    refuse(problems)
    if not truth:
        raise UserError(f"{references} holds no transcripts. Each line needs an id, then the text.")
    check_groups(by, labels)

    texts = [row["text"] for row in truth.values()]
    languages = [_label(row.get("language")) or language for row in truth.values()]
    rows, missing, unmatched = {}, {}, {}
    for name, path, system in zip(_system_names(hypotheses), hypotheses, systems, strict=True):
        system = _respell_ids(system, truth)
        if system and truth.keys().isdisjoint(system):
            ids = f"It has {_examples(system)}, where they have {_examples(truth)}."
            refuse([f"{path} shares no id with the references. {ids} Give both the same ids."])
        heard = [system[key]["text"] if key in system else None for key in truth]
        missing[name] = [key for key, text in zip(truth, heard, strict=True) if text is None]
        unmatched[name] = [key for key in system if key not in truth]
        counts = error_columns(texts, heard, normalizer, languages)
        rows[name] = [label | row for label, row in zip(labels, counts, strict=True)]

    metrics = [replace(metric, headline=metric.name in _SHOWN_RATES) for metric in error_metrics("asr")]
    overall = summarize_rows(metrics, rows)
    groups = [part for column in by for part in overall.by(metrics[0], column)]
    settings = f"normaliser:{signature(normalizer)}" + (
        f" language:{printable(language)}" if language else ""
    )
    return Scores(summarize_rows(metrics + groups, rows), settings, missing, unmatched)


def _read(path: Path, columns: Mapping[str, str], problems: list[str], text_needed: bool) -> Rows:
    rows: Rows = {}
    lines: dict[str, int] = {}
    table = read_table(path, columns, required=("id", "text"), headerless=("id", "text"), problems=problems)
    for line, row in table:
        key, text = _label(row["id"]), row["text"]
        if type(text) in (int, float):
            text = row["text"] = str(text)
        if isinstance(text, str) and "\x1b" in text:
            text = row["text"] = _COLOUR_CODE.sub("", text)
        if not rows and key and _is_header(key, text, columns):
            continue
        if not key:
            problems.append(f"{path}:{line}: the id is empty, or is not text or a number.")
        elif key in lines:
            problems.append(f"{path}:{line}: duplicate id '{key[:80]}', also on line {lines[key]}.")
        elif not isinstance(text, str) and (text_needed or text is not None):
            problems.append(f'{path}:{line}: text is {repr(text)[:60]}. Write text, or "" for silence.')
        elif text and len(text) > MAX_CHARACTERS:
            problems.append(f"{path}:{line}: text is longer than {MAX_CHARACTERS:,} characters. Split it.")
        else:
            rows[key], lines[key] = row, line
    return rows


def _is_header(key: str, text: Any, columns: Mapping[str, str]) -> bool:
    """A header such as "Recording, Transcript", whose name for the ids is not one of ours."""
    return isinstance(text, str) and columns.get(text.lower()) == "text" and not any(map(str.isdigit, key))


def _label(value: Any) -> str | None:
    return str(value).strip() or None if isinstance(value, str | int | float) else None


def _labels(path: Path, truth: Rows, by: Sequence[str], problems: list[str]) -> list[dict[str, Any]]:
    """What pairs, clusters and groups each row."""
    speakers = [_label(row.get("speaker")) for row in truth.values()]
    if not any(speakers) and (kaldi := path.with_name("utt2spk")).is_file():
        lines = read_table(kaldi, (), headerless=("id", "speaker"), problems=problems)
        table = {row.get("id"): _label(row.get("speaker")) for _, row in lines}
        speakers = [table.get(key) for key in truth]
    if not any(speakers) and all(map(_LIBRISPEECH_ID.fullmatch, truth)):
        speakers = [key.partition("-")[0] for key in truth]
    labels: list[dict[str, Any]] = [
        {"trial": key, "speaker": speaker} for key, speaker in zip(truth, speakers, strict=True)
    ]
    if by:
        for label, row in zip(labels, truth.values(), strict=True):
            label |= {
                name: _label(value)
                for name, value in row.items()
                if name not in (*label, "id", "text", "clip")
            }
    return labels


def _respell_ids(system: Rows, truth: Rows) -> Rows:
    """Matches "a.wav" to "a", and "7" to "007" as a spreadsheet saves it, where only one id fits."""
    if not (strangers := [key for key in system if key not in truth]):
        return system

    def loose(key: str) -> str:
        key = _AUDIO_SUFFIX.sub("", key)
        return key.lstrip("0") if key.isdigit() else key

    candidates = {loose(key): key for key in truth if key not in system}
    ours, theirs = Counter(map(loose, truth)), Counter(map(loose, system))
    respelled = {
        key: candidates[form]
        for key in strangers
        if (form := loose(key)) in candidates and ours[form] == theirs[form] == 1
    }
    return {respelled.get(key, key): row for key, row in system.items()}


def _system_names(paths: Sequence[Path]) -> list[str]:
    """Each file's stem. Where stems clash, as much more of the path as tells them apart."""
    names = [path.stem for path in paths]
    for longer in ([f"{path.absolute().parent.name}/{path.stem}" for path in paths], map(str, paths)):
        names = [other if names.count(name) > 1 else name for name, other in zip(names, longer, strict=True)]
    return [f"{name}#{place}" if name in names[: place - 1] else name for place, name in enumerate(names, 1)]


def _count(ids: Sequence[str]) -> str:
    return "1 hypothesis" if len(ids) == 1 else f"{len(ids):,} hypotheses"


def _examples(ids: Iterable[str]) -> str:
    first = [key[:60] for key, _ in zip(ids, range(4), strict=False)]
    return ", ".join(first[:3]) + (", ..." if len(first) > 3 else "")
