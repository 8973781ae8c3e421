"""A whole agent that sends no events, and sounds a known time after the last loud frame."""

import threading
import time

import numpy as np

RATE = 24_000
CHUNK = RATE // 50


class Streamer:
    """Like a call: noise at -46 dBFS never stops, and replies are paced. It begins while still starting."""

    def __init__(self, delay_s: float = 0.3, start_s: float = 0.4):
        self.delay_s, self.start_s = delay_s, start_s

    def start(self, output):
        self.output, self.due, self.stopped = output, None, threading.Event()
        self.thread = threading.Thread(target=self.stream)
        self.thread.start()
        time.sleep(self.start_s)

    def hear(self, frame):
        if np.abs(frame).max() > 0.1:
            self.due = self.output.now() + self.delay_s

    def stream(self):
        noise = np.random.default_rng(0)
        while not self.stopped.wait(0.002):
            if self.output.queued_s() < 0.04:
                plays_at = self.output.now() + self.output.queued_s() + np.arange(CHUNK) / RATE
                since = plays_at - (self.due or np.inf)
                tone = (
                    0.3 * np.cos(2 * np.pi * 440 * np.arange(CHUNK) / RATE) * ((since >= 0) & (since < 0.4))
                )
                self.output.play(tone + noise.normal(0, 0.005, CHUNK), RATE)

    def stop(self):
        self.stopped.set()
        self.thread.join()
