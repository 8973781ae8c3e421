"""Reword a hypothesis where it says the same as the reference in another form.

Only the hypothesis changes, so every system is scored against the same number of reference words.
"""

from collections.abc import Callable, Iterator

from rapidfuzz.distance import Levenshtein

# A phrase, and one that may take its place.
Rewrite = tuple[str, str]
IsCompound = Callable[[list[str]], bool]

# Long texts are reconciled a passage at a time, which keeps the work linear.
_PASSAGE_WORDS = 40
_LONGEST_PASSAGE = 400
_ANCHOR_WORDS = 6
# A looping recogniser can offer thousands of places to try a rewrite. Real passages need a few dozen.
_MOST_TRIALS = 1000


def reconcile(
    said: str,
    heard: str,
    said_readings: list[Rewrite],
    heard_readings: list[Rewrite],
    is_compound: IsCompound,
) -> str:
    """`heard`, after every rewrite that brings it closer to `said`."""
    # The reference's readings go first, and backwards. Were it otherwise, "3.50" could meet "350" halfway.
    stages = [[(other, usual) for usual, other in said_readings], heard_readings]
    if max(said.count(" "), heard.count(" ")) < 2 * _PASSAGE_WORDS:
        return _reconcile_passage(said, heard, stages, is_compound)
    stages = [list(dict.fromkeys(rewrites)) for rewrites in stages]
    # The first pass may cut through a number. It leaves more words agreeing, so the second cuts better.
    for _ in range(2):
        passages = (_reconcile_passage(*passage, stages, is_compound) for passage in _passages(said, heard))
        heard, before = " ".join(filter(None, passages)), heard
        if heard == before:
            break
    return heard


def _reconcile_passage(said: str, heard: str, stages: list[list[Rewrite]], is_compound: IsCompound) -> str:
    target = said.split()
    for rewrites in stages:
        if rewrites and said != heard:
            heard = _improve(target, heard, rewrites)
    if said != heard and (rewrites := _compounds(target, heard.split(), is_compound)):
        heard = _improve(target, heard, rewrites)
    return heard


def _passages(said: str, heard: str) -> Iterator[tuple[str, str]]:
    reference, hypothesis = said.split(), heard.split()
    start = heard_start = 0
    for tag, low, high, heard_low, heard_high in Levenshtein.opcodes(reference, hypothesis).as_list():
        if tag == "equal" and high - low >= _ANCHOR_WORDS and high - start >= _PASSAGE_WORDS:
            middle = (high - low) // 2
            end, heard_end = low + middle, heard_low + middle
        elif max(high - start, heard_high - heard_start) >= _LONGEST_PASSAGE // 2:
            end, heard_end = high, heard_high
        else:
            continue
        yield " ".join(reference[start:end]), " ".join(hypothesis[heard_start:heard_end])
        start, heard_start = end, heard_end
    yield " ".join(reference[start:]), " ".join(hypothesis[heard_start:])


def _improve(target: list[str], hypothesis: str, rewrites: list[Rewrite]) -> str:
    """Applies the best rewrite again and again, while one lowers the edit distance."""
    text = f" {hypothesis} "
    usable = dict.fromkeys([(f" {old} ", f" {new} ") for old, new in rewrites if old in text])
    if not usable or text.count(" ") > _LONGEST_PASSAGE:
        return hypothesis
    distance = Levenshtein.distance(target, text.split())
    trials = 0
    while distance and trials < _MOST_TRIALS:
        best = text
        for old, new in usable:
            at = text.find(old)
            while at >= 0 and distance and trials < _MOST_TRIALS:
                trials += 1
                candidate = text[:at] + new + text[at + len(old) :]
                if (closer := Levenshtein.distance(target, candidate.split())) < distance:
                    best, distance = candidate, closer
                at = text.find(old, at + 1)
        if best is text:
            break
        text = best
    return text.strip()


def _compounds(reference: list[str], hypothesis: list[str], is_compound: IsCompound) -> list[Rewrite]:
    """Rewrites for each wrong word that the other side has as several words."""
    if max(len(reference), len(hypothesis)) > _LONGEST_PASSAGE:
        return []
    rewrites = []
    said_letters, heard_letters = "".join(reference), "".join(hypothesis)
    edits = list(Levenshtein.editops(reference, hypothesis))
    for word in dict.fromkeys([reference[edit.src_pos] for edit in edits if edit.tag != "insert"]):
        if len(word) > 1 and word in heard_letters:
            rewrites += [(" ".join(parts), word) for parts in _splits(word, hypothesis) if is_compound(parts)]
    for word in dict.fromkeys([hypothesis[edit.dest_pos] for edit in edits if edit.tag != "delete"]):
        if len(word) > 1 and word in said_letters:
            rewrites += [(word, " ".join(parts)) for parts in _splits(word, reference) if is_compound(parts)]
    return rewrites


def _splits(word: str, words: list[str]) -> Iterator[list[str]]:
    for start in [index for index, first in enumerate(words) if first != word and word.startswith(first)]:
        joined, end = words[start], start + 1
        while joined != word and end < len(words) and word.startswith(joined):
            joined += words[end]
            end += 1
        if joined == word:
            yield words[start:end]
