"""Reads the table of a suite that plays texts, not clips."""

from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from vbench.errors import UserError
from vbench.suites.suite import Request
from vbench.tables import read_table, refuse

MOST_TEXTS = 10_000


def read_texts(
    path: Path, columns: Collection[str], request: Request
) -> list[tuple[str, int, dict[str, Any]]]:
    """Each row's id, line and cells. --limit takes the first rows."""
    problems: list[str] = []
    found: dict[str, tuple[str, int, dict[str, Any]]] = {}
    for line, row in read_table(path, ("id", "text", *columns), required=("text",), problems=problems):
        for column in row.keys() - {"id", "text", *columns}:
            # Other columns are notes. But a misspelt `must` would check nothing, and pass.
            if meant := get_close_matches(column.lower(), columns, n=1, cutoff=0.7):
                raise UserError(f"{path}, line {line}: unknown column '{column}'. Did you mean '{meant[0]}'?")
        name = str(row.get("id") or "").strip() or f"text-{len(found) + 1}"
        if not isinstance(row.get("text"), str) or not any(map(str.isalnum, row["text"])):
            problems.append(f"{path}, line {line}: text holds no words. Fill it in, or remove the row.")
        elif name in found:
            problems.append(f"{path}, line {line}: duplicate id '{name}', first on line {found[name][1]}.")
        else:
            found[name] = (name, line, row | {"text": row["text"].replace("\xa0", " ").strip()})
        if len(found) > MOST_TEXTS:
            raise UserError(f"{path} has more than {MOST_TEXTS:,} rows, which is the limit. Split it.")
    refuse(problems)
    if not found:
        raise UserError(f"{path} holds no rows. Give a table with a `text` column.")
    return list(found.values())[: request.limit]
