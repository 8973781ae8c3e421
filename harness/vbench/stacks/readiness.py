"""Whether a stack can run on this machine, in the terms that `vbench doctor` shows."""

from dataclasses import dataclass, field
from typing import Literal

from vbench.errors import UserError
from vbench.stacks.prepare import check_stack
from vbench.stacks.stack import Stack

# The system and other programs need the rest.
_USABLE_MEMORY = 0.75


@dataclass(frozen=True)
class Readiness:
    status: Literal["ready", "needs download", "cannot run"]
    problem: str | None = None
    # What is still to fetch: model sizes in MiB, and pinned packages.
    models: dict[str, float | None] = field(default_factory=dict)
    packages: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def fits(needed_gib: float, machine_memory_gib: float) -> bool:
    return needed_gib <= _USABLE_MEMORY * machine_memory_gib


def assess(stack: Stack, machine_memory_gib: float) -> Readiness:
    warnings = []
    if stack.memory_gib and not fits(stack.memory_gib, machine_memory_gib):
        warnings.append(
            f"It needs about {stack.memory_gib:g} GiB of this machine's {machine_memory_gib:g}, "
            "so it may swap and look slow. Close other programs first."
        )
    try:
        missing = check_stack(stack, stack.components)
    except UserError as error:
        return Readiness("cannot run", str(error), warnings=warnings)
    if any(pin.startswith("nvidia-") for pin in missing.packages):
        warnings.append("It installs several GB for CUDA. Without an NVIDIA GPU, set UV_TORCH_BACKEND=cpu.")
    if missing.models or missing.packages:
        return Readiness("needs download", None, missing.models, missing.packages, warnings)
    return Readiness("ready", warnings=warnings)
