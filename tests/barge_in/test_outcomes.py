"""What whole agents may do around a stop. The reply begins at 1 s, and the sound lasts from 2 to 3 s."""

from types import SimpleNamespace

import pytest

from vbench.results.records import Observation, Settings
from vbench.suites.barge_in.rows import derive_rows


def row(given=(), **seen):
    usual = {"whole_agent": True, "first_audio": 1, "sound_start": 2, "sound_end": 3, "until": 5}
    observation = Observation(
        stack="a",
        suite="barge-in",
        trial="t",
        process=1,
        round=0,
        given={"kind": "interruption", "offset_s": 1, **dict(given)},
        seen=usual | {"undisturbed_s": 8} | seen,
    )
    return derive_rows([observation], SimpleNamespace(settings=Settings()))[0]


def stop(at, sounding=True):
    return [{"at": at, "sounding": sounding}]


@pytest.mark.parametrize(
    ("seen", "outcome", "stop_ms"),
    [
        ({"stops": stop(2.25), "audible": [(1, 2.25)]}, "stopped", 250),
        pytest.param(
            {"stops": stop(2.25), "audible": [(1, 2.25), (2.3, 2.5)]}, "stopped", 500, id="late chunk"
        ),
        pytest.param(
            {
                "stops": stop(2.25),
                "audible": [(1, 2.25), (2.4, 4)],
                "events": [{"name": "commit", "at": 2.3}],
            },
            "stopped",
            250,
            id="the next reply",
        ),
        pytest.param(
            {"stops": stop(2.25, False), "audible": [(1, 1.9)]}, "stopped", 250, id="between sentences"
        ),
        pytest.param({"finished": 2.5, "audible": [(1, 2.5)]}, "stopped", 500, id="only stops sending"),
        ({"finished": 2.5, "audible": [(1, 2.5)], "undisturbed_s": 1.6}, "ended", None),
        pytest.param(
            {"finished": 1.9, "stops": stop(2.25, False), "audible": [(1, 1.9)], "undisturbed_s": 0.9},
            "ended",
            None,
            id="silences a finished speaker",
        ),
        ({"stops": stop(1.5), "audible": [(1, 1.5)]}, "stopped early", None),
        ({"audible": [(1, 5)]}, "played on", None),
        ({"first_audio": None}, "no reply", None),
    ],
)
def test_outcome(seen, outcome, stop_ms):
    derived = row(**seen)
    assert (derived["outcome"], derived.get("stop_ms")) == (outcome, stop_ms)


@pytest.mark.parametrize(
    ("heard", "alone", "whole"),
    [
        ("wait a minute", "wait a minute", True),
        ("a minute", "wait a minute", False),
        ("weight a minute", "weight a minute", True),
        ("", "", False),
        ("a minute", None, False),
    ],
)
def test_only_words_that_the_interruption_lost_count_against_it(heard, alone, whole):
    events = [
        {"name": "transcript", "at": 0.9, "text": "wait"},
        {"name": "transcript", "at": 4, "text": heard},
    ]
    derived = row({"text": "Wait a minute."}, stops=stop(2.25), events=events, whole_clip_text=alone)
    assert derived["whole"] is whole
