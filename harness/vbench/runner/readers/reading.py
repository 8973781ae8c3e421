"""What each system's reader tells of one process."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Reading:
    """Sizes are in bytes."""

    footprint: int
    # The highest footprint since the previous reading, by the kernel's own high-water mark.
    peak: int
    resident: int
    # Its own, and that of the children it has reaped.
    cpu_s: float
    energy_j: float | None = None
    neural: int | None = None


class Reader(Protocol):
    def read(self, pid: int) -> Reading | None:
        """None once the process is gone."""

    def children(self, pid: int) -> list[int]: ...
