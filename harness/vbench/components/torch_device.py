"""Choosing a torch device, and waiting for its queued work."""

from typing import Any

import torch


def pick_device(name: str, prefer: tuple[str, ...] = ("cuda", "mps")) -> Any:
    """The named device or an error; "auto" takes the first of `prefer` that exists, then the CPU."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind in (*prefer, "cpu") if present[kind])
    if not present.get(name.partition(":")[0]):
        usable = ", ".join(kind for kind in present if present[kind])
        raise ValueError(f"device is '{name}', which torch cannot use here. Choose from: auto, {usable}.")
    return torch.device(name)


def synchronize(device: Any) -> None:
    """Accelerators return before they finish, which would charge their work to the next stage."""
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    elif device.type == "mps":
        torch.mps.synchronize()


def torch_facts(device: Any, dtype: Any) -> dict[str, Any]:
    return {
        "device": str(device),
        "threads": torch.get_num_threads(),
        "dtype": str(dtype).removeprefix("torch."),
    }
