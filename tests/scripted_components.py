"""Components with faults and quirks. The plain ones are in vbench.components.scripted."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np


class Words:
    """Transcribes by looking up the turn's loudness, so that it does not depend on call order."""

    def __init__(self, texts, delay_ms=0):
        self.texts, self.delay_ms = texts, delay_ms

    def transcribe(self, audio):
        time.sleep(self.delay_ms / 1000)
        return self.texts.get(f"{np.abs(audio).max():.1f}", "")


class Spy:
    """A detector or recogniser that saves what it is given, and notes the threads it is used on."""

    def __init__(self, folder, name):
        self.prefix, self.calls, self.thread = f"{folder}/{name}-{os.getpid()}", 0, threading.get_ident()

    def _save(self, audio):
        if threading.get_ident() != self.thread:
            raise RuntimeError("called on another thread")
        self.calls += 1
        np.save(f"{self.prefix}-{self.calls:03}.npy", audio)

    def probability(self, audio):
        self._save(audio)
        return 1.0

    def transcribe(self, audio):
        self._save(audio)
        return "hello there"


class SlowOnce:
    def __init__(self, delay_ms):
        self.delay_ms = delay_ms

    def transcribe(self, audio):
        time.sleep(self.delay_ms / 1000)
        self.delay_ms = 0
        return "hello there"


class LazyVoice:
    sample_rate = 16000

    class Lazy:
        def __array__(self, dtype=None, copy=None):
            time.sleep(0.1)
            return np.full(8000, 0.2, np.float32)

    def stream(self, text):
        yield self.Lazy()


class Faulty:
    """A recogniser that fails in the named way on clips louder than `above`."""

    def __init__(self, fault, above=0.0, pid_file=None):
        self.fault, self.above = fault, above
        if fault == "load":
            raise RuntimeError("no weights here")
        if pid_file:
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
            with open(pid_file, "a") as pids:  # noqa: PTH123
                pids.write(f"{os.getpid()} {child.pid} ")

    def transcribe(self, audio):
        if np.abs(audio).max() <= self.above:
            return "hello there"
        print("last words", os.environ.get("MY_API_KEY", ""))
        if self.fault == "raise":
            raise RuntimeError(f"bad day {os.environ.get('MY_API_KEY', '')}")
        if self.fault == "segfault":
            ctypes.string_at(0)
        if self.fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.fault == "hang":
            # PyDLL keeps the GIL, so that no thread of the worker can come to its own rescue.
            while True:
                ctypes.PyDLL(None).sleep(120)
        while self.fault == "flood":
            print("x" * 65536)
        return None


class LeakyBrain:
    """Leaks memory, a thread and a file with each reply, and writes down what it hears."""

    def __init__(self, log):
        self.log, self.kept = log, []

    def reply(self, text):
        self.kept += [b"x" * 2**20, open(os.devnull)]  # noqa: PTH123, SIM115
        threading.Thread(target=time.sleep, args=[600], daemon=True).start()
        if self.log == "-":
            print(text)
        else:
            with open(self.log, "a") as log:  # noqa: PTH123
                log.write(text.upper())
        yield "Noted."


class Diarist:
    """Writes down all that it heard when it is closed, and leaves even that in a buffer."""

    def __init__(self, path):
        self.path, self.heard = path, []

    def reply(self, text):
        self.heard.append(text)
        yield "Noted."

    def close(self):
        Diarist.file = open(self.path, "w")  # noqa: PTH123, SIM115
        Diarist.file.writelines(self.heard)
