"""Hugging Face data sets, streamed. Their audio is never decoded by `datasets`, which would need torch."""

import re
from collections.abc import Iterator, Mapping
from importlib import import_module
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from vbench.clips.entries import Entry, language_code
from vbench.clips.unpack import unpack
from vbench.errors import UserError, say, suggest

PREFIX = "hf://"
_OPTIONS = ("config", "split", "revision", "language", "rows")


def read(address: str, columns: Mapping[str, str]) -> Iterator[Entry]:
    """Reads `hf://owner/name?config=...&split=...`. `columns` maps our names to the publisher's."""
    name, _, query = address.removeprefix(PREFIX).removeprefix("datasets/").partition("?")
    options = dict(parse_qsl(query, keep_blank_values=True))
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name := name.rstrip("/")):
        raise UserError(f"{address} names no data set. Write hf://owner/name.")
    for option in options.keys() - _OPTIONS:
        raise UserError(f"{address}: unknown option '{option}'. {suggest(option, _OPTIONS)}")
    if not options.get("rows", "1").isdecimal() or not int(options.get("rows", 1)):
        raise UserError(f"{address}: rows should be a whole number above 0.")
    # `datasets` prefers a local folder of the same name, which must not be cached as the hub's.
    origin = str(Path(name).resolve()) if Path(name).is_dir() else name
    key = origin, sorted(options.items()), sorted(columns.items())
    return unpack(Path(name), key, lambda: _stream(name, options, columns))


def _stream(name: str, options: dict[str, str], columns: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    # In a checkout without the library, the name finds vbench's own datasets folder.
    datasets = import_module("datasets") if find_spec("datasets") else None
    if datasets is None or not hasattr(datasets, "load_dataset"):
        raise UserError("Hub data sets need the 'hub' extra. In vbench's folder: pip install '.[hub]'")
    say(f"Streaming {name} into the cache; later runs need no network.")
    try:
        splits = datasets.load_dataset(
            name, options.get("config"), revision=options.get("revision"), streaming=True
        )
        split = options.get("split") or (next(iter(splits)) if len(splits) == 1 else "test")
        if split not in splits:
            raise UserError(f"{name} has no split '{split}'. Add ?split=NAME. {suggest(split, splits)}")
        stream = splits[split]
        features = dict(stream.features or {})
        labels = {column: kind for column, kind in features.items() if isinstance(kind, datasets.ClassLabel)}
        audio = [column for column, kind in features.items() if isinstance(kind, datasets.Audio)]
        if "language" in options and features and "language" not in features:
            raise UserError(f"{name} has no column 'language'. Choose its language with ?config=NAME.")
        # Arrow batches hold the audio's bytes as they were published.
        batches = stream.with_format("arrow").iter(batch_size=16)
        rows = (row for batch in batches for row in batch.to_pylist())
        if language := options.get("language"):
            rows = (row for row in rows if language_code(row["language"] or "") == language_code(language))
        for count, row in enumerate(islice(rows, int(options["rows"]) if "rows" in options else None), 1):
            for column, kind in labels.items():
                row[column] = None if row[column] in (None, -1) else kind.int2str(row[column])
            for column in audio:
                row[column] = _fetched(row[column])
            if count % 500 == 0:
                say(f"  {count:,} clips")
            yield _renamed(name, row, columns)
    except UserError:
        raise
    except Exception as error:  # The hub, HTTP, Arrow and datasets each raise their own kinds.
        raise UserError(
            f"Cannot stream {name}: {str(error).strip()[:400] or type(error).__name__}\n"
            "Check the name and the network. A gated data set needs `hf auth login`."
        ) from None


def _fetched(audio: dict[str, Any] | None) -> dict[str, Any] | None:
    """Audio with its bytes, where the row only points at a file in the data set's repository."""
    from datasets.utils.file_utils import xopen

    if not audio or audio.get("bytes") is not None:
        return audio
    with xopen(audio["path"], "rb") as file:
        return {"bytes": file.read(), "path": audio["path"].split("::")[0]}


def _renamed(name: str, row: dict[str, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    if missing := [theirs for theirs in columns.values() if theirs not in row]:
        raise UserError(f"{name} no longer has a column '{missing[0]}'. Read it as hf://{name} instead.")
    kept = {column: value for column, value in row.items() if column not in columns.values()}
    return kept | {ours: row[theirs] for ours, theirs in columns.items()}
