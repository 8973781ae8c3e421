"""The confirmation barrier. Only a plain yes, given in time, opens it."""

import queue
import re
import threading
from collections.abc import Callable, Collection

from vbench.components.commanding.words import EDGE

CONFIRMED = "confirmed"
# "Yes, yes, go ahead please" is as long as a plain yes gets.
_LONGEST_YES = 60


class Barrier:
    def __init__(self, yes: Collection[str], spelled: Callable[[str], str], timeout_s: float) -> None:
        phrases = "|".join(map(re.escape, yes))
        self._yes = re.compile(f"(?:(?:{phrases}){EDGE} ?)+")
        self._spelled = spelled
        self.timeout_s = timeout_s

    def judge(self, answer: str | None) -> str:
        """The whole answer must be a yes: "yes, wait" is none, and nor is "yes?"."""
        if not answer or not answer.strip():
            return "unanswered"
        words = self._spelled(answer)
        doubted = len(words) > _LONGEST_YES or "?" in answer or "？" in answer
        return CONFIRMED if words and not doubted and self._yes.fullmatch(words) else "declined"

    def confirm(self, ask: Callable[[], str | None]) -> str:
        """Asks on a thread of its own, since a prompt can hang as well as fail."""
        outcomes: queue.SimpleQueue[str] = queue.SimpleQueue()

        def work() -> None:
            try:
                outcomes.put(self.judge(ask()))
            except Exception:
                outcomes.put("prompt failed")

        threading.Thread(target=work, name="prompt", daemon=True).start()
        try:
            return outcomes.get(timeout=self.timeout_s)
        except queue.Empty:
            return "timed out"
