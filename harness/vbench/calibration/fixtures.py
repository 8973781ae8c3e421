"""Writes clips and stacks whose right answers are known."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import tomli_w

from vbench.worker.settings import RATE

_SCRIPTED = "vbench.components.scripted"


def tone_clip(
    folder: Path,
    name: str,
    bursts: Sequence[tuple[float, float]] = ((0.096, 0.416),),
    *,
    level: float = 0.3,
    tail_s: float = 0.4,
    noise_dbfs: float | None = None,
    rate: int = RATE,
    **labels: Any,
) -> dict[str, Any]:
    """Writes a clip that is loud in each (start, end), and returns its manifest row."""
    times = np.arange(round((bursts[-1][1] + tail_s) * rate)) / rate
    loud = np.any([(times >= start - 1e-9) & (times < end - 1e-9) for start, end in bursts], axis=0)
    samples = level * np.sin(2 * np.pi * 250 * times) * loud
    if noise_dbfs is not None:
        samples += np.random.default_rng(0).normal(0, 10 ** (noise_dbfs / 20), len(times))
    soundfile.write(folder / f"{name}.wav", samples, rate)
    row = {"audio_filepath": f"{name}.wav", "speech_end": bursts[-1][1], **labels}
    return {key: value for key, value in row.items() if value is not None}


def write_manifest(folder: Path, rows: Sequence[dict[str, Any]], name: str = "manifest") -> Path:
    path = folder / f"{name}.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def scripted_stack(folder: Path, name: str, **changes: Any) -> Path:
    """A stack that does nothing but wait out a 96 ms timer. A table with a `use` replaces its default."""
    stack: dict[str, Any] = {
        "python": sys.executable,
        "vad": {"use": f"{_SCRIPTED}:EnergyVad"},
        "turn": {"use": "timer", "wait_ms": 96},
        "asr": {"use": f"{_SCRIPTED}:FixedRecogniser"},
        "brain": {"use": "echo"},
        "tts": {"use": f"{_SCRIPTED}:ToneVoice"},
    }
    for key, change in changes.items():
        merges = isinstance(change, dict) and "use" not in change
        stack[key] = {**stack.get(key, {}), **change} if merges else change
    path = folder / f"{name}.toml"
    path.write_text(tomli_w.dumps(stack), encoding="utf-8")
    return path
