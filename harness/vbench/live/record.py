"""Prompts for utterances, and keeps each as a labelled clip."""

import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np

from vbench.clips.audio import resample
from vbench.clips.labels import Labels, label_speech
from vbench.errors import UserError
from vbench.live.clip_folder import ClipFolder
from vbench.live.devices import (
    BLOCK,
    DEVICE_RATE,
    LOST_DEVICE,
    SILENT_MICROPHONE,
    STALLED_S,
    Device,
    device_errors,
    portaudio,
)
from vbench.tables import printable, read_text
from vbench.worker.settings import FRAME_S, RATE, Audio

BUILTIN_PROMPTS = Path(__file__).with_name("prompts.txt")
LONGEST_TAKE_S = 120
# The key that ends a take is heard too, and would pass for the end of speech.
_KEY_PRESS_S = 0.15
_LEAST_TAIL_S = 0.1
_CLIPPED_SHARE = 0.001


def read_prompts(path: Path) -> list[str]:
    prompts = list(
        dict.fromkeys(filter(None, (" ".join(line.split()) for line in read_text(path).splitlines())))
    )
    if not prompts:
        raise UserError(f"{path} holds no prompts. Write one on each line.")
    return prompts


def _words(prompt: str) -> str | None:
    """None for a prompt in brackets, which is answered freely."""
    if prompt.startswith("[") and prompt.endswith("]"):
        return None
    return " ".join(prompt.replace("...", " ").replace("…", " ").split())


def _take(microphone: Device) -> Audio:
    blocks: list[Audio] = []
    flowing = threading.Event()

    def keep(captured: Audio, *_: object) -> None:
        flowing.set()
        if len(blocks) * FRAME_S < LONGEST_TAKE_S:
            blocks.append(captured[:, 0].copy())

    with (
        device_errors(microphone),
        portaudio().InputStream(DEVICE_RATE, BLOCK, microphone.index, 1, "float32", callback=keep),
    ):
        if not flowing.wait(STALLED_S):
            raise UserError(LOST_DEVICE)
        input("  Recording. Speak, wait a moment, then press Enter. ")
    return np.concatenate(blocks)


def _judge(audio: Audio) -> Labels | str:
    """The take's labels, or why it is of no use."""
    seconds = len(audio) / DEVICE_RATE
    if (labels := label_speech(resample(audio, DEVICE_RATE, RATE))) is None:
        return "No speech stands out. Move closer to the microphone."
    if seconds >= LONGEST_TAKE_S - _KEY_PRESS_S:
        return f"A take can last {LONGEST_TAKE_S} s at most."
    if labels.speech_end > seconds - _LEAST_TAIL_S:
        return "The take ends in sound. Wait a moment before you press Enter."
    return labels


class Recorder:
    def __init__(self, folder: ClipFolder, microphone: Device, columns: dict[str, str | None]) -> None:
        """`columns`, such as the speaker, are written with every clip."""
        self._folder, self._microphone, self._columns = folder, microphone, columns
        self._heard_sound = False

    def record(self, prompts: list[str], say: Callable[[str], None]) -> None:
        """Asks for those prompts that this speaker has not recorded yet."""
        own = (row for row in self._folder.rows if row.get("speaker") == self._columns["speaker"])
        done = {str(row.get("prompt")) for row in own}
        if done.issuperset(prompts):
            say("This speaker has recorded every prompt. Name another --speaker, or other --prompts.")
            return
        say("Speak as you would to an assistant. Pause at the dots, and answer [prompts] in your own words.")
        for number, prompt in enumerate(prompts, 1):
            if prompt not in done:
                print(f"\n{number}/{len(prompts)}  {printable(prompt)}")
                if self._ask_for(prompt) == "q":
                    return

    def _ask_for(self, prompt: str) -> str:
        while not (choice := _choose("  Enter: record   s: skip   q: quit ", "sq")):
            audio = _take(self._microphone)
            # Once it has worked, silence is a noise gate's, and only this take is lost.
            self._heard_sound |= bool(audio.any())
            if not self._heard_sound and len(audio) > DEVICE_RATE / 2:
                raise UserError(SILENT_MICROPHONE)
            audio = audio[: -round(_KEY_PRESS_S * DEVICE_RATE)]
            if isinstance(labels := _judge(audio), str):
                print(f"  {labels}")
            elif self._review(prompt, audio, labels):
                break
        return choice

    def _review(self, prompt: str, audio: Audio, labels: Labels) -> bool:
        """Whether the take was kept. Only a redo throws it away: Ctrl-C does not."""
        print(f"  {labels.speech_end - labels.speech_start:.1f} s of speech, {len(labels.pauses)} pause(s).")
        if labels.noisy:
            print("  The room is noisy, so the end of speech is only roughly known.")
        if np.mean(np.abs(audio) > 0.99) > _CLIPPED_SHARE:
            print("  It is distorted. Turn the microphone down, or move back.")
        text, choice = _words(prompt), ""
        try:
            while (choice := _choose("  Enter: keep   r: redo   t: type what you said ", "rt")) == "t":
                text = " ".join(input("  You said: ").split()) or text
        finally:
            if choice != "r":
                kind = "free" if _words(prompt) is None else "read"
                self._folder.add(
                    audio, DEVICE_RATE, labels, text=text, **self._columns, kind=kind, prompt=prompt
                )
        return choice != "r"


def _choose(question: str, letters: str) -> str:
    while (answer := input(question).strip().lower()) not in ("", *letters):
        pass
    return answer
