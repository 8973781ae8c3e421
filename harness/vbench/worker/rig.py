"""A stack's loaded components, each on the one thread that ever calls it."""

import importlib
import importlib.util
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from vbench.worker.settings import LoopSettings

if TYPE_CHECKING:
    from vbench.worker.agent import Agent

T = TypeVar("T")
# These see every frame, so they live on the thread that listens.
_LISTENING = ("aec", "vad", "agent")


class ComponentError(Exception):
    """Says which table's component failed."""


def describe_error(error: BaseException) -> str:
    return str(error) if isinstance(error, ComponentError) else f"{type(error).__name__}: {error}"


@contextmanager
def blame(table: str) -> Iterator[None]:
    try:
        yield
    except ComponentError:
        raise
    except (Exception, SystemExit) as error:
        raise ComponentError(f"{table}: {describe_error(error)}") from error


def import_class(target: str) -> Any:
    source, _, name = target.rpartition(":")
    if not source.endswith(".py"):
        return getattr(importlib.import_module(source), name)
    path = Path(source)
    # A private name, so that a user's `whisper.py` can still import the real `whisper`.
    module_name = f"_stack_{abs(hash(source))}"
    if module_name not in sys.modules:
        spec = importlib.util.spec_from_file_location(module_name, path)
        if spec is None or spec.loader is None:
            raise ImportError(f"cannot load {path}")
        sys.path.append(str(path.parent))
        sys.modules[module_name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    return getattr(sys.modules[module_name], name)


class Model:
    """One component. MLX and others fail when a model built on one thread runs on another."""

    def __init__(self, table: str, target: str, options: Mapping[str, Any]) -> None:
        self.table = table
        self._thread = None if table in _LISTENING else ThreadPoolExecutor(1, table)
        with blame(table):
            # Some libraries can be imported on the main thread alone.
            component_class = import_class(target)
        self.component: Any = self.run(lambda: component_class(**options))

    def run(self, work: Callable[[], T]) -> T:
        """Does the work on the model's thread, and waits for it."""
        with blame(self.table):
            return work() if self._thread is None else self._thread.submit(work).result()

    def submit(self, work: Callable[[], None]) -> None:
        if self._thread is None:
            work()
        else:
            self._thread.submit(work)

    def optional(self, method: str) -> Any:
        """Calls a method that the component need not have."""
        return self.run(getattr(self.component, method)) if hasattr(self.component, method) else None


class Rig:
    def __init__(self) -> None:
        self.models: dict[str, Model] = {}
        self.settings = LoopSettings()

    def agent(self) -> "Agent":
        """What suites measure: the user's whole agent, or a voice loop over the components."""
        from vbench.worker.voice_loop import VoiceLoop

        if "agent" in self.models:
            whole: Agent = self.models["agent"].component
            return whole
        return VoiceLoop(self.models, self.settings)

    def close(self) -> None:
        while self.models:
            self.models.popitem()[1].optional("close")
