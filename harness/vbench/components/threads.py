"""How many CPU threads a model gets."""

import os

# Small models gain little from more, and lose when work lands on efficiency cores.
DEFAULT_LIMIT = 4


def thread_count(requested: int) -> int:
    """The requested number; for 0, the cores that this process may use, up to the default limit."""
    if requested < 0:
        raise ValueError(f"threads is {requested}. Give a positive number, or 0 for the default.")
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return requested or min(cores, DEFAULT_LIMIT)
