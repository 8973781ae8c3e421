"""A stack, as resolved from its file and as made ready to run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vbench.results.facts import StackFacts
from vbench.worker.settings import LoopSettings

PIPELINE_TABLES = ("vad", "turn", "asr", "brain", "tts", "aec")
COMPONENT_TABLES = (*PIPELINE_TABLES, "agent")


@dataclass(frozen=True)
class Needs:
    """What a component's file declares in its `NEEDS`."""

    requires: tuple[str, ...] = ()
    # File patterns, by the option that names a model.
    models: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Such as "darwin-arm64"; none means any.
    platforms: tuple[str, ...] = ()
    python: str = ""
    alternative: str | None = None


@dataclass(frozen=True)
class Component:
    use: str
    # "package.module:Class" or "/absolute/file.py:Class".
    target: str
    options: Mapping[str, Any]
    # The component's own requirements, then the table's.
    requires: tuple[str, ...] = ()
    needs: Needs = field(default_factory=Needs)


@dataclass(frozen=True)
class Server:
    """A brain's or agent's server: a command that vbench runs, or a process that it only measures."""

    command: tuple[str, ...] = ()
    pid: int | None = None
    # Polled until it answers: an HTTP URL, or tcp://host:port.
    ready: str = "tcp://127.0.0.1:{port}"
    requires: tuple[str, ...] = ()
    model: str | None = None
    # Which of a hub model's files to download.
    files: tuple[str, ...] = ("*.json", "*.safetensors", "*.jinja", "*.txt", "*.model", "*.tiktoken")


@dataclass(frozen=True)
class Stack:
    name: str
    description: str
    # Every table after `extends`, overrides and defaults; it is a valid stack file.
    definition: Mapping[str, Any]
    # By table. A timer has no `turn` component; a whole agent has `agent` alone.
    components: Mapping[str, Component]
    loop: LoopSettings
    folder: Path
    server: Server | None = None
    python: Path | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    # How long a worker may stay silent about one turn before it counts as hung.
    timeout_s: float = 120.0
    # Roughly what the stack needs, its server included.
    memory_gib: float | None = None
    file: Path | None = None
    # The table and key of each value that the command line changed.
    overridden: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class ReadyStack:
    """Nothing is left to download: model options, and the server's command, name local paths."""

    stack: Stack
    python: Path
    components: Mapping[str, Component]
    server: Server | None
    facts: StackFacts
