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

    def warnings(self, cores: int) -> list[str]:
        """What made figures less trustworthy, each with its remedy."""
        found = {
            "On battery: plug the machine in.": self.on_battery,
            "Low-power mode is on: turn it off.": self.low_power,
            "The machine is hot: let it cool down.": self.thermal not in (None, "nominal"),
            "Other programs are busy: close them.": (self.other_load or 0) > max(0.5, cores / 4),
            "The machine is swapping: close programs, or use a smaller stack.": (self.swapped_mib or 0) > 16,
        }
        return [warning for warning, applies in found.items() if applies]
