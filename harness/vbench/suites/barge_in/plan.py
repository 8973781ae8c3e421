"""What is played over a reply, and when."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import median_low
from typing import Annotated, Any, Literal, get_args

import numpy as np
from pydantic import BeforeValidator, Field

from vbench.clips.clip import Clip
from vbench.errors import UserError
from vbench.results.facts import Record
from vbench.suites.barge_in.sounds import NOISES, ROOMS
from vbench.suites.common.clip_plan import plan_clips
from vbench.suites.suite import Plan, Request, Trial, digest_of

Kind = Literal["interruption", "backchannel", "noise", "echo"]
# Seconds from first audio. It takes a moment to know that a reply has begun.
_Offset = Annotated[float, Field(ge=0.1, le=10)]

DEFAULT_INTERRUPTIONS = 8
# "What can I cook with rice and beans?" invites a long answer, and asks no agent to act.
_OPENER = "requests", "finished-19"
LONGEST_NOISE_S = 3.0
ECHO_S = 7.0


def _listed(value: Any) -> Any:
    words = value.lower().split(",") if isinstance(value, str) else value
    return [word.strip() if isinstance(word, str) else word for word in words]


class Options(Record):
    kinds: Annotated[tuple[Kind, ...], BeforeValidator(_listed)] = get_args(Kind)
    offsets: Annotated[tuple[_Offset, ...], BeforeValidator(_listed)] = (0.25, 1.0, 2.0)
    echo_db: float = Field(-10.0, ge=-90, le=20)
    echo_everywhere: bool = False
    # Clip sets. The plan's digest covers what they hold, so their paths stay out of the run.
    backchannels: str = Field("backchannels", exclude=True)
    noises: str | None = Field(None, exclude=True)
    opener: str | None = Field(None, exclude=True)


@lru_cache(4)
def opener_clip(spec: str | None) -> Clip:
    """The request that gets the agent talking."""
    from vbench.clips.sets import load_clips

    if spec is None:
        return next(clip for clip in load_clips(_OPENER[0]).clips if clip.id == _OPENER[1])
    clips = load_clips(spec, need_speech_end=True).clips
    if len(clips) > 1:
        raise UserError(f"--option opener: {spec} holds {len(clips)} clips. Name one audio file.")
    return clips[0]


def _speech_span(clip: Clip) -> tuple[float, float]:
    from vbench.clips.audio import read_audio
    from vbench.clips.labels import label_speech

    start, end = clip.extra.get("speech_start"), clip.speech_end or 0.0
    if start is None and (labels := label_speech(read_audio(clip))):
        start = labels.speech_start
    try:
        if 0 <= (seconds := float(str(start).replace(",", "."))) < end:
            return seconds, end
    except ValueError:
        pass
    raise UserError(f"{clip.path}: give its speech_start, in seconds before its speech_end of {end:g}.")


def _noise_span(clip: Clip) -> tuple[float, float]:
    """The labeller looks for a voice, so a noise is found by its peak alone."""
    from vbench.clips.audio import RATE, read_audio

    level = np.abs(read_audio(clip))
    if not level.any():
        raise UserError(f"{clip.path} is silent, so it cannot serve as noise. Remove it.")
    start, end = (np.flatnonzero(level > level.max() / 20)[[0, -1]] / RATE).tolist()
    return start, min(end, start + LONGEST_NOISE_S)


def _trial(kind: Kind, base: Trial, offset: float, groups: dict[str, str], **given: Any) -> Trial:
    shared = {key: value for key, value in base.groups.items() if key != "kind"}
    return replace(
        base,
        id=f"{kind}:{base.id}" + (f"@{offset:g}s" if kind == "interruption" else ""),
        groups=shared | groups | {"kind": kind},
        given={"kind": kind, "offset_s": offset, **given},
    )


def _spoken(kind: Kind, plan: Plan, offsets: list[float]) -> Iterator[Trial]:
    spans = {trial.id: _speech_span(trial.clip) for trial in plan.trials if trial.clip}
    for offset in offsets:
        groups = {"offset": f"{offset:g} s"} if kind == "interruption" else {}
        for trial in plan.trials:
            words = {key: trial.given[key] for key in ("text", "language") if key in trial.given}
            yield _trial(kind, trial, offset, groups, span=spans[trial.id], **words)


def _clipless(names: list[str], request: Request) -> Iterator[tuple[int, Trial]]:
    for condition in request.conditions:
        suffix = f"~{condition.name}" if len(request.conditions) > 1 else ""
        for number, name in enumerate(names[: request.limit]):
            yield number, Trial(name + suffix, None, condition, {"condition": condition.name})


def _noises(plan: Plan | None, request: Request, offset: float) -> Iterator[Trial]:
    if plan is None:
        for number, trial in _clipless(names := list(NOISES), request):
            yield _trial(
                "noise", trial, offset, {"sound": f"synthesized {names[number]}"}, made=names[number]
            )
        return
    for trial in plan.trials:
        if trial.clip:
            # `source` tells people's speech from synthesized speech, and a noise is neither.
            groups = {key: value for key, value in trial.groups.items() if key != "source"}
            sound = {"sound": groups.get("label", "recorded noise")}
            yield _trial("noise", replace(trial, groups=groups), offset, sound, span=_noise_span(trial.clip))


def plan_trials(request: Request) -> Plan:
    options: Options = request.options
    offsets = sorted(set(options.offsets))
    middle = median_low(offsets)
    sets: list[Plan] = []
    trials: list[Trial] = []

    def read(specs: Sequence[str], speech: bool) -> Plan:
        own = replace(request, clips=specs)
        sets.append(plan_clips(own, need_speech_end=speech, default_limit=DEFAULT_INTERRUPTIONS))
        return sets[-1]

    if "interruption" in options.kinds:
        trials += _spoken("interruption", read(request.clips, True), offsets)
    if "backchannel" in options.kinds:
        trials += _spoken("backchannel", read([options.backchannels], True), [middle])
    if "noise" in options.kinds:
        trials += _noises(read([options.noises], False) if options.noises else None, request, middle)
    if options.echo_everywhere:
        trials = [replace(t, given={**t.given, "room": n % len(ROOMS)}) for n, t in enumerate(trials)]
    if "echo" in options.kinds:
        rooms = _clipless([f"room-{number + 1}" for number in range(len(ROOMS))], request)
        trials += [_trial("echo", trial, ECHO_S, {}, room=number) for number, trial in rooms]
    return Plan(
        trials,
        clips=" + ".join(plan.clips for plan in sets) or "synthesized sounds",
        digest=digest_of(
            [plan.digest for plan in sets],
            [condition.digest for condition in request.conditions],
            [(trial.id, trial.given) for trial in sorted(trials, key=lambda trial: trial.id)],
            _opener_digest(options.opener),
        ),
        public=options.opener is None and all(plan.public for plan in sets),
        notes=[note for plan in sets for note in plan.notes],
    )


def _opener_digest(spec: str | None) -> str:
    clip = opener_clip(spec)
    return digest_of(hashlib.sha256(clip.path.read_bytes()).hexdigest(), clip.offset, clip.speech_end)
