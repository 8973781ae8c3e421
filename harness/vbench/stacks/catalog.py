"""The models that vbench knows: their pinned revisions, licences and sources."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from vbench.paths import BUILTIN_STACKS
from vbench.results.facts import Licensed


@dataclass(frozen=True)
class KnownModel:
    revision: str | None = None
    licence: str | None = None
    size_mib: float | None = None
    # For one file inside its makers' wheel.
    wheel: str = ""
    file: str = ""
    sha256: str = ""


@dataclass(frozen=True)
class LocalModel:
    path: Path
    fact: Licensed
    bytes: int


@cache
def known_models() -> dict[str, KnownModel]:
    tables = tomllib.loads((BUILTIN_STACKS / "catalog" / "models.toml").read_text(encoding="utf-8"))
    return {name: KnownModel(**table) for name, table in tables.items()}
