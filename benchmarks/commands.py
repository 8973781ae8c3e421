"""Times each command and Python call on a usual input, and on one ten times the size.

    python benchmarks/commands.py [--only WORD] [--repeats 3]

Prints a Markdown table of median wall time and peak resident size, start-up included. Stacks are scripted and
do no work, so the time is vbench's own. Large runs are the stored sample run, repeated.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPORTS = Path(__file__).resolve().parents[1] / "reports"
VBENCH = [sys.executable, "-P", "-m", "vbench"]
# A child starts with its parent's peak resident size, so NumPy is kept out of this process.
MAKE_CLIPS = """
import sys
from pathlib import Path
from vbench.calibration.fixtures import scripted_stack, tone_clip, write_manifest
folder, count = Path(sys.argv[1]), int(sys.argv[2])
labels = ({"text": f"hello there, caller {n}", "speaker": f"s{n % 40}"} for n in range(count))
write_manifest(folder, [tone_clip(folder, f"c{n}", [(0, 0.128)], **own) for n, own in enumerate(labels)])
scripted_stack(folder, "stack")
"""


def clips(folder: Path, count: int) -> list:
    folder /= f"clips-{count}"
    if not folder.exists():
        folder.mkdir()
        subprocess.run([sys.executable, "-c", MAKE_CLIPS, folder, str(count)], check=True)
    return [folder / "stack.toml", "--clips", folder / "manifest.jsonl"]


def repeated_run(folder: Path, name: str, times: int) -> Path:
    run = shutil.copytree(REPORTS / name, folder / f"{name}-{times}", dirs_exist_ok=True)
    header = json.loads((run / "run.json").read_text())
    for suite in header["suites"].values():
        suite["trials"] *= times
    (run / "run.json").write_text(json.dumps(header))
    turns = [json.loads(line) for line in (run / "observations.jsonl").read_text().splitlines()]
    copies = (
        turn | {"trial": f"{turn['trial']}-{copy}", "clip": f"{turn['clip']}-{copy}"}
        for copy in range(times)
        for turn in turns
    )
    (run / "observations.jsonl").write_text("".join(json.dumps(turn) + "\n" for turn in copies))
    return run


def submissions(folder: Path, count: int) -> Path:
    folder /= f"submissions-{count}"
    folder.mkdir(exist_ok=True)
    stored = json.loads(min((REPORTS / "submissions").glob("*.json")).read_text())
    for number in range(count):
        stored["header"]["machine"]["chip"] = f"Chip {number % 12}"
        for turn in stored["observations"]:
            if "first_audio" in turn["seen"]:
                turn["seen"]["first_audio"] += 1e-4
        (folder / f"{number}.json").write_text(json.dumps(stored))
    return folder


def transcripts(folder: Path, count: int) -> list[Path]:
    paths = [folder / f"{name}-{count}.tsv" for name in ("said", "heard")]
    for path, verb in zip(paths, ("set", "sent"), strict=True):
        path.write_text("".join(f"u{n}\tplease {verb} a timer for {n} minutes\n" for n in range(count)))
    return paths


def python(code: str, *arguments) -> list:
    return [sys.executable, "-P", "-c", f"import sys, vbench; a = sys.argv[1:]; {code}", *arguments]


def cases(folder: Path, out: Path):
    """By name: what is counted, the usual count, and the command for a count."""

    def run(turns):
        return repeated_run(folder, "sample", turns // 24)

    def compare(suite):
        return lambda n: [*VBENCH, "compare", *clips(folder, n), "--suite", suite, "--out", out]

    compare_in_python = "vbench.compare(a[0], clips=a[2], suite='asr', out=a[3])"
    tables = "r = vbench.load(a[0]); r.turns, r.metrics, r.comparisons, r.memory"
    return {
        "vbench --help": ("", 0, lambda n: [*VBENCH, "--help"]),
        "vbench stacks": ("", 0, lambda n: [*VBENCH, "stacks"]),
        "vbench doctor lite-smart": ("", 0, lambda n: [*VBENCH, "doctor", "lite-smart"]),
        "vbench download lite-smart": ("", 0, lambda n: [*VBENCH, "download", "lite-smart"]),
        "vbench clips SET": ("clips", 1000, lambda n: [*VBENCH, "clips", clips(folder, n)[2]]),
        "vbench compare": ("turns of 0.22 s", 6, compare("loop")),
        "vbench compare --suite asr": ("clips", 1000, compare("asr")),
        "vbench.compare, asr": ("clips", 1000, lambda n: python(compare_in_python, *clips(folder, n), out)),
        "vbench tune": (
            "clips",
            100,
            lambda n: [*VBENCH, "tune", *clips(folder, n), "--run", out, "--out", out / "t.toml"],
        ),
        "vbench score": ("pairs", 10_000, lambda n: [*VBENCH, "score", *transcripts(folder, n)]),
        "vbench.score": (
            "pairs",
            10_000,
            lambda n: python("vbench.score(*a).metrics", *transcripts(folder, n)),
        ),
        "vbench report": ("turns", 24, lambda n: [*VBENCH, "report", run(n)]),
        "vbench gate": ("turns", 24, lambda n: [*VBENCH, "gate", run(n)]),
        "vbench.load, four tables": ("turns", 24, lambda n: python(tables, run(n))),
        "vbench.load, plots": ("turns", 24, lambda n: python("vbench.load(a[0]).plots", run(n))),
        "vbench submit RUN": ("turns", 24, lambda n: [*VBENCH, "submit", run(n), "--out", out / "s.json"]),
        "vbench leaderboard": (
            "files",
            100,
            lambda n: [*VBENCH, "leaderboard", submissions(folder, n), "--strict", "--out", out / "i.html"],
        ),
    }


def timed(command: list, out: Path, repeats: int) -> str:
    seconds = []
    while len(seconds) < repeats and sum(seconds) < 5:
        shutil.rmtree(out, ignore_errors=True)
        with tempfile.TemporaryFile() as output:
            started = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=output, stderr=output).pid, 0)
            seconds.append(time.perf_counter() - started)
            output.seek(0)
            if os.waitstatus_to_exitcode(status) and b"Gate failed" not in (said := output.read()):
                sys.exit(said.decode())
    peak_mib = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    page = out / "report.html"
    size = f", page {page.stat().st_size / 1e6:.1f} MB" if page.exists() else ""
    return f"{statistics.median(seconds):.2f} s, {peak_mib:.0f} MiB{size}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", default="", help="time the cases whose name holds this")
    parser.add_argument("--repeats", type=int, default=3, help="at most; a slow case runs once")
    options = parser.parse_args()
    print("| Call | Usual input | Usual | Ten times |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "out"
        for name, (unit, usual, command) in cases(Path(scratch), out).items():
            if options.only in name:
                small = timed(command(usual), out, options.repeats)
                large = timed(command(10 * usual), out, options.repeats) if usual else ""
                print(
                    f"| `{name}` | {f'{usual:,} {unit}' if usual else ''} | {small} | {large} |", flush=True
                )


if __name__ == "__main__":
    main()
