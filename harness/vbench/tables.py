"""CSV, TSV and JSON Lines as people and spreadsheets save them."""

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import dropwhile
from pathlib import Path
from typing import Any

from vbench.errors import UserError

MAX_TEXT_MIB = 256
_HEADER_LINES = 30
_SHOWN_PROBLEMS = 20
_SEPARATORS = "\t,;|"

Row = tuple[int, dict[str, Any]]
_Cells = Iterable[tuple[int, list[str]]]


def read_table(
    path: Path,
    known_columns: Collection[str] | Mapping[str, str],
    *,
    required: Collection[str] = (),
    headerless: tuple[str, str] | None = None,
    problems: list[str] | None = None,
) -> Iterator[Row]:
    """Yields each row with its line number.

    `known_columns` are lower-case names, or a mapping from each accepted spelling to the name that rows
    should use, preferred spellings first. Other columns keep their own names. `headerless` names the two
    columns of a file that may lack a header, such as Kaldi's `text`. Unreadable rows are added to `problems`
    or, without it, raised together after the last row.
    """
    known = known_columns if isinstance(known_columns, Mapping) else {name: name for name in known_columns}
    found: list[str] = [] if problems is None else problems
    text = read_text(path)
    if re.match(r'\s*(\[\s*)?\{\s*"', text) or {".jsonl", ".json"} & set(path.suffixes[-2:]):
        yield from _json_rows(path, text, known, required, found)
    elif text.strip():
        yield from _delimited_rows(path, text, known, required, headerless, found)
    if problems is None:
        refuse(found)


def read_text(path: Path) -> str:
    limit = MAX_TEXT_MIB << 20
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            text = str(file.read(limit + 1)) if path.stat().st_size <= limit else None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8).") from None
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    if text is None or len(text) > limit:
        raise UserError(f"{path} is larger than {MAX_TEXT_MIB} MiB. Split it, or keep fewer rows.")
    if "\0" in text:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8).")
    return text


def refuse(problems: Sequence[str]) -> None:
    """Raises one error that lists the problems, if there are any."""
    shown = [printable(problem) for problem in problems[:_SHOWN_PROBLEMS]]
    if len(problems) > len(shown):
        shown.append(f"... and {len(problems) - len(shown):,} more")
    if len(problems) == 1:
        raise UserError(shown[0])
    if problems:
        raise UserError("\n  ".join([f"{len(problems):,} problems. Fix or remove these:", *shown]))


def printable(text: str) -> str:
    """The text with control codes spelled out, so that it cannot steer a terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def column_key(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def rename_columns(names: Iterable[str], known: Mapping[str, str]) -> list[str]:
    """Gives each known column its standard name. Of two spellings, the preferred one gets it."""
    renamed = [name.strip() for name in names]
    keys = [column_key(name) for name in renamed]
    taken = set()
    for spelling, name in known.items():
        if spelling in keys:
            label = name if name not in taken else f"other_{name}" if spelling == name else spelling
            renamed = [label if key == spelling else old for key, old in zip(keys, renamed, strict=True)]
            taken.add(name)
    return renamed


def _lacking(names: Collection[str], known: Mapping[str, str], required: Iterable[str]) -> str | None:
    for name in required:
        if name not in names:
            spellings = [spelling for spelling in known if known[spelling] == name]
            return (
                f"no '{name}' among the columns ({', '.join(names)[:200]}). "
                f"Name one of them {' or '.join(spellings[:4])}."
            )
    return None


def _json_rows(
    path: Path, text: str, known: Mapping[str, str], required: Collection[str], problems: list[str]
) -> Iterator[Row]:
    layouts: dict[tuple[str, ...], tuple[list[str], str | None]] = {}
    for line, value in _json_values(path, text, problems):
        if not isinstance(value, dict):
            problems.append(f'{path}:{line}: expected an object, such as {{"text": "hello"}}.')
            continue
        if (keys := tuple(value)) not in layouts:
            names = rename_columns(keys, known)
            layouts[keys] = names, _lacking(names, known, required)
        names, lack = layouts[keys]
        if lack:
            problems.append(f"{path}:{line}: {lack}")
        else:
            yield line, dict(zip(names, value.values(), strict=True))


def _json_values(path: Path, text: str, problems: list[str]) -> Iterator[tuple[int, Any]]:
    """Values one after another, on a line each or indented, bare or inside one array."""
    decode, gap = json.JSONDecoder().raw_decode, re.compile(r"[\s,]*")
    if (text := text.rstrip()).lstrip().startswith("[") and text.endswith("]"):
        text = text[:-1].replace("[", " ", 1)
    position, counted, line, failures = 0, 0, 1, 0
    while (match := gap.match(text, position)) and (position := match.end()) < len(text):
        line += text.count("\n", counted, position)
        counted = position
        try:
            value, position = decode(text, position)
        except (ValueError, RecursionError) as error:
            problems.append(f"{path}:{line}: not valid JSON ({getattr(error, 'msg', 'too large or deep')}).")
            # Each failure costs a pass over the text so far, and a file with this many is not JSON.
            if (failures := failures + 1) > _SHOWN_PROBLEMS:
                refuse(problems)
            position = text.find("\n", position) + 1 or len(text)
        else:
            yield line, value


def _delimited_rows(
    path: Path,
    text: str,
    known: Mapping[str, str],
    required: Collection[str],
    headerless: tuple[str, str] | None,
    problems: list[str],
) -> Iterator[Row]:
    head = text.split("\n", _HEADER_LINES)[:_HEADER_LINES]
    header = _find_header(head, known, optional=headerless is not None)
    if header is None and headerless:
        yield from _headerless_rows(path, text, head, headerless, problems)
        return
    if header is None:
        first = printable(next((line for line in head if line.strip()), "")[:100])
        wanted = ", ".join(required or list(known)[:3])
        raise UserError(f"{path} has no header that names its columns ({wanted}). It starts: {first}")
    skipped, separator = header
    rows = iter(_cells(path, text.split("\n", skipped)[-1], separator, skipped))
    header_line, titles = next(rows)
    names = rename_columns(titles, known)
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        refuse([f"{path}:{header_line}: two columns are named '{twice}'. Rename or remove one."])
    if lack := _lacking(names, known, required):
        refuse([f"{path}:{header_line}: {lack}"])
    while not names[-1]:
        names.pop()
    width = len(names)
    for line, cells in rows:
        if not any(cells) or cells == titles:
            continue
        if len(cells) > width and any(cells[width:]):
            problems.append(_too_wide(path, line, separator, width))
            continue
        row = dict(zip(names, cells + [""] * (width - len(cells)), strict=False))
        row.pop("", None)
        yield line, row


def _find_header(head: list[str], known: Mapping[str, str], optional: bool) -> tuple[int, str] | None:
    """The lines above the header, and the separator: whichever reading names most known columns."""
    best, header, first = (0, 0), None, True
    for index, line in enumerate(head):
        for separator in _SEPARATORS:
            keys = [column_key(cell.strip().strip('"')) for cell in line.split(separator, 1000)]
            count = len({known[key] for key in keys if key in known})
            # Where there may be no header, one known word could be a transcript.
            if not count or (optional and count < 2 and not (first and keys[0] in known)):
                continue
            if (score := (count, len(keys) if header is None or header[0] == index else 0)) > best:
                best, header = score, (index, separator)
        first = first and not line.strip()
    return header


def _headerless_rows(
    path: Path, text: str, head: list[str], names: tuple[str, str], problems: list[str]
) -> Iterator[Row]:
    key, value = names
    lines = [line for line in head if line.strip()]
    # Transcripts hold commas too, so only the mark that ends the id tells the separator.
    marks = [match[1] for line in lines if (match := re.match(r'\s*(?:"[^"]*"|[^\s,;|]+)([\s,;|])', line))]
    separator = max("\t ,;|", key=marks.count)
    if 2 * sum("\t" in line.strip() for line in lines) > len(lines):
        separator = "\t"
    elif separator == " " and path.suffix.lower() == ".csv":
        separator = max(" ,;", key=lambda mark: mark != " " and all(mark in line for line in lines))
    if separator == " ":
        for number, line in enumerate(text.split("\n"), 1):
            if cells := line.split(None, 1):
                yield number, {key: cells[0], value: cells[1].rstrip() if len(cells) > 1 else ""}
        return
    for number, cells in dropwhile(lambda row: _is_title(row[1]), _cells(path, text, separator, 0)):
        if len(cells) > 2 and any(cells[2:]):
            problems.append(_too_wide(path, number, separator, 2) + " For more columns, add a header.")
        elif any(cells):
            yield number, {key: cells[0], value: cells[1] if len(cells) > 1 else ""}


def _is_title(cells: list[str]) -> bool:
    """Above the first row. One word alone is not a title: it may be an id with an empty transcript."""
    return not any(cells) or cells[0].startswith("# ") or (" " in cells[0] and not any(cells[1:]))


def _too_wide(path: Path, line: int, separator: str, width: int) -> str:
    return f"{path}:{line}: more than {width} cells. Put text that holds {separator!r} in double quotes."


def _cells(path: Path, text: str, separator: str, skipped: int) -> _Cells:
    if '"' in text:
        # Spreadsheets quote cells, while Common Voice and LJ Speech treat a quote as any other character.
        may_be_plain = separator in "\t|"
        try:
            return _quoted_cells(path, text, separator, skipped)
        except UserError:
            if not may_be_plain:
                raise
    lines = enumerate(text.split("\n"), skipped + 1)
    return ((number, [cell.strip() for cell in line.split(separator)]) for number, line in lines)


def _quoted_cells(path: Path, text: str, separator: str, skipped: int) -> _Cells:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[tuple[int, list[str]]] = []
    line = skipped + 1
    try:
        for cells in reader:
            following = skipped + reader.line_num + 1
            if following > line + 1 and any(_swallows_rows(cell, separator) for cell in cells):
                raise csv.Error
            rows.append((line, [cell.strip() for cell in cells]))
            line = following
    except csv.Error:
        raise UserError(
            f'{path}:{line}: a quote is not closed. Put the whole cell in quotes, and write "" inside it.'
        ) from None
    return rows


def _swallows_rows(cell: str, separator: str) -> bool:
    """Whether a cell's later lines look like rows: the separator follows no space and precedes none."""
    rest = cell.partition("\n")[2]
    return separator in rest if separator in "\t|" else bool(re.search(rf"(?m)^\S+{separator}\S", rest))
