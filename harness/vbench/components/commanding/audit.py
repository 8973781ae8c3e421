"""The audit log: each entry is redacted, then encrypted with AES-GCM, and stored as a line of base64.

To read one: python -m vbench.components.commanding.audit FILE
"""

import base64
import json
import os
import re
import secrets
import sys
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

KEY_VARIABLE = "VBENCH_AUDIT_KEY"
HIDDEN = "[redacted]"
_KEYCHAIN_ENTRY = ("vbench", "audit-log")
_NONCE_BYTES = 12
# A spoken secret is ordinary words, before or after one of these, so the whole utterance goes.
_CUE = re.compile(
    r"\b(?:pass ?(?:word|code|phrase)s?|pin|tokens?|secrets?|(?:api_?)?keys?)\b"
    r"|密[碼码]|金[鑰钥]|密[鑰钥]|[驗验][證证][碼码]",
    re.IGNORECASE | re.ASCII,
)
# Unannounced secrets: long runs of letters and digits, card and telephone numbers, and addresses.
_SHAPE = re.compile(
    r"(?<![\w.+-])(?:(?=[\w-]*\d)[\w-]{16,}|[\w.+-]+@[\w.-]+)|\d(?:[ ,.-]{0,2}\d){5,}", re.ASCII
)


def redact(text: str) -> str:
    return HIDDEN if _CUE.search(text) else _SHAPE.sub(HIDDEN, text)


def _from_keychain(create: bool) -> str:
    import keyring

    try:
        if (stored := keyring.get_password(*_KEYCHAIN_ENTRY)) is None and create:
            keyring.set_password(*_KEYCHAIN_ENTRY, secrets.token_hex(32))
            # Read back, since a keychain that stores nothing would leave a log that nobody can open.
            stored = keyring.get_password(*_KEYCHAIN_ENTRY)
    except keyring.errors.KeyringError:
        stored = None
    if stored is None:
        raise ValueError(
            "The audit log needs a key, and no system keychain gives one. "
            f"Set {KEY_VARIABLE} to the output of `openssl rand -hex 32`."
        )
    return stored


def _cipher(create: bool) -> AESGCM:
    key = (os.environ.get(KEY_VARIABLE) or _from_keychain(create)).strip()
    if not re.fullmatch("[0-9a-fA-F]{64}", key):
        raise ValueError(f"The audit key ({KEY_VARIABLE}) must be 64 hex digits. Try `openssl rand -hex 32`.")
    return AESGCM(bytes.fromhex(key))


class AuditLog:
    def __init__(self, path: Path) -> None:
        self._path, self._cipher = path, _cipher(create=True)
        self._append(b"")

    def write(self, said: str, intent: str | None, slots: Mapping[str, str], outcome: str) -> None:
        shown = redact(said)
        entry = {
            "at": datetime.now(UTC).isoformat(timespec="seconds"),
            "said": shown,
            "intent": intent,
            # A slot can hold a secret without the words that gave it away.
            "slots": slots if shown == said else dict.fromkeys(slots, HIDDEN),
            "outcome": outcome,
        }
        nonce = os.urandom(_NONCE_BYTES)
        sealed = self._cipher.encrypt(nonce, json.dumps(entry).encode(), None)
        self._append(base64.b64encode(nonce + sealed) + b"\n")

    def _append(self, line: bytes) -> None:
        with open(self._path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(line)


def read_log(path: Path) -> Iterator[dict[str, Any]]:
    cipher = _cipher(create=False)
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                raw = base64.b64decode(line)
                yield json.loads(cipher.decrypt(raw[:_NONCE_BYTES], raw[_NONCE_BYTES:], None))
            except (InvalidTag, ValueError):
                raise ValueError(
                    f"{path}, line {number}: it was altered, or written with another key."
                ) from None


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        for record in read_log(Path(sys.argv[1])):
            print(json.dumps(record, ensure_ascii=False))
    except (OSError, ValueError) as error:
        sys.exit(str(error))
