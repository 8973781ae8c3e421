"""Checks all that the user asked for, before any model loads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from vbench.clips.conditions import Condition, parse_conditions
from vbench.errors import UserError, suggest
from vbench.results.facts import Record
from vbench.results.records import Settings, SuiteRecord
from vbench.results.run import first_problem
from vbench.session.language import hearing, language_of
from vbench.stacks.prepare import check_stack
from vbench.stacks.selection import select_stacks
from vbench.stacks.stack import Stack
from vbench.suites.registry import find_suite
from vbench.suites.suite import Plan, Request, Suite, Trial, digest_of
from vbench.summary import check_groups


@dataclass(frozen=True)
class Order:
    """The arguments of `vbench compare`."""

    stacks: Sequence[str] = ()
    suites: Sequence[str] = ("loop",)
    clips: Sequence[str] = ()
    limit: int | None = None
    sets: Sequence[str] = ()
    vary: Sequence[str] = ()
    conditions: Sequence[str] = ()
    options: Sequence[str] = ()
    by: Sequence[str] = ()
    normalizer: Literal["spoken", "whisper", "none"] = "spoken"
    seed: int = 0
    rounds: int | None = None
    shard: str | None = None
    realtime: bool = False
    out: Path | None = None
    resume: bool = False


@dataclass(frozen=True)
class PlannedSuite:
    suite: Suite
    request: Request
    plan: Plan
    rounds: int
    # Of all shards.
    every_trial: Sequence[Trial]

    def record(self) -> SuiteRecord:
        options = self.request.options.model_dump(mode="json")
        return SuiteRecord(
            clips=self.plan.clips,
            digest=digest_of(self.plan.digest, options),
            public=self.plan.public,
            trials=len(self.plan.trials),
            rounds=self.rounds,
            options=options,
        )


@dataclass(frozen=True)
class Planned:
    stacks: list[Stack]
    suites: list[PlannedSuite]
    settings: Settings
    notes: list[str]

    @property
    def tables(self) -> set[str]:
        return {table for planned in self.suites for table in planned.suite.tables}


def _shard(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise UserError(f"--shard {text}: write I/N with I from 1 to N, such as 2/8.")
    return int(index), int(count)


def _suite_options(suites: Sequence[Suite], pairs: Sequence[str]) -> Mapping[str, Record]:
    given = {
        key.strip().replace("-", "_"): value for key, _, value in (pair.partition("=") for pair in pairs)
    }
    known = {name for suite in suites for name in suite.Options.model_fields}
    for key in given.keys() - known:
        advice = suggest(key, known) if known else "They take none; to change a stack, use --set."
        raise UserError(f"--option {key}: the suites in this run have no such option. {advice}")
    try:
        return {
            suite.name: suite.Options.model_validate(
                {k: v for k, v in given.items() if k in suite.Options.model_fields}
            )
            for suite in suites
        }
    except ValidationError as error:
        raise UserError(f"--option {first_problem(error)}.") from None


def _plan_suite(suite: Suite, request: Request, rounds: int | None) -> PlannedSuite:
    plan = whole = suite.plan(request)
    if request.settings.shard:
        index, count = request.settings.shard
        if count > len(plan.trials):
            raise UserError(
                f"--shard {index}/{count}: there are only {len(plan.trials)} trials. Use fewer shards."
            )
        plan = replace(plan, trials=plan.trials[index - 1 :: count])
    return PlannedSuite(suite, request, plan, min(rounds or suite.rounds, len(plan.trials)), whole.trials)


def _settings(order: Order, conditions: Sequence[Condition]) -> Settings:
    for flag, value, least in (
        ("--limit", order.limit, 1),
        ("--rounds", order.rounds, 1),
        ("--seed", order.seed, 0),
    ):
        if value is not None and value < least:
            raise UserError(f"{flag} {value}: give a number of {least} or more.")
    try:
        return Settings(
            normalizer=order.normalizer,
            seed=order.seed,
            realtime=order.realtime,
            conditions=[condition.name for condition in conditions],
            shard=_shard(order.shard),
            by=list(order.by),
        )
    except ValidationError as error:
        raise UserError(f"--{first_problem(error)}.") from None


def plan_suites(order: Order) -> list[PlannedSuite]:
    suites = [find_suite(name) for name in dict.fromkeys(name.strip().lower() for name in order.suites)]
    if (order.clips or order.conditions) and not any(suite.plays_clips for suite in suites):
        raise UserError(
            f"The {suites[0].name} suite plays texts, so --clips and --condition do not apply. "
            f"Its options are: {', '.join(suites[0].Options.model_fields)}."
        )
    options = _suite_options(suites, order.options)
    conditions = parse_conditions(order.conditions or ["clean"])
    settings = _settings(order, conditions)
    planned = [
        _plan_suite(
            suite, Request(order.clips, order.limit, conditions, settings, options[suite.name]), order.rounds
        )
        for suite in suites
    ]
    trials = (trial for each in planned for trial in each.plan.trials)
    check_groups(order.by, ({"speaker": trial.speaker, **trial.groups} for trial in trials))
    return planned


def make_plan(order: Order) -> Planned:
    chosen = select_stacks(order.stacks, order.sets, order.vary)
    suites = plan_suites(order)
    language = language_of(
        trial for each in suites if "asr" in each.suite.tables for trial in each.every_trial
    )
    stacks = [hearing(stack, language) for stack in chosen]
    notes = [note for each in suites for note in each.plan.notes]
    if stacks != chosen:
        notes.append(
            f"The clips are not in English, so asr.language is {language}. To change that, use --set."
        )
    planned = Planned(stacks, suites, suites[0].request.settings, list(dict.fromkeys(notes)))
    for stack in stacks:
        for each in suites:
            each.suite.check(stack, each.request)
        check_stack(stack, planned.tables)
    return planned
