"""The built-in clip sets and the descriptions of public ones: one TOML file each."""

import tomllib
from dataclasses import dataclass, field

from vbench.paths import BUILTIN_CLIPS


@dataclass(frozen=True, slots=True)
class Description:
    name: str
    summary: str
    licence: str
    credit: str
    homepage: str | None = None
    # A set has one of these three: a manifest that ships with vbench, a hub address, or advice.
    manifest: str | None = None
    hub: str | None = None
    how_to_get: str | None = None
    digest: str | None = None
    # A column whose values get equal shares of a sample.
    balance: str | None = None
    # From vbench's name for a column to the publisher's, and values that hold for every row.
    columns: dict[str, str] = field(default_factory=dict)
    constants: dict[str, str | bool] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        return "included" if self.manifest else "streamed" if self.hub else "manual"


def catalogue() -> dict[str, Description]:
    return {
        file.stem: Description(file.stem, **tomllib.loads(file.read_text(encoding="utf-8")))
        for file in sorted(BUILTIN_CLIPS.glob("*.toml"))
    }
