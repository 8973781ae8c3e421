"""Says in words what the headline comparisons support, and no more."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vbench.analysis.metrics import Difference, Metric
from vbench.report.format import change, join, quantity
from vbench.report.section import offered
from vbench.report.tables import Line, headline_lines
from vbench.summary import Summary


@dataclass(frozen=True)
class Phrase:
    """What a stack does when a metric is lower or higher than the baseline's: "answers sooner"."""

    lower: str
    higher: str
    # Put before the figures, such as "median".
    statistic: str = ""
    # A metric that tells the same story: when the two verdicts agree, only that one is said.
    follows: str | None = None


@dataclass(frozen=True)
class _Claim:
    metric: Metric
    result: Difference
    words: str
    thin: bool

    @property
    def suspect(self) -> bool:
        """Unproven, but what was seen is worse by more than the margin."""
        harm = (self.result.difference or 0) * (1 if self.metric.better == "lower" else -1)
        return self.result.verdict == "inconclusive" and harm > self.result.margin and not self.thin


def in_sentence(label: str) -> str:
    """Lowers the first letter, unless it starts an abbreviation such as WER."""
    label = label.replace(",", "")
    return label[0].lower() + label[1:] if label[1:2].islower() else label


def _claim(line: Line, index: int, result: Difference, phrase: Phrase | None) -> _Claim:
    label, unit = in_sentence(line.metric.label), line.metric.unit
    phrase = phrase or Phrase(f"has lower {label}", f"has higher {label}")
    old, new = line.cells[0].estimate, line.cells[index].estimate
    difference = result.difference or 0
    figures = f"{phrase.statistic} {quantity(new.value, unit)} against {quantity(old.value, unit)}".strip()
    if ((new.value or 0) - (old.value or 0)) * difference <= 0:
        # The verdict rests on the trials that both measured, which here point the other way.
        figures = f"{change(difference, unit)} where both were measured"
    words = f"{phrase.lower if difference < 0 else phrase.higher} ({figures})"
    return _Claim(line.metric, result, words, old.thin or new.thin)


def _claims(shown: Sequence[Line], index: int, phrases: Mapping[str, Phrase]) -> list[_Claim]:
    claims = {
        line.metric.name: _claim(line, index, result, phrases.get(line.metric.name))
        for line in shown
        if (result := line.cells[index].change)
    }

    def repeats(name: str) -> bool:
        leader = claims.get(phrases[name].follows or "") if name in phrases else None
        return leader is not None and leader.result.verdict == claims[name].result.verdict

    return [claim for name, claim in claims.items() if not repeats(name)]


def _with(claims: Sequence[_Claim], verdict: str) -> list[_Claim]:
    return [claim for claim in claims if claim.result.verdict == verdict]


def _sentence(stack: str, baseline: str, claims: Sequence[_Claim]) -> str:
    if not claims:
        return f"{stack} and {baseline} have no measurements in common to compare."
    gains = [claim.words for claim in _with(claims, "better")]
    losses = [claim.words for claim in _with(claims, "worse")]
    doubts = [f"possibly {claim.words}" for claim in claims if claim.suspect]
    if gains or losses:
        balance = ", but ".join(filter(None, [join(gains), join(losses + doubts if gains else losses)]))
        return f"Against {baseline}, {stack} {balance}."
    if not _with(claims, "inconclusive"):
        return f"{stack} and {baseline} are the same, within the practical margins."
    doubt = f", though {stack} {join(doubts)}" if doubts else ""
    return f"This run cannot tell whether {stack} is better or worse than {baseline}{doubt}."


def _standing(claims: Sequence[_Claim]) -> tuple[str, str]:
    """Singular and plural."""
    better, worse = _with(claims, "better"), _with(claims, "worse")
    if better and worse:
        return "is a trade-off", "are trade-offs"
    if better and any(claim.suspect for claim in claims):
        return "gains at a possible cost", "gain at a possible cost"
    if better or worse:
        state = "better" if better else "worse"
    elif not claims:
        state = "not comparable"
    else:
        state = "inconclusive" if _with(claims, "inconclusive") else "the same"
    return f"is {state}", f"are {state}"


def _overview(baseline: str, claims: Mapping[str, Sequence[_Claim]]) -> str:
    standings: dict[tuple[str, str], list[str]] = {}
    for stack, own in claims.items():
        standings.setdefault(_standing(own), []).append(stack)
    parts = [f"{join(stacks)} {words[len(stacks) > 1]}" for words, stacks in standings.items()]
    return f"Against {baseline}: {'; '.join(parts)}."


def _alone(stack: str, shown: Sequence[Line], index: int) -> list[str]:
    figures = [
        f"{in_sentence(line.metric.label)} {quantity(estimate.value, line.metric.unit)}"
        for line in shown
        if (estimate := line.cells[index].estimate).value is not None and not estimate.thin
    ]
    return [f"{stack}: {', '.join(figures)}."] if figures else []


def default_verdict(summary: Summary, suite: str) -> list[str]:
    """A stack that failed is not judged: its figures cover only the trials that it survived."""
    shown, phrases = headline_lines(summary, suite), offered(suite, "PHRASES") or {}
    stacks = list(summary.tables)
    sound = {stack: index for index, stack in enumerate(stacks) if summary.status[stack] != "failed"}
    if len(sound) == 1 or stacks[0] not in sound:
        describe = offered(suite, "describe")
        return [
            sentence
            for stack, index in sound.items()
            for sentence in (describe(summary, stack) if describe else _alone(stack, shown, index))
        ]
    claims = {stack: _claims(shown, index, phrases) for stack, index in sound.items() if index}
    sentences = [_sentence(stack, stacks[0], own) for stack, own in claims.items()]
    if len(claims) > 1:
        return [_overview(stacks[0], claims), *sentences]
    (own,) = claims.values()
    if unsure := [in_sentence(claim.metric.label) for claim in _with(own, "inconclusive")]:
        sentences.append(f"Inconclusive, so a difference is not ruled out: {join(unsure)}.")
    return sentences


def verdict(summary: Summary, suite: str) -> list[str]:
    """The headline, then supporting sentences. The headline says if a stack failed or stopped short."""
    own = offered(suite, "verdict")
    first, *rest = (own(summary) if own else default_verdict(summary, suite)) or ["Nothing was measured."]
    failed = [stack for stack, status in summary.status.items() if status == "failed"]
    if len(failed) == len(summary.status):
        return [f"{join(failed)} failed."]
    if failed:
        first = f"{join(failed)} failed. {first}"
    if "incomplete" in summary.status.values():
        first = f"The run is incomplete. {first}"
    return [first, *rest]
