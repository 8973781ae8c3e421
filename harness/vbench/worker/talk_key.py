"""The key of a push-to-talk stack, as a replayed speaker works it."""

# Nobody lets go on the very last sound. Every push-to-talk latency includes this.
RELEASE_DELAY_S = 0.2


class TalkKey:
    """Times are seconds from the conversation's first sample."""

    def __init__(self) -> None:
        self._holds: list[tuple[float, float]] = []

    def hold(self, start: float, speech_end: float) -> None:
        self._holds.append((start, speech_end + RELEASE_DELAY_S))

    def is_down(self, at: float) -> bool:
        if not self._holds:
            raise ValueError("this stack is push-to-talk, and nobody holds the key here. Set turn.use=timer")
        return any(start < at < release for start, release in self._holds)
