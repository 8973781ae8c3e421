"""Facts about a stack and a machine that explain a figure."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Licensed(Record):
    """A package, or a model whose version is its revision."""

    name: str
    version: str | None = None
    licence: str | None = None
    terms: Literal["permissive", "weak-copyleft", "copyleft", "non-commercial", "unknown"] = "unknown"


class StackFacts(Record):
    python: str | None = None
    packages: list[Licensed] = []
    models: list[Licensed] = []
    download_mib: float | None = None
    installed_mib: float | None = None


class Machine(Record):
    chip: str
    cores: int
    memory_gib: float
    os: str
    architecture: str


class Disturbances(Record):
    """The machine's state while one worker ran. None means that the system does not say."""

    on_battery: bool | None = None
    low_power: bool | None = None
    thermal: str | None = None
    # Mean number of cores kept busy by programs other than vbench and the stack.
    other_load: float | None = None
    swapped_mib: float | None = None
