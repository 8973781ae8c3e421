"""Synthesizes a built-in clip set from the script.txt in its folder.

Piper never says a line the same way twice, so the audio is frozen in the repository. Running this makes a
different set, whose results cannot be compared with earlier ones: put the digest it prints in the set's TOML.

    uv run --with piper-tts --with onnx scripts/make_requests.py datasets/requests KOKORO_VOICES [VOICE...]

KOKORO_VOICES is the `voices` folder of onnx-community/Kokoro-82M-v1.0-ONNX, or of the npm package kokoro-js.
Naming voices makes only their clips again.
"""

import json
import sys
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import soundfile
from huggingface_hub import hf_hub_download
from piper.patch_voice_with_alignment import add_alignment_output
from piper.phonemize_espeak import EspeakPhonemizer

from vbench.clips.audio import RATE, Audio, resample
from vbench.clips.labels import label_speech
from vbench.clips.sets import load_clips

PIPER = "rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413"
KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX", "1939ad2a8e416c0acfeecc08a694d14ef25f2231"
PIPER_VOICES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}
VOICES = ("ljspeech", "john", "cori", "af_heart", "am_michael", "bf_emma", "bm_george", "am_fenrir")
BRITISH = {"cori", "bf_emma", "bm_george"}
# eSpeak would spell this out letter by letter.
PHONEMES = {"Mm-hm.": "mˈhm."}

LEAD_S, TAIL_S = 0.3, 0.3
PAUSE_RANGE_S = 0.4, 1.4
SPEECH_DBFS, NOISE_DBFS = -24, -66
MS = RATE // 1000

# 16 kHz speech, and the second at which each phoneme starts.
Speech = tuple[Audio, list[float]]


def download(source: tuple[str, str], name: str) -> Path:
    return Path(hf_hub_download(source[0], name, revision=source[1]))


@cache
def session(
    path: Path, expose_durations: Callable[[onnx.ModelProto], object]
) -> onnxruntime.InferenceSession:
    model = onnx.load(path)
    expose_durations(model)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def piper(voice: str, phonemes: str) -> Speech:
    config = json.loads(download(PIPER, PIPER_VOICES[voice] + ".json").read_text(encoding="utf-8"))
    ids = [config["phoneme_id_map"][symbol][0] for symbol in "^_" + "_".join(phonemes) + "_$"]
    scales = [config["inference"][name] for name in ("noise_scale", "length_scale", "noise_w")]
    audio, frames = session(download(PIPER, PIPER_VOICES[voice]), add_alignment_output).run(
        None, {"input": [ids], "input_lengths": [len(ids)], "scales": np.array(scales, np.float32)}
    )
    rate = config["audio"]["sample_rate"]
    # This one voice's sound runs ahead of its durations.
    ends = np.cumsum(frames.ravel()) * 256 / rate - (0.09 if voice == "ljspeech" else 0)
    return resample(audio.ravel(), rate, RATE), list(ends[1::2])


def expose_kokoro_durations(model: onnx.ModelProto) -> None:
    model.graph.output.add().name = "/encoder/Clip_output_0"


def kokoro(voice_file: Path, phonemes: str) -> Speech:
    vocabulary = json.loads(download(KOKORO, "tokenizer.json").read_text(encoding="utf-8"))["model"]["vocab"]
    ids = [0, *(vocabulary[symbol] for symbol in phonemes), 0]
    style = np.fromfile(voice_file, "<f4").reshape(-1, 1, 256)[len(phonemes)]
    audio, frames = session(download(KOKORO, "onnx/model.onnx"), expose_kokoro_durations).run(
        None, {"input_ids": [ids], "style": style, "speed": np.ones(1, np.float32)}
    )
    # A frame is 25 ms, and the sound runs about three frames ahead of the durations.
    return resample(audio.ravel(), 24_000, RATE), list((np.cumsum(frames.ravel()) - 3) * 0.025)


def phrases(line: str, voice: str, kokoro_voices: Path) -> list[Audio]:
    """The line is spoken in one breath and cut afterwards, so a phrase before a pause sounds unfinished."""
    accent = "en" if voice in BRITISH else "en-us"
    parts = [
        PHONEMES.get(part) or "".join(map("".join, EspeakPhonemizer().phonemize(accent, part))).strip()
        for part in line.split(" | ")
    ]
    phonemes = " ".join(parts)
    audio, starts = (
        piper(voice, phonemes) if voice in PIPER_VOICES else kokoro(kokoro_voices / f"{voice}.bin", phonemes)
    )
    cuts = [quietest(audio, starts[index]) for index in accumulate(len(part) + 1 for part in parts[:-1])]
    return [trimmed(piece) for piece in np.split(audio, cuts)]


def quietest(audio: Audio, near_s: float) -> int:
    """A bare pause comes before a stop consonant, whose closure is a silence to cut in."""
    first = round(near_s * RATE) - 60 * MS
    energy = np.convolve(np.square(audio[first : first + 160 * MS]), np.ones(15 * MS), "valid")
    return first + int(energy.argmin()) + 15 * MS // 2


def trimmed(piece: Audio) -> Audio:
    """The piece from its first sound to its last, with no gap inside that would count as a pause."""
    piece = np.pad(piece, 300 * MS)
    piece += np.random.default_rng(0).normal(0, piece.std() / 1000, len(piece)).astype(np.float32)
    if not (labels := label_speech(piece)):
        raise SystemExit("A phrase came out silent. Run this again.")
    gaps = [time for start, end in labels.pauses for time in (start + 0.1, end - 0.1)]
    edges = [round(time * 1000) * MS for time in (labels.speech_start, *gaps, labels.speech_end)]
    piece = np.concatenate([piece[start:end] for start, end in list(pairwise(edges))[::2]])
    fade = np.linspace(0, 1, 3 * MS)
    piece[: len(fade)] *= fade
    piece[-len(fade) :] *= fade[::-1]
    return piece


def assemble(pieces: list[Audio], gaps_s: list[float], seed: int) -> tuple[Audio, list[float]]:
    """The clip, and the times at which its sound starts and stops."""
    speech = np.concatenate(pieces)
    gain = min(10 ** (SPEECH_DBFS / 20) / speech.std(), 0.9 / np.abs(speech).max())
    parts = []
    for silence_s, piece in zip([LEAD_S, *gaps_s], pieces, strict=True):
        parts += [np.zeros(round(silence_s * 1000) * MS), piece * gain]
    times = [samples / RATE for samples in accumulate(map(len, parts))]
    audio = np.concatenate([*parts, np.zeros(round(TAIL_S * RATE))])
    audio += np.random.default_rng(seed).normal(0, 10 ** (NOISE_DBFS / 20), len(audio))
    return audio.astype(np.float32), times


def script(folder: Path) -> Iterator[tuple[str, int, str, dict[str, object]]]:
    """A line may end in a JSON object of further labels."""
    kind, number = "", 0
    for line in (folder / "script.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind, number = line.strip("[]"), 0
        elif not line.startswith("#"):
            words, brace, labels = line.partition("{")
            yield kind, (number := number + 1), words.strip(), json.loads(brace + labels or "{}")


def pause_s(number: int, position: int) -> float:
    """Steps of the golden ratio cover the range evenly, for each voice as for the whole set."""
    shortest, longest = PAUSE_RANGE_S
    return round(shortest + (longest - shortest) * ((number * 0.618 + position * 0.5) % 1), 2)


def main(folder: Path, kokoro_voices: Path, only: list[str]) -> None:
    kept = (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines() if only else []
    (folder / "audio").mkdir(exist_ok=True)
    with (folder / "manifest.jsonl").open("w", encoding="utf-8") as manifest:
        for seed, (kind, number, line, labels) in enumerate(script(folder)):
            voice = VOICES[(number - 1) % len(VOICES)]
            if only and voice not in only:
                print(kept[seed], file=manifest)
                continue
            pieces = phrases(line, voice, kokoro_voices)
            audio, times = assemble(pieces, [pause_s(number, n) for n in range(len(pieces) - 1)], seed)
            name = f"audio/{kind}-{number:02d}.flac"
            soundfile.write(folder / name, audio, RATE, "PCM_16", compression_level=1)
            row = {
                "audio_filepath": name,
                "text": line.replace(" | ", " "),
                "speaker": voice,
                "language": "en",
                "kind": kind,
                "speech_start": times[0],
                "speech_end": times[-1],
                "pauses": list(pairwise(times[1:-1]))[::2],
                "synthesized": True,
                **labels,
            }
            print(json.dumps(row), file=manifest, flush=True)
    print("digest =", load_clips(str(folder / "manifest.jsonl")).digest)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
