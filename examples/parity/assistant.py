"""An assistant that can save tokens by sending identity and memory only when a question seems personal."""

import re

from vbench.components.brain.openai import OpenAI

IDENTITY = "# Identity\nYou are Juniper, a voice assistant. Answer in one short sentence."
MEMORY = "# Memory\nThe user's dog is called Biscuit. The user lives in Lisbon."
PERSONAL = re.compile(r"\b(your name|who are you|remember)\b", re.IGNORECASE)


class Assistant(OpenAI):
    def __init__(self, base_url: str, context: str = "always", **options) -> None:
        super().__init__(base_url, system="", **options)
        self._always = {"always": True, "by-intent": False}[context]

    def messages(self, text: str) -> list[dict[str, str]]:
        self.system = f"{IDENTITY}\n\n{MEMORY}" if self._always or PERSONAL.search(text) else ""
        return super().messages(text)
