"""Finds the microphone and the speaker, and says what to do when there is none."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from vbench.errors import UserError
from vbench.tables import printable
from vbench.worker.settings import FRAME, RATE

# The one rate that every sound card offers.
DEVICE_RATE = 48_000
BLOCK = FRAME * DEVICE_RATE // RATE
# A stream that delivers nothing for this long has lost its device.
STALLED_S = 5.0

SILENT_MICROPHONE = (
    "The microphone gives only silence. On macOS, allow your terminal under System Settings > "
    "Privacy & Security > Microphone, then restart it. Otherwise unmute it, or choose another with --input."
)
LOST_DEVICE = "The audio device has stopped. Reconnect it, or choose another with --input or --output."


@dataclass(frozen=True)
class Device:
    index: int
    name: str


def portaudio() -> Any:
    """The sounddevice module."""
    try:
        import sounddevice
    except OSError:
        raise UserError(
            "PortAudio is missing. Install it: `sudo apt install libportaudio2` on Debian or Ubuntu, "
            "`sudo dnf install portaudio` on Fedora, `brew install portaudio` on macOS."
        ) from None
    return sounddevice


def find_device(kind: Literal["input", "output"], wanted: str | None) -> Device:
    """`wanted` is a number or a part of a name; without it, the system's default."""
    audio, noun = portaudio(), "microphone" if kind == "input" else "speaker"
    usable = [
        Device(each["index"], printable(each["name"]))
        for each in audio.query_devices()
        if each[f"max_{kind}_channels"]
    ]
    if not usable:
        raise UserError(
            f"There is no {noun}. Connect one, and check that the system's sound settings list it. "
            "Over SSH or in a container, run this on the machine that you sit at."
        )
    if wanted is None:
        matches = [device for device in usable if device.index == audio.default.device[kind]]
    elif wanted.isdecimal():
        matches = [device for device in usable if str(device.index) == wanted]
    else:
        matches = [device for device in usable if wanted.lower() in device.name.lower()]
        matches = [device for device in matches if wanted.lower() == device.name.lower()] or matches
    if len(matches) != 1:
        problem = f"no default {noun}" if wanted is None else f"no single {noun} called {wanted!r}"
        listing = "".join(f"\n  {device.index}: {device.name}" for device in matches or usable)
        raise UserError(f"There is {problem}. Give --{kind} one of these numbers or names:{listing}")
    with device_errors(matches[0]):
        getattr(audio, f"check_{kind}_settings")(matches[0].index, channels=1, samplerate=DEVICE_RATE)
    return matches[0]


@contextmanager
def device_errors(*devices: Device) -> Iterator[None]:
    try:
        yield
    except portaudio().PortAudioError as error:
        names = " and ".join(dict.fromkeys(device.name for device in devices))
        raise UserError(
            f"Cannot use {names} at {DEVICE_RATE // 1000} kHz ({error.args[0]}). "
            "Close any program that holds it, or choose another with --input or --output."
        ) from None
