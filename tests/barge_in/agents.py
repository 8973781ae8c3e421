"""A whole agent that hums for a while after hearing a sound, and stops at a known moment."""

import numpy as np

FRAME = 512
HUM = (0.2 * np.sin(2 * np.pi * 250 * np.arange(FRAME) / 16000)).astype(np.float32)


class Humming:
    """It stops on the `frames`-th loud frame. It sends no events, and streams silence when it is quiet."""

    def __init__(self, frames, reply_frames):
        self.frames, self.reply_frames = frames, reply_frames

    def start(self, output):
        self.output, self.loud, self.left, self.replied = output, 0, 0, False

    def hear(self, frame):
        was_loud = self.loud
        self.loud = self.loud + 1 if np.abs(frame).max() > 0.1 else 0
        if was_loud and not self.loud and not self.replied:
            self.left, self.replied = self.reply_frames, True
        if self.replied and self.loud == self.frames:
            self.left = 0
        if self.output.queued_s() < 0.1:
            # Two frames at a time, so that a busy machine leaves no gaps.
            self.output.play(np.tile(HUM, 2) * (self.left > 0), 16000)
            self.left -= 2

    def stop(self):
        pass
