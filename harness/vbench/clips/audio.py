"""Any common audio file as float32 mono samples at 16 kHz."""

import re
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from vbench.clips.clip import Clip
from vbench.errors import UserError

Audio = NDArray[np.float32]

RATE = 16_000
MAX_CLIP_S = 1800
SUFFIXES = frozenset(
    {".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".caf", ".au", ".sph"}
    | {".m4a", ".mp4", ".aac", ".webm", ".wma", ".amr", ".3gp", ".qta"}
)
# Segment times are often rounded up past the end of their recording.
_OVERRUN_S = 0.1
# Plain media only: FFmpeg's playlist formats would open other files and addresses.
_CONTAINERS = "mov,mp4,m4a,matroska,webm,aac,asf,amr,ogg,caf"


class AudioError(UserError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path} {reason}.")
        self.reason = reason


def read_audio(clip: Clip) -> Audio:
    return resample(*decode(clip.path, clip.offset, clip.duration, clip.channel), RATE)


def read_file(path: Path | str) -> Audio:
    return resample(*decode(Path(path)), RATE)


def resample(audio: Audio, from_rate: int, to_rate: int) -> Audio:
    """Adds no delay, so times keep their meaning."""
    audio = np.ascontiguousarray(audio, dtype=np.float32)
    return audio if from_rate == to_rate else np.asarray(soxr.resample(audio, from_rate, to_rate))


def decode(
    path: Path, offset: float = 0.0, duration: float | None = None, channel: int | None = None
) -> tuple[Audio, int]:
    """Mono samples at the file's own rate, and that rate. Refuses audio that is damaged or cut short."""
    try:
        if not path.is_file():
            raise AudioError(path, "does not exist")
        if not path.stat().st_size:
            raise AudioError(path, "is empty")
        try:
            file = soundfile.SoundFile(path)
        except (soundfile.LibsndfileError, TypeError):
            frames, rate = _decode_container(path, offset, duration)
        else:
            with file:
                frames, rate = _decode_sound_file(path, file, offset, duration), file.samplerate
    except OSError as error:
        raise AudioError(path, f"cannot be read ({error.strerror})") from None
    if duration is not None and len(frames) / rate < duration - _OVERRUN_S:
        raise AudioError(path, f"ends before its segment does, at {offset + duration:g} s")
    if not len(frames):
        raise AudioError(path, f"holds no audio after {offset:g} s" if offset else "holds no audio")
    if channel is not None and channel >= frames.shape[1]:
        raise AudioError(path, f"has no channel {channel} (they count from 0)")
    mixed = channel is None and frames.shape[1] > 1
    audio = frames.mean(axis=1) if mixed else frames[:, channel or 0]
    if not np.isfinite(audio).all():
        raise AudioError(path, "holds samples that are not numbers")
    return audio, rate


def _check_length(path: Path, seconds: float) -> None:
    if seconds > MAX_CLIP_S:
        raise AudioError(
            path, f"is over {MAX_CLIP_S // 60} minutes long. Cut it, or give offset and duration"
        )


def _decode_sound_file(path: Path, file: soundfile.SoundFile, offset: float, duration: float | None) -> Audio:
    if _header_promises_more(file):
        raise AudioError(path, "is cut short. Copy or export it again")
    start = min(round(offset * file.samplerate), file.frames)
    count = file.frames - start
    if duration is not None:
        count = min(count, round(duration * file.samplerate))
    _check_length(path, count / file.samplerate)
    try:
        if start:
            file.seek(start)
        frames: Audio = file.read(count, dtype="float32", always_2d=True)
    except soundfile.LibsndfileError:
        raise AudioError(path, "is damaged or cut short. Copy or export it again") from None
    if len(frames) < count and (file.format != "MP3" or _mp3_states_length(path)):
        raise AudioError(path, "is cut short. Copy or export it again")
    return frames


def _header_promises_more(file: soundfile.SoundFile) -> bool:
    """libsndfile reads what is left of a truncated WAV, AIFF or Ogg file, and says so only in its log."""
    log = file.extra_info
    if sizes := re.search(r"(?m)^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", log):
        # A program that writes to a pipe leaves a huge placeholder for the size.
        return int(sizes[2]) + 1 < int(sizes[1]) < 0x7F000000
    return file.format == "OGG" and (file.frames >= 1 << 62 or "lacks an end-of-stream" in log)


def _mp3_states_length(path: Path) -> bool:
    """Without a Xing or Info frame, an MP3's length is only an estimate."""
    with path.open("rb") as file:
        return re.search(rb"\0(Xing|Info)\0", file.read(1 << 16)) is not None


def _decode_container(path: Path, offset: float, duration: float | None) -> tuple[Audio, int]:
    import av

    _check_length(path, duration or 0)
    chunks, position = [], 0
    try:
        with path.open("rb") as file, av.open(file, "r", options={"format_whitelist": _CONTAINERS}) as media:
            if not media.streams.audio or not (rate := media.streams.audio[0].rate):
                raise AudioError(path, "holds no audio")
            stream = media.streams.audio[0]
            stated = float(stream.duration * stream.time_base) if stream.duration and stream.time_base else 0
            start = round(offset * rate)
            stop = start + round((MAX_CLIP_S + 1 if duration is None else duration) * rate)
            to_float = av.AudioResampler(format="fltp", rate=rate)
            for frame in (out for packed in media.decode(stream) for out in to_float.resample(packed)):
                if position + frame.samples > start:
                    chunks.append(frame.to_ndarray().T[max(start - position, 0) : stop - position])
                if (position := position + frame.samples) >= stop:
                    break
            else:
                if "mp4" in media.format.name and position / rate < stated - 2 * _OVERRUN_S:
                    raise AudioError(path, "is cut short. Copy or export it again")
    except (av.FFmpegError, ValueError):
        raise AudioError(path, "is damaged, or not audio. Export it again as WAV or FLAC") from None
    _check_length(path, (position - start) / rate if duration is None else 0)
    return np.concatenate(chunks or [np.empty((0, 1))], dtype=np.float32), rate
