"""Keeps credentials out of everything that vbench stores or prints."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

HIDDEN = "[redacted]"
# Shorter values, such as TOKENIZERS_PARALLELISM=false, would blank out ordinary words.
_SHORTEST_SECRET = 8
_SECRET_NAME = re.compile(
    r"(?i:(^|[_.-])(key|auth)$|(api_?key|token|secret|password|passwd|credentials?|authorization|cookie)$)|[a-z]Key$"
)
_ASSIGNMENT = re.compile(r"(?<![\w.-])([\w.-]{1,80})=(?=([^\s&\"']{1,4096}))")
_SECRET_IN_TEXT = re.compile(
    r"(?<=://)[^/\s@]+(?=@)|(?<=Bearer )[\w.~+/=-]{8,}|\b(?:sk-|hf_|ghp_)[A-Za-z0-9_-]{20,}"
)
# People give a local server a key such as "anything", which is also a word that gets said.
_ORDINARY_WORD = re.compile(r"[a-z]{1,12}", re.IGNORECASE)


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def _assigned_secrets(text: str) -> list[tuple[str, str]]:
    """As in API_KEY=... or ?token=..."""
    found = _ASSIGNMENT.findall(text) if "=" in text else []
    return [(name, value) for name, value in found if is_secret_name(name)]


def _secrets_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from (secret for _, secret in _assigned_secrets(value))
    elif isinstance(value, Mapping):
        for key, item in value.items():
            if isinstance(item, str) and is_secret_name(str(key)):
                yield item
            else:
                yield from _secrets_in(item)
    elif isinstance(value, list | tuple):
        for flag, item in zip([None, *value], value, strict=False):
            if isinstance(flag, str) and flag.startswith("-") and is_secret_name(flag):
                yield str(item)
            else:
                yield from _secrets_in(item)


class Redactor:
    """Hides the secrets of the environment and of `definitions`, wherever they turn up."""

    def __init__(self, *definitions: Mapping[str, Any]) -> None:
        self._literal = set(_secrets_in(definitions))
        known = self._literal | set(_secrets_in(os.environ))
        self._secrets = sorted((s for s in known if len(s) >= _SHORTEST_SECRET), key=len, reverse=True)

    def text(self, text: str, *, speech: bool = False) -> str:
        """`speech` may be scored, so ordinary words in it are left alone."""
        for secret in self._secrets:
            if secret in text and not (speech and _ORDINARY_WORD.fullmatch(secret)):
                text = text.replace(secret, HIDDEN)
        for name, value in _assigned_secrets(text):
            text = text.replace(f"{name}={value}", f"{name}={HIDDEN}")
        # Half an emoji, as a model may stream one, cannot be stored.
        return _SECRET_IN_TEXT.sub(HIDDEN, text).encode(errors="replace").decode()

    def data(self, value: Any, *, speech: bool = False) -> Any:
        if isinstance(value, str):
            return self.text(value, speech=speech)
        if isinstance(value, Mapping):
            return {key: self.data(item, speech=speech) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.data(item, speech=speech) for item in value]
        return value

    def definition(self, value: Any) -> Any:
        """As `data`, but a secret too short to search for is hidden where it is defined."""
        if isinstance(value, Mapping):
            return {
                key: HIDDEN if isinstance(item, str) and is_secret_name(key) else self.definition(item)
                for key, item in value.items()
            }
        if isinstance(value, list | tuple):
            return [HIDDEN if str(item) in self._literal else self.definition(item) for item in value]
        return self.data(value)
