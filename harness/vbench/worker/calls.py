"""Calls a component and forces its result, so that lazy work is charged to the stage that put it off."""

import math
from collections.abc import Generator, Iterable
from typing import Any, TypeVar

import numpy as np

from vbench.worker.settings import Audio

T = TypeVar("T")


def probability_of(component: Any, audio: Audio) -> float:
    probability = float(np.asarray(component.probability(audio)).item())
    if math.isnan(probability):
        raise ValueError("probability() returned NaN")
    return probability


def transcript_of(asr: Any, audio: Audio) -> str:
    text = asr.transcribe(audio)
    if not isinstance(text, str):
        raise TypeError(f"transcribe() must return a str, not {type(text).__name__}")
    return text


def closing_stream(items: Iterable[T]) -> Generator[T, None, None]:
    """Closing this closes the component's own iterator, which stops its work."""
    yield from items


def as_audio(chunk: Any) -> Audio:
    samples = np.asarray(chunk)
    if samples.dtype.kind != "f" or np.squeeze(samples).ndim > 1:
        raise TypeError(
            f"audio must be a mono float array in [-1, 1], not {samples.dtype} of shape {samples.shape}"
        )
    if not np.isfinite(samples).all():
        raise ValueError("audio holds NaN or infinite samples")
    # A copy, since a synthesiser may fill the same buffer again.
    return np.array(samples, np.float32).reshape(-1)


def chunks_of(tts: Any, text: str) -> Generator[Audio, None, None]:
    stream = closing_stream(tts.stream(text))
    try:
        for chunk in stream:
            if (samples := as_audio(chunk)).size:
                yield samples
    finally:
        stream.close()
