"""How often does `vbench gate` cry wolf, and how often does it catch 15% more latency or memory?

    python benchmarks/gate_trials.py [--kind same,latency,memory] [--repeats 20] [--stack lite-smart]

Each repeat is one real `vbench compare` of a baseline and one candidate of each kind, and then one real
`vbench gate` for each candidate on its own. Exits with 1 over 1 false alarm in 20, or under 18 catches in 20.

Workers load this file for its two components, so it imports the harness only inside functions.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from vbench.components.brain.echo import Echo

RISE = 0.15
# A catch counts only if the gate fails on this very metric.
WATCHED = {"same": None, "latency": "loop.first_audio_ms.p50", "memory": "loop.peak_footprint_mib"}
HERE = Path(__file__).resolve()


class Network:
    """A recogniser that is cheap to load, and whose time is real arithmetic over 64 MiB of weights."""

    def __init__(self, frames: int = 48) -> None:
        random = np.random.default_rng(0)
        self._layers = random.random((16, 1024, 1024), np.float32)
        self._frames = frames

    def transcribe(self, audio):
        state = np.resize(audio, (self._frames, 1024))
        for layer in self._layers:
            # One thread: BLAS workers spin, and on a busy machine that swamps the work itself.
            state = np.tanh(np.einsum("ij,jk->ik", state, layer))
        return "hello there"


class Burdened(Echo):
    """The echo brain, later or larger."""

    def __init__(self, delay_ms: float = 0, hold_mib: float = 0) -> None:
        super().__init__()
        self._delay_ms, self._held = delay_ms, b"x" * round(hold_mib * 2**20)

    def reply(self, text):
        time.sleep(self._delay_ms / 1000)
        yield from super().reply(text)


def vbench(*args, codes=(0,)) -> dict:
    command = [sys.executable, "-P", "-m", "vbench", *map(str, args), "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in codes:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def cheap_stack(folder: Path, turns: int) -> tuple[str, Path]:
    """A stack that, like lite-smart, waits for about half of its latency and computes for the rest."""
    from vbench.calibration.fixtures import scripted_stack, tone_clip, write_manifest

    clips = [
        tone_clip(folder, f"clip{i}", [(0.032, 0.192 + 0.004 * i)], text="hello there") for i in range(turns)
    ]
    return str(scripted_stack(folder, "cheap", asr={"use": f"{HERE}:Network"})), write_manifest(folder, clips)


def variant(folder: Path, name: str, stack: str, **burden: float) -> Path:
    import tomli_w

    brain = {"brain": {"use": f"{HERE}:Burdened", **burden}} if burden else {}
    path = folder / f"{name}.toml"
    path.write_text(tomli_w.dumps({"extends": stack, **brain}), encoding="utf-8")
    return path


def gate_alone(run: Path, candidate: str) -> list[dict]:
    """The failed checks of a gate that sees the baseline and this candidate only."""
    pair = shutil.copytree(
        run, run.with_name(f"{run.name}-{candidate}"), ignore=shutil.ignore_patterns("audio")
    )
    header = json.loads((pair / "run.json").read_bytes())
    header["stacks"] = {name: header["stacks"][name] for name in ("base", candidate)}
    (pair / "run.json").write_text(json.dumps(header), encoding="utf-8")
    return vbench("gate", pair, codes=(0, 1))["checks"]


def trials(options: argparse.Namespace, folder: Path) -> dict[str, int]:
    """How many gates of each kind failed for the reason in question."""
    stack, clips = (
        cheap_stack(folder, options.turns) if options.stack is None else (options.stack, options.clips)
    )
    shape = ["--limit", options.turns, "--rounds", options.rounds, *(["--clips", clips] if clips else [])]
    base = variant(folder, "base", stack)
    burdens: dict[str, dict[str, float]] = {"same": {}}
    if options.kind != ["same"]:
        pilot = vbench("compare", base, *shape, "--out", folder / "pilot")["stacks"]["base"]["metrics"]
        latency, memory = (pilot[WATCHED[kind]]["value"] for kind in ("latency", "memory"))
        print(f"Pilot: first audio {latency:.0f} ms, peak footprint {memory:.0f} MiB", flush=True)
        burdens |= {"latency": {"delay_ms": RISE * latency}, "memory": {"hold_mib": RISE * memory}}
    candidates = [variant(folder, kind, stack, **burdens[kind]) for kind in options.kind]
    failed = dict.fromkeys(options.kind, 0)
    for repeat in range(1, options.repeats + 1):
        run = folder / f"run{repeat}"
        vbench("compare", base, *candidates, *shape, "--out", run)
        for kind in options.kind:
            checks = [check for check in gate_alone(run, kind) if WATCHED[kind] in (None, check["subject"])]
            alarms = [check for check in checks if check["status"] == "failed"]
            failed[kind] += bool(alarms)
            detail = [
                f"{check['subject']}: {check['message']}" for check in (checks if WATCHED[kind] else alarms)
            ]
            print(repeat, kind, "FAILED" if alarms else "passed", *detail, flush=True)
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kind", type=lambda text: text.split(","), default=list(WATCHED))
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--stack", help="a built-in stack with the echo brain; by default a cheap one")
    parser.add_argument("--clips", help="for --stack; by default the built-in set")
    parser.add_argument("--turns", type=int, default=12)
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the runs")
    options = parser.parse_args()
    if not set(options.kind) <= set(WATCHED):
        parser.error(f"--kind takes {', '.join(WATCHED)}")
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        failed = trials(options, folder)
    for kind, times in failed.items():
        print(f"{kind}: {times} {'catches' if WATCHED[kind] else 'false alarms'} in {options.repeats}")
    print(f"Took {time.monotonic() - started:.0f} s")
    shares = {kind: times / options.repeats for kind, times in failed.items()}
    return 0 if all(share >= 0.9 if WATCHED[kind] else share <= 0.05 for kind, share in shares.items()) else 1


if __name__ == "__main__":
    sys.exit(main())
