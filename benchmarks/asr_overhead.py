"""How much does `vbench compare lite-smart --suite asr` add to a bare loop over the same model?

    python benchmarks/asr_overhead.py CLIPS [--repeats 2]

Both are timed as whole processes, turn about. The bare loop reads each file and transcribes it, with the same
weights and settings, and scores nothing. Exits with 1 if vbench adds 5% or more.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from vbench.clips.sets import load_clips
from vbench.paths import PACKAGE
from vbench.runner.worker import for_tables, run_one_off_work
from vbench.stacks.prepare import prepare_stack
from vbench.stacks.selection import select_stacks

BARE_LOOP = """
import json, sys
from faster_whisper import decode_audio
sys.path.append(sys.argv[1])
from vbench.worker.rig import import_class
target, options, paths = json.load(sys.stdin)
model = import_class(target)(**options)
for path in paths:
    print(model.transcribe(decode_audio(path)))
"""


def seconds(command: list, given: str = "") -> float:
    started = time.perf_counter()
    subprocess.run(command, input=given, text=True, capture_output=True, check=True)
    return time.perf_counter() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clips", help="a set of whole files")
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    ready = run_one_off_work(
        for_tables(prepare_stack(select_stacks(["lite-smart"])[0], ["asr"], print), ["asr"])
    )
    asr, paths = ready.components["asr"], [str(clip.path) for clip in load_clips(options.clips).clips]
    bare, whole = [], []
    for _ in range(options.repeats):
        bare.append(
            seconds(
                [ready.python, "-P", "-c", BARE_LOOP, PACKAGE.parent],
                json.dumps([asr.target, asr.options, paths]),
            )
        )
        with tempfile.TemporaryDirectory() as folder:
            arguments = [
                "lite-smart",
                "--suite",
                "asr",
                "--clips",
                options.clips,
                "--out",
                Path(folder) / "run",
            ]
            whole.append(seconds([sys.executable, "-P", "-m", "vbench", "compare", *arguments]))
        print(f"{len(paths)} clips: bare loop {bare[-1]:.1f} s, vbench {whole[-1]:.1f} s", flush=True)
    added = statistics.median(whole) / statistics.median(bare) - 1
    print(f"vbench adds {added:.1%}")
    return int(added >= 0.05)


if __name__ == "__main__":
    sys.exit(main())
