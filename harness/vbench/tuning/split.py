"""Divides turns into those to tune on and those to check the result on."""

import random
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

from vbench.errors import UserError
from vbench.results.records import Observation

# If speakers cannot be shared out more evenly than this, one side would be too small to be of use.
_SMALLEST_SHARE = 0.25


@dataclass(frozen=True)
class Split:
    by: Literal["speaker", "clip"]
    tuning: list[Observation]
    held_out: list[Observation]


def _halves(
    observations: Sequence[Observation], unit: Callable[[Observation], Hashable], seed: int
) -> tuple[list[Observation], list[Observation]]:
    units: dict[Hashable, list[Observation]] = {}
    # Sorted, so that the order of play has no say.
    for observation in sorted(observations, key=lambda o: o.trial):
        units.setdefault(unit(observation), []).append(observation)
    groups = list(units.values())
    random.Random(seed).shuffle(groups)
    halves: tuple[list[Observation], list[Observation]] = ([], [])
    for group in sorted(groups, key=len, reverse=True):
        min(halves, key=len).extend(group)
    return halves


def split_turns(observations: Sequence[Observation], seed: int) -> Split:
    """A clip stays on one side in all its conditions, and so does a speaker where possible."""
    if any(o.speaker for o in observations):
        tuning, held_out = _halves(observations, lambda o: o.speaker or (o.clip,), seed)
        if held_out and min(len(tuning), len(held_out)) >= _SMALLEST_SHARE * len(observations):
            return Split("speaker" if all(o.speaker for o in observations) else "clip", tuning, held_out)
    tuning, held_out = _halves(observations, lambda o: o.clip, seed)
    if not held_out:
        raise UserError("Tuning needs clips to tune on and others to check on. Give --clips at least two.")
    return Split("clip", tuning, held_out)
