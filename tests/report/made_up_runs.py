"""Run folders with chosen figures, so that a test knows what the report must say."""

from dataclasses import dataclass, field

import numpy as np

from vbench.redaction import Redactor
from vbench.results.facts import Disturbances, Licensed, Machine, StackFacts
from vbench.results.records import Header, Observation, Process, Settings, StackRecord, SuiteRecord, Usage
from vbench.results.run import load_run
from vbench.results.writer import RunWriter
from vbench.summary import summarize

SAID = "please set a timer for the pasta"
SPEECH_END = 2.0
ROUNDS = 3
FACTS = StackFacts(
    python="3.12.1",
    packages=[
        Licensed(name="numpy", version="2.1", licence="BSD-3-Clause", terms="permissive"),
        Licensed(name="speaker-lib", version="1.3", licence="GPL-3.0", terms="copyleft"),
    ],
    models=[Licensed(name="lab/voice", version="0f" * 20, licence="CC-BY-NC-4.0", terms="non-commercial")],
    download_mib=210,
    installed_mib=480,
)


@dataclass
class Behaviour:
    wait_s: float = 1.5
    cut_off: int = 0
    heard: str = SAID
    footprint_mib: float = 400
    server_mib: float | None = None
    # Trials played before the run stops or the stack fails.
    plays: int | None = None
    error: str | None = None
    log: str = ""
    definition: dict = field(default_factory=lambda: {"asr": {"use": "scripted"}})
    disturbances: Disturbances = field(default_factory=Disturbances)


def _seen(behaviour, number):
    commit = 1.0 if number < behaviour.cut_off else SPEECH_END + behaviour.wait_s
    transcript = commit + 0.2 + 0.002 * (number % 24)
    events = [
        {"name": "commit", "since": commit - 0.03, "at": commit},
        {"name": "transcript", "since": commit, "at": transcript, "text": behaviour.heard},
        {"name": "sentence", "since": transcript, "at": transcript + 0.05, "text": behaviour.heard},
        {"name": "first_chunk", "since": transcript + 0.05, "at": transcript + 0.15},
    ]
    return {
        "events": [event | {"reply": 1} for event in events],
        "first_chunk": transcript + 0.15,
        "first_audio": transcript + 0.177,
        "reply_s": 1.0,
        "whole_clip_text": SAID,
    }


def _usage(behaviour, at_s):
    size, server = behaviour.footprint_mib, behaviour.server_mib
    sizes = dict.fromkeys(("footprint_mib", "peak_mib", "resident_mib"), size)
    total = size + (server or 0)
    return Usage(at_s=at_s, wall_s=1, cpu_s=0.5, server_peak_mib=server, total_peak_mib=total, **sizes)


def _process(stack, behaviour, number, turn):
    process = Process(
        id=number, stack=stack, suite="loop", round=turn, error=behaviour.error, log=behaviour.log
    )
    if behaviour.plays != 0:
        process.load_s, process.load, process.running = 2.0, _usage(behaviour, 2), _usage(behaviour, 10)
        process.memory = [
            (t / 10, behaviour.footprint_mib * min(1, t / 20), behaviour.server_mib) for t in range(100)
        ]
        process.torch_imported = False
        process.components = {"asr": {"device": "cpu", "threads": 2}}
        process.disturbances = behaviour.disturbances
    return process


def made_up_summary(folder, stacks, trials=24, conditions=("clean",), clip_s=2.5):
    """Each trial is 2 ms slower than the one before; over 24, median first audio is the wait + 400 ms."""
    writer = RunWriter(folder, Redactor())
    writer.write_header(
        Header(
            vbench="0.1.0",
            created="2026-01-02T03:04:05+00:00",
            machine=Machine(chip="Test chip", cores=4, memory_gib=8, os="Test OS", architecture="arm64"),
            settings=Settings(),
            suites={
                "loop": SuiteRecord(
                    clips="made-up", digest="0123abcd", public=True, trials=trials, rounds=ROUNDS
                )
            },
            stacks={name: StackRecord(definition=b.definition, facts=FACTS) for name, b in stacks.items()},
        )
    )
    time = np.arange(int(clip_s * 22_050)) / 22_050
    tone = 0.3 * np.sin(2 * np.pi * 220 * time) * np.sin(7 * time) * (time < SPEECH_END)
    audio = dict.fromkeys(("heard", "reply"), writer.store_audio(tone.astype("float32"), 22_050))
    for place, (stack, behaviour) in enumerate(stacks.items()):
        for turn in range(ROUNDS):
            writer.append(_process(stack, behaviour, place * ROUNDS + turn, turn))
        played = trials if behaviour.plays is None else behaviour.plays
        for number in [*range(played), *([trials + 23] if played else [])]:
            writer.append(
                Observation(
                    stack=stack,
                    suite="loop",
                    trial=f"clip-{number}",
                    groups={"source": "synthesized", "condition": conditions[number % len(conditions)]},
                    process=place * ROUNDS + number % ROUNDS,
                    round=number % ROUNDS,
                    cold=number >= trials,
                    given={"text": SAID, "speech_end": SPEECH_END},
                    seen=_seen(behaviour, number),
                    usage=_usage(behaviour, 3 + number),
                    audio=audio,
                )
            )
    writer.close()
    return summarize(load_run(folder))
