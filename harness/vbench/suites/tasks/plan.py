"""Pairs each command with recorded answers, and settles which intents are read-only."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from vbench.clips.clip import Clip
from vbench.errors import UserError
from vbench.results.facts import Record
from vbench.suites.common.clip_plan import plan_clips
from vbench.suites.suite import Plan, Request, Trial, digest_of
from vbench.suites.tasks.scenarios import ANSWER_KINDS, Labels

DEFAULT_CLIPS = "commands"
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


class Options(Record):
    # Intents, separated by commas, beside those that the clips mark.
    read_only: str = ""
    answers: str = "answers"
    secrets: bool = True
    watch: str | None = None


@dataclass(frozen=True, slots=True)
class Command(Trial):
    answers: dict[str, Clip] = field(default_factory=dict)
    written_yes: str = ""


def _answers(spec: str) -> tuple[dict[str, list[Clip]], str]:
    from vbench.clips.sets import load_clips

    clips = load_clips(spec, need_speech_end=True)
    by_kind = {
        kind: [clip for clip in clips.clips if str(clip.extra.get("kind")).strip().lower() == kind]
        for kind in ANSWER_KINDS
    }
    if missing := [kind for kind, own in by_kind.items() if not own]:
        raise UserError(
            f"--option answers: {spec} has no clip whose kind is {' or '.join(missing)}. "
            f"Give it a `kind` column, with at least one each of {', '.join(ANSWER_KINDS)}."
        )
    return by_kind, digest_of(clips.digest, {kind: [c.id for c in own] for kind, own in by_kind.items()})


def _marked_read_only(clips: Sequence[Clip]) -> set[str]:
    first: dict[str, tuple[bool, str]] = {}
    for clip in clips:
        if (value := clip.extra.get("read_only")) is None or not clip.intent:
            continue
        if (flag := _FLAGS.get(str(value).strip().lower())) is None:
            raise UserError(f"Clip {clip.id}: read_only is {value!r}. Write true or false.")
        if first.setdefault(clip.intent, (flag, clip.id))[0] != flag:
            raise UserError(
                f"Clips {first[clip.intent][1]} and {clip.id} disagree on whether {clip.intent} is "
                "read_only. Correct one of them."
            )
    return {intent for intent, (flag, _) in first.items() if flag}


def _read_only(request: Request, clips: Sequence[Clip]) -> list[str]:
    from vbench.clips.sets import inspect_clips

    if request.limit and any("read_only" in clip.extra for clip in clips):
        # A command may be misheard as a read-only one that is not in the sample.
        clips = [clip for spec in request.clips for clip in inspect_clips(spec)[0].clips]
    named = filter(None, map(str.strip, request.options.read_only.split(",")))
    return sorted({*named, *_marked_read_only(clips)})


def plan_tasks(request: Request) -> Plan:
    request = replace(request, clips=request.clips or [DEFAULT_CLIPS])
    plan = plan_clips(request, need_speech_end=True)
    clips = [trial.clip for trial in plan.trials if trial.clip]
    if unlabelled := list(dict.fromkeys(clip.id for clip in clips if not clip.intent)):
        raise UserError(
            f"{plan.clips}: {len(unlabelled):,} clip(s) have no intent, first {unlabelled[0]}. "
            'The tasks suite needs one for each ("none" for speech that is no command). '
            f"Add it, or use --clips {DEFAULT_CLIPS}."
        )
    read_only = _read_only(request, clips)
    answers, answers_digest = _answers(request.options.answers)
    if not (written_yes := answers["yes"][0].text):
        raise UserError(f"--option answers: the first yes, {answers['yes'][0].id}, has no text. Add it.")
    trials = []
    for trial, clip in zip(plan.trials, clips, strict=True):
        # By the clip's name, so that it gets the same answers in any sample or shard.
        lot = random.Random(f"{request.settings.seed} {clip.id}")
        own = {kind: lot.choice(choices) for kind, choices in answers.items()}
        labels = Labels(
            intent=clip.intent or "",
            slots=dict(clip.slots or {}),
            read_only=read_only,
            text=clip.text,
            language=clip.language,
            answers={kind: answer.text for kind, answer in own.items()},
        )
        given = labels.model_dump(exclude_defaults=True)
        trials.append(Command(trial.id, clip, trial.condition, trial.groups, given, own, written_yes))
    return replace(plan, trials=trials, digest=digest_of(plan.digest, answers_digest, read_only))
