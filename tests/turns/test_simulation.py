"""The vectorised sweep against the loop's own endpointer, stepped frame by frame."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vbench.suites.turns import simulation
from vbench.suites.turns.policies import Policy, policy_grid
from vbench.suites.turns.scores import Pause, ScoredTurn
from vbench.suites.turns.simulation import simulate
from vbench.suites.turns.sweep import sweep
from vbench.worker.endpointer import Endpointer, Signal
from vbench.worker.jobs import score_turn
from vbench.worker.rig import Rig
from vbench.worker.settings import FRAME, FRAME_S

OWN = Policy(ends_by="detector", wait_ms=300)
HORIZON_MS = 800


def first_sample_of_last_frame(audio):
    return audio[-FRAME]


def stored_pauses(levels, speech_end):
    """Through the worker's real job. A frame's level is both its speech probability and its turn score."""
    component = SimpleNamespace(probability=first_sample_of_last_frame)
    model = SimpleNamespace(component=component, run=lambda work: work(), optional=lambda name: None)
    rig = Rig()
    rig.models = {"vad": model, "turn": model}
    request = {"speech_end": speech_end, "horizon_ms": HORIZON_MS, "long_pause_ms": 300, "trailing_ms": []}
    arrays = {"clip": np.repeat(np.float32(levels), FRAME), "tail": np.zeros(FRAME, np.float32)}
    return score_turn.run(rig, request, arrays)[0]["pauses"]


def stepped(levels, policy, vad_s, detector_s):
    """When the first commit comes, how many frames had been heard, and whether the timeout made it."""
    endpointer, now, asked = Endpointer(policy.settings()), 0.0, []
    for frame in range(1, len(levels) + 50):
        delivered = max(now, frame * FRAME_S)
        now = delivered + vad_s
        while asked and asked[0][0] < now:
            at, stop = asked.pop(0)
            if endpointer.judge(stop, levels[stop - 1]):
                return at, frame - (at < delivered), False
        signal = endpointer.step(levels[frame - 1] if frame <= len(levels) else 0)
        if signal is Signal.COMMIT:
            return now, frame, True
        if signal is Signal.ASK:
            asked.append((now + detector_s, endpointer.speech_stop))
    return None


stretches = st.tuples(st.integers(0, 20), st.integers(1, 6), st.sampled_from([0.5, 0.625, 0.75, 1.0]))
clips = st.lists(stretches, min_size=1, max_size=5).map(
    lambda parts: [level for gap, frames, loud in parts for level in [0.0] * gap + [loud] * frames]
)
waits = st.integers(0, HORIZON_MS) | st.integers(0, 12).map(lambda frames: 32 * frames)
policies = st.builds(
    Policy,
    ends_by=st.sampled_from(["timer", "detector", "detector"]),
    wait_ms=waits,
    threshold=st.sampled_from([0.0, 0.625, 0.7, 1.0]),
    max_wait_ms=waits | st.just(HORIZON_MS),
)


@settings(max_examples=150)
@given(
    st.lists(clips, min_size=1, max_size=3),
    st.lists(policies, min_size=1, max_size=12),
    st.sampled_from([0.0, 0.0007, 0.0403]),
    st.sampled_from([0.0011, 0.0507, 0.3001]),
)
def test_a_sweep_commits_when_the_endpointer_does(clips, policies, vad_s, detector_s):
    turns = []
    for levels in clips:
        speech_end = len(levels) * FRAME_S - 0.01
        pauses = [pause | {"detector_s": detector_s} for pause in stored_pauses(levels, speech_end)]
        turns.append(ScoredTurn(speech_end=speech_end, policy=OWN, pauses=pauses, vad_s=vad_s))
    for policy, outcomes in zip(policies, simulate(turns, policies), strict=True):
        for index, (levels, turn) in enumerate(zip(clips, turns, strict=True)):
            commit = stepped(levels, policy, vad_s, detector_s)
            assert outcomes.missed[index] == (commit is None)
            at, heard, timed_out = commit or (np.nan, np.inf, False)
            cut_off = heard * FRAME_S < turn.speech_end
            assert outcomes.commit_s[index] == pytest.approx(at, nan_ok=True)
            assert outcomes.cut_off[index] == cut_off
            assert outcomes.timed_out[index] == (timed_out and not cut_off)
            delay = np.nan if cut_off else 1000 * (at - turn.speech_end)
            assert outcomes.delay_ms[index] == pytest.approx(delay, nan_ok=True)


def test_a_vad_that_never_falls_silent_ends_the_job_and_misses_the_turn():
    pauses = stored_pauses([1.0] * 600, speech_end=0.5)
    (outcomes,) = simulate([ScoredTurn(speech_end=0.5, policy=OWN, pauses=pauses)], [OWN])
    assert outcomes.missed[0]
    assert not outcomes.cut_off[0]


def test_timing_out_sooner_does_not_get_an_unfinished_turn_right():
    turn = ScoredTurn(speech_end=1, finished=False, policy=OWN, pauses=[Pause(stop=32, score=0.3)])
    tried = [
        OWN,
        OWN.model_copy(update={"threshold": 0.2}),
        OWN.model_copy(update={"max_wait_ms": 1000}),
        Policy(ends_by="timer", wait_ms=1500),
        Policy(ends_by="timer", wait_ms=3000),
    ]
    rows = sweep([turn], tried)
    assert [row["cutoffs"] for row in rows] == [0, 1, 1, 1, 0]
    assert {row["delay_mean_ms"] for row in rows} == {row["timeout_rate"] for row in rows} == {None}


def test_the_frontier_is_what_nothing_beats_however_the_work_is_divided(monkeypatch):
    rng = np.random.default_rng(0)
    turns = [
        ScoredTurn(
            speech_end=100 * FRAME_S,
            policy=OWN,
            pauses=[
                Pause(stop=20, frames=int(rng.integers(1, 60)), score=0.7 * rng.random()),
                Pause(stop=100, score=1 - 0.7 * rng.random()),
            ],
        )
        for _ in range(20)
    ]
    rows = sweep(turns, policy_grid(OWN))
    monkeypatch.setattr(simulation, "_CELLS", 1000)
    assert sweep(turns, policy_grid(OWN)) == rows
    for ends_by in ("timer", "detector"):
        own = [row for row in rows if row["ends_by"] == ends_by and row["delay_mean_ms"] is not None]
        points = {(row["cutoffs"], row["delay_mean_ms"]) for row in own}
        unbeaten = [p for p in points if not any(q != p and q[0] <= p[0] and q[1] <= p[1] for q in points)]
        marked = [(row["cutoffs"], row["delay_mean_ms"]) for row in own if row["frontier"]]
        assert sorted(marked) == sorted(unbeaten)
        assert len(marked) > 3
