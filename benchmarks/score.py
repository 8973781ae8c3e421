"""Time `vbench score` beside a plain jiwer and Whisper-normaliser script, each in a fresh process.

    python benchmarks/score.py REFERENCES.tsv... [--pairs 10000 100000] [--written]

Every sentence is distinct: each joins the start of one given reference to the end of another. About one word
in twelve is then changed to make its hypothesis. `--written` also gives hypotheses the capitals, punctuation
and digits that a recogniser writes. Exits with 1 if vbench takes more than half the plain script's time.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET = 0.5
PLAIN_SCRIPT = """
import sys, jiwer
from whisper_normalizer.english import EnglishTextNormalizer
normalize = EnglishTextNormalizer()
said, heard = (dict(line.rstrip("\\n").split("\\t") for line in open(path)) for path in sys.argv[1:])
print(jiwer.wer([normalize(said[key]) for key in said], [normalize(heard[key]) for key in said]))
"""


def garble(words: list[str], vocabulary: list[str], rng: random.Random) -> list[str]:
    heard = []
    for word in words:
        other = rng.choice(vocabulary)
        heard += rng.choices([[word], [other], [], [word, other]], [92, 6, 1, 1])[0]
    return heard


def as_written(words: list[str], rng: random.Random) -> str:
    if rng.random() < 0.2:
        n = rng.randrange(1000)
        number = rng.choice([f"{n}", f"${n}.{n % 100:02}", f"{n % 12 + 1}:{n % 60:02} p.m.", f"{n % 100}%"])
        words.insert(rng.randrange(len(words) + 1), number)
    return " ".join(word + "," * (rng.random() < 0.08) for word in words).capitalize() + "."


def write_pairs(folder: Path, sentences: list[list[str]], count: int, written: bool) -> list[str]:
    rng = random.Random(0)
    vocabulary = [word for sentence in sentences for word in sentence]
    distinct: dict[str, None] = {}
    while len(distinct) < count:
        start, end = rng.sample(sentences, 2)
        distinct[" ".join(start[: len(start) // 2 + 1] + end[len(end) // 2 + 1 :])] = None
    said, heard = [], []
    for index, sentence in enumerate(distinct):
        key, words = f"{index % 200}-1-{index}", garble(sentence.split(), vocabulary, rng)
        said.append(f"{key}\t{sentence}\n")
        heard.append(f"{key}\t{as_written(words, rng) if written else ' '.join(words)}\n")
    (folder / "references.tsv").write_text("".join(said), encoding="utf-8")
    (folder / "system.tsv").write_text("".join(heard), encoding="utf-8")
    return [str(folder / "references.tsv"), str(folder / "system.tsv")]


def timed(*arguments: str) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-P", *arguments], check=True, capture_output=True, text=True)
    return time.perf_counter() - start, done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("references", type=Path, nargs="+", help="lines of id, tab, text")
    parser.add_argument("--pairs", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--written", action="store_true")
    options = parser.parse_args()
    lines = [line for path in options.references for line in path.read_text("utf-8").splitlines()]
    sentences = [words for line in lines if (words := line.partition("\t")[2].split())]
    if len(sentences) ** 2 < 4 * max(options.pairs):
        parser.error("too few references to make that many distinct pairs")

    ratios = []
    for count in options.pairs:
        plain, ours = [], []
        with tempfile.TemporaryDirectory() as folder:
            files = write_pairs(Path(folder), sentences, count, options.written)
            for _ in range(options.repeats):
                plain.append(timed("-c", PLAIN_SCRIPT, *files))
                ours.append(timed("-m", "vbench", "score", *files, "--json"))
        wer = json.loads(ours[0][1])["stacks"]["system"]["metrics"]["asr.wer_whisper"]["value"]
        if abs(wer - float(plain[0][1])) > 1e-12:
            sys.exit(f"The two disagree on WER: {wer} and {plain[0][1]}")
        plain_s, ours_s = (statistics.median(seconds for seconds, _ in runs) for runs in (plain, ours))
        ratios.append(ours_s / plain_s)
        print(f"{count:,} pairs: plain {plain_s:.2f} s, vbench {ours_s:.2f} s, ratio {ratios[-1]:.2f}")
    sys.exit(max(ratios) > TARGET)


if __name__ == "__main__":
    main()
