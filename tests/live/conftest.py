"""A private PulseAudio daemon, whose null sinks stand in for a microphone and a speaker."""

import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil
import pytest

# The only devices that PortAudio can see. A microphone is the monitor of a sink.
ALSA = """
pcm.default {
    type asym
    playback.pcm { type pulse device speaker }
    capture.pcm { type pulse device mic.monitor }
}
"""
PATIENCE_S = 60


class Running:
    """A vbench command that is answered and interrupted as a person would."""

    def __init__(self, args, env, cwd):
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "vbench", *map(str, args)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=env,
            cwd=cwd,
            bufsize=0,
            # A shell starts background jobs with Ctrl-C ignored, and children inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )
        self.output, self._read_to, self._blocks = "", 0, queue.SimpleQueue()
        threading.Thread(target=self._drain, daemon=True).start()

    def _drain(self):
        while block := self.process.stdout.read(4096):
            self._blocks.put(block.decode(errors="replace"))
        self._blocks.put("")

    def _more(self):
        try:
            block = self._blocks.get(timeout=PATIENCE_S)
        except queue.Empty:
            pytest.fail(f"nothing follows:\n{self.output}")
        self.output += block
        return block

    def expect(self, text):
        while (found := self.output.find(text, self._read_to)) < 0:
            assert self._more(), f"ended without {text!r}:\n{self.output}"
        self._read_to = found + len(text)

    def answer(self, question, line=""):
        self.expect(question)
        self.process.stdin.write(f"{line}\n".encode())

    def ctrl_c(self):
        # Python misses a signal that falls between printing a prompt and waiting for the answer.
        while psutil.Process(self.process.pid).status() == psutil.STATUS_RUNNING:
            time.sleep(0.01)
        self.process.send_signal(signal.SIGINT)
        return self.finish()

    def finish(self):
        while self._more():
            pass
        assert "Traceback" not in self.output
        return self.process.wait(PATIENCE_S)


class Sound:
    def __init__(self, env):
        self.env, self.children = env, []

    def speak(self, path):
        command = ["paplay", "--device=mic", "--latency-msec=60", path]
        subprocess.run(command, env=self.env, check=True, timeout=PATIENCE_S)

    def listen(self, path):
        """Records the speaker as raw float32 at 16 kHz."""
        how = ["--format=float32le", "--rate=16000", "--channels=1", "--latency-msec=60"]
        with path.open("wb") as file:
            command = ["parec", "--device=speaker.monitor", *how]
            self.children.append(subprocess.Popen(command, env=self.env, stdout=file))

    def start(self, *args, cwd=None):
        running = Running(args, self.env, cwd)
        self.children.append(running.process)
        return running


@pytest.fixture(scope="session")
def pulse():
    if sys.platform != "linux" or not all(map(shutil.which, ["pulseaudio", "paplay", "parec"])):
        pytest.skip("needs Linux with pulseaudio, pulseaudio-utils, libportaudio2 and libasound2-plugins")
    # Not tmp_path: a socket's path must be short.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "alsa.conf").write_text(ALSA)
        env = os.environ | {
            "PULSE_SERVER": f"unix:{folder}/socket",
            "PULSE_COOKIE": f"{folder}/cookie",
            "ALSA_CONFIG_PATH": f"{folder}/alsa.conf",
        }
        modules = [
            *(
                f"module-null-sink sink_name={sink} rate=48000 channels=1 norewinds=1"
                for sink in ("mic", "speaker")
            ),
            f"module-native-protocol-unix socket={folder}/socket auth-anonymous=1",
        ]
        own = dict.fromkeys(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"], name)
        daemon = subprocess.Popen(
            [
                "pulseaudio",
                "-n",
                "--exit-idle-time=-1",
                "--use-pid-file=no",
                "--realtime=no",
                "--high-priority=no",
            ]
            + [f"--load={module}" for module in modules],
            env=env | own | {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/no-bus"},
            stderr=subprocess.DEVNULL,
        )
        try:
            deadline = time.monotonic() + PATIENCE_S
            while not (folder / "socket").exists():
                assert daemon.poll() is None and time.monotonic() < deadline, "pulseaudio did not start"
                time.sleep(0.02)
            yield env
        finally:
            daemon.terminate()
            daemon.wait()


@pytest.fixture
def sound(pulse):
    sound = Sound(pulse)
    yield sound
    for child in sound.children:
        child.kill()
        child.wait()
