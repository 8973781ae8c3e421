"""A seeded sample that is spread over speakers."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence

from vbench.clips.clip import Clip


def sample(clips: Sequence[Clip], limit: int, seed: int, balance: str | None = None) -> list[int]:
    """Positions of the chosen clips, in order. A larger limit keeps the clips of a smaller one.

    Speakers take turns, and so do the values of the column `balance`. The choice depends on ids alone,
    not on the order of the rows.
    """

    def lot(*names: object) -> bytes:
        return hashlib.blake2b(repr((seed, names)).encode(), digest_size=8).digest()

    groups = [str(clip.extra.get(balance)) if balance else "" for clip in clips]
    speakers = {name: rank for rank, name in enumerate(sorted({clip.speaker for clip in clips}, key=lot))}
    drawn: Counter[tuple[str, str | None]] = Counter()
    queues: defaultdict[str, list[tuple[int, int, int]]] = defaultdict(list)
    names = sorted(set(groups), key=lot)
    # Each group starts with other speakers, so that a part of a round is spread too.
    shifts = {name: rank * len(speakers) // len(names) for rank, name in enumerate(names)}
    for index in sorted(range(len(clips)), key=lambda index: lot(clips[index].id)):
        group, speaker = groups[index], clips[index].speaker
        drawn[group, speaker] += 1
        turn = (speakers[speaker] - shifts[group]) % len(speakers)
        queues[group].append((drawn[group, speaker], turn, index))
    order = sorted(
        (place, rank, index)
        for rank, name in enumerate(names)
        for place, (_, _, index) in enumerate(sorted(queues[name]))
    )
    return sorted(index for _, _, index in order[:limit])
