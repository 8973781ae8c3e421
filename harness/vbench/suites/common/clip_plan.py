"""Plans one trial for each clip in each condition."""

from vbench.clips.clip import Clip
from vbench.errors import UserError
from vbench.suites.suite import Plan, Request, Trial, digest_of

DEFAULT_CLIPS = "requests"
DEFAULT_LIMIT = 24
_OWN_GROUPS = ("source", "set", "condition")


def _groups(clip: Clip) -> dict[str, str]:
    columns = {**clip.extra, "language": clip.language, "intent": clip.intent}
    groups = {key: str(value) for key, value in columns.items() if isinstance(value, str | int)}
    return {f"manifest_{key}" if key in _OWN_GROUPS else key: value for key, value in groups.items()} | {
        "source": "synthesized" if clip.synthesized else "human"
    }


def _given(clip: Clip) -> dict[str, object]:
    labels = {
        "text": clip.text,
        "language": clip.language,
        "duration": clip.duration,
        "speech_end": clip.speech_end,
        "speech_end_derived": clip.speech_end_derived or None,
        "pauses": clip.pauses,
        "finished": clip.finished,
    }
    return {key: value for key, value in labels.items() if value is not None}


def plan_clips(request: Request, *, need_speech_end: bool, default_limit: int | None = DEFAULT_LIMIT) -> Plan:
    """The default limit applies to the default set alone: a set that the user names is played whole."""
    from vbench.clips.sets import load_clips

    limit = request.limit or (None if request.clips else default_limit)
    sets = [
        load_clips(spec, limit=limit, seed=request.settings.seed, need_speech_end=need_speech_end)
        for spec in request.clips or [DEFAULT_CLIPS]
    ]
    if len({clip_set.digest for clip_set in sets}) < len(sets):
        raise UserError("--clips names the same set twice. Name it once.")
    trials = []
    for number, clip_set in enumerate(sets, 1):
        prefix = f"{number}:" if len(sets) > 1 else ""
        for condition in request.conditions:
            suffix = f"~{condition.name}" if len(request.conditions) > 1 else ""
            shared = {"set": clip_set.name, "condition": condition.name}
            noise = {} if condition.noise is None else {"noise": condition.noise, "snr_db": condition.snr_db}
            trials += [
                Trial(
                    prefix + clip.id + suffix, clip, condition, _groups(clip) | shared, _given(clip) | noise
                )
                for clip in clip_set.clips
            ]
    return Plan(
        trials,
        clips=" + ".join(clip_set.name for clip_set in sets),
        digest=digest_of([s.digest for s in sets], [c.digest for c in request.conditions]),
        public=all(clip_set.public for clip_set in sets),
        notes=[f"{clip_set.name}: {note}" for clip_set in sets for note in clip_set.notes],
    )
