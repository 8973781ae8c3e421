"""A folder of clips that only ever grows, one whole clip at a time."""

import json
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from vbench.clips.labels import Labels
from vbench.errors import UserError
from vbench.tables import read_table, read_text
from vbench.worker.settings import Audio


class ClipFolder:
    """`maker` is the command that writes it. Another's folder is refused, and its own is added to."""

    def __init__(self, folder: Path, maker: str) -> None:
        self.folder, self._maker = folder, maker
        self._manifest = folder / "manifest.jsonl"
        try:
            self.rows = [row for _, row in read_table(self._manifest, ())] if self._manifest.exists() else []
            folder.mkdir(parents=True, exist_ok=True)
            ours = any(row.get("made_by") == maker for row in self.rows)
            if not ours and any(not path.name.startswith(".") for path in folder.iterdir()):
                raise UserError(f"{folder} holds files that `{maker}` did not write. Name a new folder.")
        except OSError as error:
            raise self._unwritable(error) from None

    def _unwritable(self, error: OSError) -> UserError:
        return UserError(f"Cannot write to {self.folder}: {error.strerror}. Name another folder.")

    def _store_audio(self, samples: Audio, rate: int) -> str:
        """Returns the new file's name."""
        listed = {str(row.get("audio_filepath")) for row in self.rows}
        names = (f"clip-{number:03}.flac" for number in count(1))
        name = next(name for name in names if name not in listed and not (self.folder / name).exists())
        try:
            with (self.folder / name).open("xb") as file:
                soundfile.write(file, np.clip(samples, -1, 1), rate, format="FLAC")
        except OSError as error:
            raise self._unwritable(error) from None
        return name

    def add(self, samples: Audio, rate: int, labels: Labels, **columns: Any) -> None:
        row = {
            "audio_filepath": self._store_audio(samples, rate),
            **{key: value for key, value in columns.items() if value is not None},
            "duration": round(len(samples) / rate, 3),
            "speech_start": labels.speech_start,
            "speech_end": labels.speech_end,
            "speech_end_derived": True,
            "pauses": labels.pauses,
            "made_by": self._maker,
        }
        # An editor may have dropped the last line's ending.
        unended = self._manifest.exists() and read_text(self._manifest)[-1:] not in ("", "\n")
        try:
            with self._manifest.open("a", encoding="utf-8") as lines:
                lines.write("\n" * unended + json.dumps(row, ensure_ascii=False) + "\n")
        except OSError as error:
            raise self._unwritable(error) from None
        self.rows.append(row)
