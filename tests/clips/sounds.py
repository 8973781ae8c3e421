"""Sounds whose times and levels are known."""

import json

import numpy as np
import soundfile

RATE = 16_000


def bursts(*spans, length, rate=RATE, noise_dbfs=None, hz=440, amplitude=0.3):
    time = np.arange(round(length * rate)) / rate
    sounding = sum((time >= start) & (time < end) for start, end in spans)
    audio = amplitude * np.sin(2 * np.pi * hz * time) * sounding
    if noise_dbfs is not None:
        audio += np.random.default_rng(0).normal(0, 10 ** (noise_dbfs / 20), len(audio))
    return audio.astype(np.float32)


def save(path, audio=None, rate=RATE):
    path.parent.mkdir(parents=True, exist_ok=True)
    audio = bursts((0.2, 0.7), length=1) if audio is None else audio
    soundfile.write(path, audio, rate, "FLOAT" if path.suffix == ".wav" else None)
    return path


def manifest(folder, *rows):
    path = folder / "manifest.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def dbfs(audio):
    return 10 * np.log10(np.mean(np.square(audio, dtype=np.float64)))
