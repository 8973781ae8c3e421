"""The smallest whole agent: it waits for a pause, then plays back what it heard."""

import numpy as np

RATE = 16_000
LOUD = 0.01


class Parrot:
    def __init__(self, wait_ms: float = 640):
        # Load models here: this runs once a process.
        self.wait_samples = wait_ms * RATE / 1000

    def start(self, output):
        self.output = output
        self.frames = []
        self.quiet_samples = 0

    def hear(self, frame):
        loud = np.sqrt(np.mean(frame**2)) > LOUD
        self.quiet_samples = 0 if loud else self.quiet_samples + len(frame)
        if loud and not self.frames:
            self.output.silence()
        if loud or self.frames:
            self.frames.append(frame)
        if self.frames and self.quiet_samples >= self.wait_samples:
            self.output.event("commit")  # Optional.
            self.output.play(np.concatenate(self.frames), RATE)
            self.frames = []

    def stop(self):
        pass
