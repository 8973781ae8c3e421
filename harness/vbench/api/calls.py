"""The commands, as Python functions."""

import json
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from vbench.analysis.text.scoring import Normalizer
from vbench.api.result import Result
from vbench.errors import UserError, say
from vbench.results.run import HEADER_FILE, load_run
from vbench.results.submission import read_submission
from vbench.summary import summarize

__all__ = ["Result", "UserError", "compare", "load", "score"]

Name = str | PathLike[str]
Names = Name | Sequence[Name]


def _listed(names: Names) -> list[str]:
    return [str(names)] if isinstance(names, str | PathLike) else [str(name) for name in names]


def _written(value: Any) -> str:
    """A value as it would be typed after --set."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def compare(
    *stacks: Names,
    suite: str | Sequence[str] = "loop",
    clips: Names = (),
    limit: int | None = None,
    set: Mapping[str, Any] | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    conditions: Names = (),
    options: Mapping[str, Any] | None = None,
    by: Names = (),
    normalizer: Normalizer = "spoken",
    seed: int = 0,
    rounds: int | None = None,
    shard: str | None = None,
    realtime: bool = False,
    out: Name | None = None,
    resume: bool = False,
    quiet: bool = False,
) -> Result:
    """Does what `vbench compare` does. A stack that fails raises nothing: see `Result.status`."""
    from vbench.session.plan import Order
    from vbench.session.session import measure

    order = Order(
        stacks=[name for names in stacks for name in _listed(names)],
        suites=",".join(_listed(suite)).split(","),
        clips=_listed(clips),
        limit=limit,
        sets=[f"{key}={_written(value)}" for key, value in (set or {}).items()],
        vary=[
            f"{key}={values if isinstance(values, str) else ','.join(map(_written, values))}"
            for key, values in (vary or {}).items()
        ],
        conditions=_listed(conditions),
        options=[f"{key}={value}" for key, value in (options or {}).items() if value is not None],
        by=_listed(by),
        normalizer=normalizer,
        seed=seed,
        rounds=rounds,
        shard=shard,
        realtime=realtime,
        out=None if out is None else Path(out),
        resume=resume,
    )
    result = Result(summarize(measure(order, (lambda _: None) if quiet else say)))
    result.report()
    return result


def load(run: Name, by: Names = ()) -> Result:
    """Opens a run's folder or a submission. `by` names columns for which to repeat the headline metrics."""
    path = Path(run)
    submitted = path.suffix == ".json" and path.name != HEADER_FILE and not path.is_dir()
    return Result(summarize(read_submission(path).run() if submitted else load_run(path), _listed(by)))


def score(
    references: Name,
    *hypotheses: Names,
    normalizer: Normalizer = "spoken",
    language: str | None = None,
    by: Names = (),
) -> Result:
    """Does what `vbench score` does. Missing and unmatched ids are reported as warnings."""
    import warnings

    from vbench.transcripts import score_files

    files = [Path(name) for names in hypotheses for name in _listed(names)]
    if not files:
        raise UserError("score() needs at least one file of hypotheses after the references.")
    scores = score_files(Path(references), files, normalizer, language, _listed(by))
    for note in scores.notes():
        warnings.warn(note, stacklevel=2)
    return Result(scores.summary)
