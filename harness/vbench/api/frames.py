"""A summary as pandas tables, and their export."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from vbench.errors import UserError
from vbench.summary import Summary

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def rows(summary: Summary, kind: str) -> pd.DataFrame:
    """`kind` is one of `Metric.rows`."""
    records = [
        {"stack": stack, "suite": suite}
        | {key: item for key, item in row.items() if key not in ("stack", "suite")}
        for stack, suites in summary.tables.items()
        for suite, tables in suites.items()
        for row in tables.get(kind, ())
    ]
    return pd.DataFrame(records) if records else pd.DataFrame(columns=["stack", "suite", "trial"])


def metrics(summary: Summary) -> pd.DataFrame:
    records = [
        {
            "stack": stack,
            "metric": name,
            **asdict(estimate),
            "unit": summary.metrics[name].unit.replace("%", "fraction"),
        }
        for stack, figures in summary.figures.items()
        for name, estimate in figures.items()
    ]
    return pd.DataFrame(records).astype(dict.fromkeys(("value", "low", "high"), float))


def comparisons(summary: Summary) -> pd.DataFrame:
    columns = ["baseline", "candidate", "metric", "difference", "low", "high", "n", "verdict"]
    return pd.DataFrame(summary.to_json()["comparisons"], columns=columns)


def memory(summary: Summary) -> pd.DataFrame:
    records = [
        (p.stack, p.suite, p.round, p.id, at_s, p.load is None or at_s <= p.load.at_s, footprint, server)
        for p in (summary.run.processes if summary.run else ())
        for at_s, footprint, server in p.memory
    ]
    columns = ["stack", "suite", "round", "process", "at_s", "loading", "footprint_mib", "server_mib"]
    return pd.DataFrame(records, columns=columns).astype({"server_mib": float})


def _inert(cell: Any) -> Any:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" \n").startswith(_FORMULA_STARTS) else cell


def _one_type_a_column(table: pd.DataFrame) -> pd.DataFrame:
    """Parquet needs that, and two suites or manifests may use one name for different things."""
    mixed = [name for name in table if pd.api.types.infer_dtype(table[name]) in ("mixed", "mixed-integer")]
    return table.assign(**{str(name): table[name].map(str, na_action="ignore") for name in mixed})


def export(tables: Mapping[str, pd.DataFrame], folder: Path, kind: str) -> list[Path]:
    if kind not in ("csv", "parquet"):
        raise UserError(f"Cannot export as '{kind}'. Choose csv or parquet.")
    paths = [folder / f"{name}.{kind}" for name in tables]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, table in zip(paths, tables.values(), strict=True):
            if kind == "csv":
                # The byte-order mark is how Excel knows UTF-8.
                table.map(_inert).rename(columns=_inert).to_csv(path, index=False, encoding="utf-8-sig")
            else:
                _one_type_a_column(table).to_parquet(path, index=False)
    except OSError as error:
        raise UserError(f"Cannot export to {folder}: {error.strerror}. Choose another folder.") from None
    return paths
