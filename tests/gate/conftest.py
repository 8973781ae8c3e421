import json

import numpy as np
import pytest

from vbench.results.facts import Licensed, Machine, StackFacts
from vbench.results.records import Header, Observation, Process, Settings, StackRecord, SuiteRecord, Usage
from vbench.results.run import HEADER_FILE, OBSERVATIONS_FILE, PROCESSES_FILE, Run

SPEECH_END = 1.0
TEXT = "please turn the kitchen lights off before you go to bed tonight"
NUMPY = Licensed(name="numpy", licence="BSD-3-Clause", terms="permissive")


def usage(mib):
    return Usage(
        at_s=1, wall_s=1, cpu_s=1, footprint_mib=mib, peak_mib=mib, resident_mib=mib, total_peak_mib=mib
    )


def seen(latency_s, text, outcome):
    if outcome == "missed":
        return {}
    commit = SPEECH_END + (-0.5 if outcome == "cut off" else 0.3)
    events = [{"name": "commit", "at": commit}, {"name": "transcript", "at": commit, "text": text}]
    return {"events": events, "first_chunk": SPEECH_END + latency_s, "first_audio": SPEECH_END + latency_s}


def records(name, index, turns, ms=700, jitter_ms=5, mib=500, text=TEXT, outcomes=(), played=None, **more):
    random = np.random.default_rng(index)
    for number in range(3):
        life = usage(mib + random.normal(0, 1))
        yield Process(
            id=3 * index + number,
            stack=name,
            suite="loop",
            round=number,
            load=life,
            running=life,
            torch_imported=more.get("torch", False),
            error=more.get("error"),
        )
    for turn in range(played or turns):
        latency_s = (ms + 10 * (turn % 7) + random.normal(0, jitter_ms)) / 1000
        yield Observation(
            stack=name,
            suite="loop",
            trial=f"clip{turn}",
            groups={"source": "studio" if turn % 2 else "street"},
            process=3 * index + turn % 3,
            round=turn % 3,
            given={"speech_end": SPEECH_END, "text": TEXT},
            seen=seen(latency_s, text, outcomes[turn] if turn < len(outcomes) else "answered"),
            usage=usage(mib - 10),
        )


@pytest.fixture
def made_up():
    """Makes a run whose figures are known. Each keyword is a stack, and how it differs from the usual."""

    def make(turns=24, chip="M1", digest="clips", **stacks):
        header = Header(
            vbench="0",
            created="2026-01-01T00:00:00Z",
            machine=Machine(chip=chip, cores=8, memory_gib=8, os="macOS", architecture="arm64"),
            settings=Settings(),
            suites={"loop": SuiteRecord(clips="set", digest=digest, public=False, trials=turns, rounds=3)},
            stacks={
                name: StackRecord(
                    definition={}, facts=StackFacts(**{"packages": [NUMPY], **own.get("facts", {})})
                )
                for name, own in stacks.items()
            },
        )
        made = [r for i, (name, own) in enumerate(stacks.items()) for r in records(name, i, turns, **own)]
        return Run(header, *([r for r in made if isinstance(r, kind)] for kind in (Observation, Process)))

    return make


@pytest.fixture
def stored(made_up, tmp_path):
    def store(name="run", **how):
        run, folder = made_up(**how), tmp_path / name
        folder.mkdir()
        for file, lines in (
            (HEADER_FILE, [run.header]),
            (OBSERVATIONS_FILE, run.observations),
            (PROCESSES_FILE, run.processes),
        ):
            (folder / file).write_text("".join(json.dumps(line.model_dump()) + "\n" for line in lines))
        return folder

    return store
