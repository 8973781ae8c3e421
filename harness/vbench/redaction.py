"""Keeps credentials out of everything that vbench stores or prints."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

HIDDEN = "[redacted]"
# Shorter values, such as TOKENIZERS_PARALLELISM=false, would blank out ordinary words.
_SHORTEST_SECRET = 8
_SECRET_NAME = re.compile(
    r"(^|[_.-])(api_?key|key|token|secret|password|passwd|credentials?|authorization|auth)$", re.IGNORECASE
)
_SECRET_IN_TEXT = re.compile(
    r"(?<=://)[^/\s:@]+:[^/\s@]+(?=@)"
    r"|(?<=Bearer )[\w.~+/=-]{8,}"
    r"|(?:(?<=[?&_-]key=)|(?<=[?&_-]token=)|(?<=password=)|(?<=secret=))[^\s&\"']+"
    r"|\b(?:sk-|hf_|ghp_)[A-Za-z0-9_-]{20,}"
)


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def _secrets_in(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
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

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        return _SECRET_IN_TEXT.sub(HIDDEN, text)

    def data(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, Mapping):
            return {key: self.data(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.data(item) for item in value]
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
