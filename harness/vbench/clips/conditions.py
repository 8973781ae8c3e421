"""What a clip sounds like in noise or over a telephone, and the room tone that follows it."""

import hashlib
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from pathlib import Path

import numpy as np

from vbench.clips.audio import RATE, Audio, read_audio, read_file, resample
from vbench.clips.clip import Clip
from vbench.clips.labels import FRAME, Activity, find_activity
from vbench.errors import UserError

_NUMBER = r"[-+]?\d+(?:\.\d+)?\s*(?:db)?"
_PART = re.compile(rf"(?i)\s*(?:(clean|telephone)|(.+?)@\s*({_NUMBER}(?:\s*,\s*{_NUMBER})*))\s*(\+|,|$)")
_SNR_LIMIT_DB = 100
# Where a clip has no quiet stretch, its room tone is at least this far below its speech.
_UNKNOWN_ROOM_DB = 45
_TELEPHONE_RATE = 8000


@dataclass(frozen=True, slots=True)
class Noise:
    name: str
    digest: str
    audio: Audio = field(compare=False, repr=False)
    power: float


@dataclass(frozen=True, slots=True)
class Condition:
    noises: tuple[tuple[Noise, float], ...] = ()
    telephone: bool = False

    @property
    def name(self) -> str:
        parts = [f"{noise.name}@{snr:g}dB" for noise, snr in self.noises]
        return "+".join(parts + ["telephone"] * self.telephone) or "clean"

    @property
    def noise(self) -> str | None:
        return "+".join(noise.name for noise, _ in self.noises) or None

    @property
    def snr_db(self) -> float | None:
        """Speech against all the added noise together."""
        total = sum(10 ** (-snr / 10) for _, snr in self.noises)
        return round(-10 * math.log10(total), 6) + 0.0 if total else None

    @property
    def digest(self) -> str:
        recipe = [(noise.digest, snr) for noise, snr in self.noises], self.telephone
        return hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]


CLEAN = Condition()


def parse_condition(spec: str) -> Condition:
    conditions = _expand(spec)
    if len(conditions) > 1:
        raise UserError(f"'{spec}' names {len(conditions)} conditions. Give one here.")
    return conditions[0]


def parse_conditions(specs: Iterable[str]) -> list[Condition]:
    """Every condition named, once each and in order. `FILE@20,10` names two."""
    named: dict[str, Condition] = {}
    for condition in (condition for spec in specs for condition in _expand(spec)):
        if named.setdefault(condition.name, condition) != condition:
            raise UserError(f"Two different noise files are both called '{condition.noise}'. Rename one.")
    return list(named.values())


def _expand(spec: str) -> list[Condition]:
    conditions: list[Condition] = []
    choices: list[list[tuple[Noise, float]]] = []
    telephone, position, joiner = False, 0, "+"
    while joiner:
        if not (part := _PART.match(spec, position)):
            raise UserError(
                f"'{spec}' is not a condition. Use clean, telephone or FILE@SNR (such as kitchen.flac@10), "
                "and join them with +."
            )
        word, file, snrs, joiner = part.groups()
        position = part.end()
        if word:
            telephone = telephone or word.lower() == "telephone"
        else:
            levels = [float(snr.lower().replace("db", "")) + 0.0 for snr in snrs.split(",")]
            if max(map(abs, levels)) > _SNR_LIMIT_DB:
                raise UserError(f"'{spec}': give an SNR between -{_SNR_LIMIT_DB} and {_SNR_LIMIT_DB} dB.")
            noise = _load_noise(Path(file.strip()).expanduser())
            choices.append([(noise, level) for level in levels])
        if joiner != "+":
            conditions += [Condition(noises, telephone) for noises in product(*choices)]
            choices, telephone = [], False
    return conditions


def _load_noise(path: Path) -> Noise:
    audio = read_file(path)
    if not (power := _power(audio)):
        raise UserError(f"{path} is silent, so it cannot serve as noise.")
    with path.open("rb") as file:
        return Noise(path.stem, hashlib.file_digest(file, "sha256").hexdigest(), audio, power)


def render(clip: Clip, condition: Condition, seed: int, tail_s: float = 0.0) -> tuple[Audio, Audio]:
    """The clip as it is heard, and `tail_s` of what follows it. The first does not depend on `tail_s`."""
    audio = read_audio(clip)
    tail = np.zeros(round(tail_s * RATE), np.float32)
    if condition.noises or len(tail):
        activity = find_activity(audio)
        speech_power = _speech_power(audio, activity)
        if len(tail):
            tail = _room_tone(audio, activity, speech_power, len(tail), _random(seed, clip.id, "room"))
        for noise, snr in condition.noises:
            excerpt = _excerpt(noise, len(audio), len(tail), _random(seed, clip.id, noise.digest))
            # A clip of pure silence gets the noise as it would be under speech at -26 dBFS.
            wanted = (speech_power or 10**-2.6) * 10 ** (-snr / 10)
            excerpt *= math.sqrt(wanted / _power(excerpt[: len(audio)]))
            audio, tail = audio + excerpt[: len(audio)], tail + excerpt[len(audio) :]
    if condition.noises:
        # Turning everything down keeps the SNR, where clipping would not.
        peak = max(float(np.abs(audio).max()), 1.0)
        audio, tail = audio / peak, np.clip(tail / peak, -1, 1)
    if condition.telephone:
        audio, tail = _telephone(audio), _telephone(tail)
    return audio, tail


def _random(seed: int, *names: str) -> np.random.Generator:
    return np.random.default_rng(int.from_bytes(hashlib.sha256(repr((seed, names)).encode()).digest()))


def _power(audio: Audio) -> float:
    return float(np.square(audio).mean(dtype=np.float64)) if len(audio) else 0.0


def _speech_power(audio: Audio, activity: Activity) -> float:
    if not activity.speech.any():
        return _power(audio)
    speech = audio[: len(activity.speech) * FRAME].reshape(-1, FRAME)[activity.speech]
    return float(speech.var(dtype=np.float64))


def _excerpt(noise: Noise, length: int, extra: int, random: np.random.Generator) -> Audio:
    """A stretch of the noise, looped if need be, that is not one of its silences."""
    for _ in range(20):
        start = int(random.integers(len(noise.audio)))
        excerpt = _looped(noise.audio, start, length + extra)
        if _power(excerpt[:length]) > noise.power / 100:
            return excerpt
    return _looped(noise.audio, int(np.abs(noise.audio).argmax()), length + extra)


def _looped(audio: Audio, start: int, length: int) -> Audio:
    first = audio[start : start + length]
    return np.concatenate([first, np.resize(audio[: length - len(first)], length - len(first))])


def _room_tone(
    audio: Audio, activity: Activity, speech_power: float, length: int, random: np.random.Generator
) -> Audio:
    """Noise with the level and colour of the clip's quietest stretch. It loops without a seam."""
    if activity.quiet is None or not audio[-10 * FRAME :].any() or length < 2:
        return np.zeros(length, np.float32)
    quiet = audio[activity.quiet] - audio[activity.quiet].mean()
    power = _power(quiet)
    is_room = activity.quiet_is_room or power < speech_power / 1000
    if not is_room and (activity.speech.any() or power > 10**-4.5):
        power = min(power, speech_power * 10 ** (-_UNKNOWN_ROOM_DB / 10))
    windows = quiet[: len(quiet) // 512 * 512].reshape(-1, 512) * np.hanning(512)
    colour = np.sqrt(np.square(np.abs(np.fft.rfft(windows))).mean(axis=0))
    shape = np.interp(np.fft.rfftfreq(length), np.fft.rfftfreq(512), colour)
    shape[0] = 0
    tone = np.fft.irfft(shape * np.exp(2j * np.pi * random.random(len(shape))), length).astype(np.float32)
    return tone * math.sqrt(power / (_power(tone) or 1))


def _telephone(audio: Audio) -> Audio:
    """300 to 3400 Hz at 8 kHz, with 8-bit mu-law coding, and no delay."""
    if not len(audio):
        return audio
    taps = _telephone_band()
    narrow = resample(np.pad(audio, (0, 16)), RATE, _TELEPHONE_RATE)
    narrow = np.clip(np.convolve(narrow, taps)[len(taps) // 2 :][: len(narrow)], -1, 1)
    code = np.round(127 * np.log1p(255 * np.abs(narrow)) / math.log(256))
    decoded = np.sign(narrow) * np.expm1(code * (math.log(256) / 127)) / 255
    return resample(decoded, _TELEPHONE_RATE, RATE)[: len(audio)]


@lru_cache(1)
def _telephone_band() -> Audio:
    time = np.arange(-64, 65)
    low, high = (2 * hz / _TELEPHONE_RATE for hz in (300, 3400))
    taps = (high * np.sinc(high * time) - low * np.sinc(low * time)) * np.hamming(len(time))
    return np.asarray(taps, np.float32)
