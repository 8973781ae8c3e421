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

    def troubles(self, cores: int) -> dict[str, str]:
        """What makes figures less trustworthy: a mark, and a sentence with the remedy."""
        load, swapped = self.other_load or 0, self.swapped_mib or 0
        # Below these limits, an idle desktop would set off the warnings.
        found = {
            "on battery": self.on_battery and "The machine is on battery, which can slow it. Plug it in.",
            "low-power mode": self.low_power and "Low-power mode is on. Turn it off.",
            "hot": self.thermal not in (None, "nominal")
            and f"The thermal state is {self.thermal}. Let it cool.",
            "busy": load >= max(0.5, 0.15 * cores)
            and f"Other programs keep {load:.1f} of {cores} cores busy, which slows a stack. Close them.",
            "swapping": swapped >= 16 and f"The machine swapped {swapped:.0f} MiB. Free some memory.",
        }
        return {mark: advice for mark, advice in found.items() if advice}
