"""A soak's turns: when each is due, and which carry a secret or a fault."""

import random
import re
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from vbench.errors import UserError
from vbench.results.facts import Record
from vbench.suites.common.clip_plan import plan_clips
from vbench.suites.suite import Plan, Request, Trial, digest_of

DEFAULT_TURNS = 100
DEFAULT_EVERY_S = 5.0
MOST_TURNS = 200_000
# Within the second that is always played in real time, so the turn is still in flight.
LATEST_FAULT_S = 0.9
_UNITS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if match := re.fullmatch(r"\s*(\d+\.?\d*)\s*(s|m|min|h|d|)\s*", value.lower()):
        return float(match[1]) * _UNITS[match[2]]
    raise ValueError("write a time such as 30s, 20m or 8h")


Seconds = Annotated[float, BeforeValidator(_seconds), Field(gt=0)]


class Options(Record):
    duration: Seconds | None = None
    # A fixed pace makes growth per hour comparable between a fast stack and a slow one.
    every: Seconds | None = None
    distinct_clips: int = Field(12, ge=1)
    kills: int = Field(0, ge=0)
    freezes: int = Field(0, ge=0)
    target: Literal["worker", "server"] = "worker"
    watchdog: Seconds | None = None
    secret_every: int = Field(10, ge=0)
    watch: str | None = None


def pace_s(options: Options) -> float:
    return options.every or (DEFAULT_EVERY_S if options.duration else 0.0)


def _turn_count(request: Request) -> int:
    options: Options = request.options
    if options.duration and request.limit:
        raise UserError("A soak runs for --limit turns or for --option duration. Give one of them.")
    turns = (
        max(1, round(options.duration / pace_s(options)))
        if options.duration
        else request.limit or DEFAULT_TURNS
    )
    if turns > MOST_TURNS:
        raise UserError(
            f"That soak has {turns:,} turns, and the limit is {MOST_TURNS:,}. Raise --option every."
        )
    return turns


def _faults(options: Options, turns: int, seed: int) -> dict[int, dict[str, Any]]:
    """One in each equal stretch of the run, and none on the last turn, after which nothing would recover."""
    kinds = ["kill"] * options.kills + ["freeze"] * options.freezes
    if len(kinds) >= turns:
        raise UserError(f"{len(kinds)} faults do not fit in {turns} turns. Ask for fewer, or a longer soak.")
    chance = random.Random(seed)
    chance.shuffle(kinds)
    edges = [(turns - 1) * place // max(1, len(kinds)) for place in range(len(kinds) + 1)]
    return {
        chance.randrange(start, stop): {
            "fault": kind,
            "fault_after_s": round(chance.uniform(0, LATEST_FAULT_S), 3),
        }
        for kind, start, stop in zip(kinds, edges, edges[1:], strict=False)
    }


def plan_soak(request: Request) -> Plan:
    options: Options = request.options
    if request.settings.shard:
        raise UserError("A soak is one long run, so it cannot be split. Leave out --shard.")
    turns = _turn_count(request)
    clips = plan_clips(replace(request, limit=options.distinct_clips), need_speech_end=True)
    faults = _faults(options, turns, request.settings.seed)
    trials = []
    for number in range(turns):
        source = clips.trials[number % len(clips.trials)]
        given = {"turn": number, "speech_end": source.given["speech_end"], **faults.get(number, {})}
        if options.secret_every and number % options.secret_every == 0 and number not in faults:
            given["planted"] = True
        trials.append(
            Trial(str(number), source.clip, source.condition, {"source": source.groups["source"]}, given)
        )
    return replace(clips, trials=trials, digest=digest_of(clips.digest, turns))
