"""Finds an intent and its slots in a plain transcript, by the regular expressions of a rules file."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vbench.components.commanding.files import read_toml, table, texts
from vbench.components.commanding.words import EDGE, plain


@dataclass(frozen=True)
class Command:
    intent: str
    slots: dict[str, str]
    read_only: bool

    def in_words(self) -> str:
        name = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", self.intent).lower()
        return ", ".join([name, *self.slots.values()])


@dataclass(frozen=True)
class _Intent:
    when: list[re.Pattern[str]]
    slots: dict[str, re.Pattern[str]]
    read_only: bool


class Rules:
    def __init__(self, path: Path, in_script: Callable[[str], str]) -> None:
        document = table(read_toml(path), str(path), ("yes", "unless", "terms", "intents"))
        self._path, self._in_script = path, in_script
        terms = table(document.get("terms", {}), f"{path}: terms")
        self._terms = {name: texts(value, f"{path}: terms.{name}") for name, value in terms.items()}
        # What counts as consent is a list of whole phrases, and never a pattern.
        self.yes = {in_script(plain(phrase)) for phrase in texts(document.get("yes"), f"{path}: yes")} - {""}
        self._unless = self._patterns(document["unless"], "unless") if "unless" in document else []
        intents = table(document.get("intents"), f"{path}: intents")
        self._intents = {name: self._intent(value, f"intents.{name}") for name, value in intents.items()}

    def _intent(self, value: Any, key: str) -> _Intent:
        given = table(value, f"{self._path}: {key}", ("when", "slots", "read_only"))
        if not isinstance(read_only := given.get("read_only", False), bool):
            raise ValueError(f"{self._path}: {key}.read_only must be true or false, without quotes.")
        slots = {
            name: self._compile(
                "|".join(texts(forms, f"{self._path}: {key}.slots.{name}")), f"{key}.slots.{name}"
            )
            for name, forms in table(given.get("slots", {}), f"{self._path}: {key}.slots").items()
        }
        return _Intent(self._patterns(given.get("when"), f"{key}.when"), slots, read_only)

    def _patterns(self, value: Any, key: str) -> list[re.Pattern[str]]:
        return [self._compile(source, key) for source in texts(value, f"{self._path}: {key}")]

    def _compile(self, source: str, key: str) -> re.Pattern[str]:
        def term(match: re.Match[str]) -> str:
            if match[1] not in self._terms:
                raise ValueError(
                    f"{self._path}: {key} uses {match[0]}, which is not in [terms]. Add it there."
                )
            return f"(?:{'|'.join(self._terms[match[1]])})"

        expanded = self._in_script(re.sub(r"\{([^\W\d]\w*)\}", term, source))
        try:
            return re.compile(f"{EDGE}(?:{expanded}){EDGE}", re.IGNORECASE)
        except re.error as error:
            raise ValueError(f"{self._path}: {key} is not a regular expression: {error.msg}.") from None

    def understand(self, text: str) -> Command | None:
        """The first intent that matches. Its slots are the match's named groups, and those found anywhere."""
        if any(pattern.search(text) for pattern in self._unless):
            return None
        for name, intent in self._intents.items():
            if match := next(filter(None, (pattern.search(text) for pattern in intent.when)), None):
                found = {
                    slot: hit[0] for slot, pattern in intent.slots.items() if (hit := pattern.search(text))
                }
                named = {slot: value.strip() for slot, value in match.groupdict().items() if value}
                return Command(name, found | named, intent.read_only)
        return None
