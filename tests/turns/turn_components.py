"""Detectors whose answers follow from the audio alone."""

import time

import numpy as np


class Loudness:
    """Scores the peak of the last 100 ms, so that a clip's author decides each score and silence ruins it."""

    def __init__(self, delay_ms=0):
        self.delay_ms = delay_ms

    def probability(self, audio):
        time.sleep(self.delay_ms / 1000)
        return float(np.abs(audio[-1600:]).max())


class Broken:
    def probability(self, audio):
        raise RuntimeError("bad day")
