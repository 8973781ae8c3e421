"""Parquet files, with the audio inside them or named by path."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vbench.clips.entries import Entry, Findings
from vbench.clips.unpack import unpack
from vbench.errors import UserError


def find(files: list[Path]) -> list[Path]:
    return [file for file in files if file.suffix.lower() == ".parquet"]


def read(path: Path, findings: Findings) -> Iterator[Entry]:
    stat = path.stat()
    return unpack(path, (str(path.resolve()), stat.st_size, stat.st_mtime_ns), lambda: _rows(path))


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            for batch in file.iter_batches(batch_size=16, use_threads=False):
                yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise UserError(f"{path} cannot be read as Parquet ({error}). Download or export it again.") from None
