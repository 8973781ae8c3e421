"""Scripted stacks and tone clips."""

import json
from pathlib import Path

from vbench.calibration.fixtures import scripted_stack, tone_clip, write_manifest
from vbench.results.run import load_run
from vbench.summary import summarize

__all__ = ["compare", "component", "scripted_stack", "tone_clip", "tone_set", "turns_of", "write_manifest"]


def component(name, /, **options):
    """A table that uses a class of scripted_components.py."""
    return {"use": f"{Path(__file__).with_name('scripted_components.py')}:{name}", **options}


def tone_set(folder, count=3, **clip):
    return write_manifest(folder, [tone_clip(folder, f"clip{number}", **clip) for number in range(count)])


def compare(vbench, out, *args, rounds=1, **how):
    """Runs `vbench compare`, and returns its JSON."""
    return json.loads(vbench("compare", *args, "--rounds", rounds, "--out", out, "--json", **how).stdout)


def turns_of(out, stack, suite="loop"):
    return summarize(load_run(out)).trials(stack, suite)
