"""Measure first audio against a loopback Realtime server whose delay is known.

    python benchmarks/realtime.py [--delays 300 800] [--clips 8]

Speech ends at a different place within a frame in each clip. Exits with 1 if, at any delay, the median is
more than 3 ms off.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from vbench.calibration.fixtures import tone_clip, write_manifest
from vbench.results.run import load_run
from vbench.summary import summarize
from vbench.worker.settings import FRAME_S

TARGET_MS = 3
STACK = Path(__file__).resolve().parents[1] / "examples" / "agents" / "realtime.toml"


def errors_ms(manifest: Path, delay_ms: float) -> list[float]:
    out = manifest.with_name(f"run-{delay_ms:g}")
    server = ["python", str(STACK.with_name("realtime_server.py")), "{port}", "--delay-ms", str(delay_ms)]
    arguments = [STACK, "--clips", manifest, "--set", f"server.command={json.dumps(server)}", "--out", out]
    command = [sys.executable, "-m", "vbench", "compare", "--rounds", "1", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    turns = summarize(load_run(out)).trials(STACK.stem, "loop")
    if not all(turn["answered"] for turn in turns):
        sys.exit(f"Not every turn was answered: {[turn['outcome'] for turn in turns]}")
    return [turn["first_audio_ms"] - delay_ms for turn in turns]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--delays", type=float, nargs="+", default=[300, 800])
    parser.add_argument("--clips", type=int, default=8)
    args = parser.parse_args()
    medians = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ends = [0.4 + FRAME_S * number / args.clips for number in range(args.clips)]
        rows = [tone_clip(folder, f"clip{number}", [(0.1, end)]) for number, end in enumerate(ends)]
        manifest = write_manifest(folder, rows)
        for delay_ms in args.delays:
            errors = errors_ms(manifest, delay_ms)
            medians.append(statistics.median(errors))
            print(
                f"{delay_ms:g} ms: median error {medians[-1]:+.2f} ms, "
                f"from {min(errors):+.2f} to {max(errors):+.2f}, {len(errors)} turns"
            )
    sys.exit(any(abs(median) > TARGET_MS for median in medians))


if __name__ == "__main__":
    main()
