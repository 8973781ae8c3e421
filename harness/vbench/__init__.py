"""Benchmark local voice agents. `compare` measures, and `load` opens a stored run."""

from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = ["Result", "UserError", "compare", "load", "score"]

if TYPE_CHECKING:
    from vbench.api.calls import Result, UserError, compare, load, score


def __getattr__(name: str) -> Any:
    # On demand, so that `vbench --help` imports none of it.
    if name not in __all__:
        raise AttributeError(f"module 'vbench' has no attribute '{name}'")
    from importlib import import_module

    return getattr(import_module("vbench.api.calls"), name)


def __dir__() -> list[str]:
    return __all__
