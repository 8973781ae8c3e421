"""Which models a stack names, and where each comes from."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from vbench.errors import UserError, suggest
from vbench.stacks.cache import Say
from vbench.stacks.catalog import KnownModel, LocalModel, known_models
from vbench.stacks.hub_models import HubModel
from vbench.stacks.licences import licensed
from vbench.stacks.stack import Component, Server
from vbench.stacks.wheel_models import WheelModel


class Source(Protocol):
    @property
    def name(self) -> str: ...

    def cached(self) -> LocalModel | None: ...

    def download_mib(self) -> float | None: ...

    def fetch(self, say: Say) -> LocalModel: ...


@dataclass(frozen=True)
class OwnModel:
    """A folder or file of the user's."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    def cached(self) -> LocalModel:
        files = self.path.rglob("*") if self.path.is_dir() else [self.path]
        size = sum(file.stat().st_size for file in files if file.is_file())
        return LocalModel(self.path, licensed(self.name, None, None), size)

    def download_mib(self) -> None:
        return None

    def fetch(self, say: Say) -> LocalModel:
        return self.cached()


@dataclass(frozen=True)
class ModelUse:
    """One option that names a model."""

    table: str
    option: str
    value: str
    patterns: tuple[str, ...]
    options: Mapping[str, Any]
    alternative: str | None = None

    def source(self) -> Source:
        if self.value.startswith("/"):
            if not Path(self.value).exists():
                raise UserError(f"{self.value} does not exist. Check the path.")
            return OwnModel(Path(self.value))
        name, _, revision = self.value.removeprefix("hf://").partition("@")
        known = known_models().get(name, KnownModel())
        if known.wheel and not revision:
            return WheelModel(name, known)
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
            advice = suggest(name, known_models())
            raise UserError(f"{self.value!r} is neither a folder nor a hub name (owner/name). {advice}")
        filled = {pattern: self._fill(pattern) for pattern in self.patterns or ("*",)}
        chosen = tuple(text for pattern, text in filled.items() if text != pattern)
        return HubModel(name, revision or known.revision, known.licence, tuple(filled.values()), chosen)

    def _fill(self, pattern: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda match: str(self.options.get(match[1])), pattern)

    @contextmanager
    def blamed(self, stack: str) -> Iterator[None]:
        """Adds to an error which stack and key it is about, and the ways around it."""
        try:
            yield
        except UserError as error:
            key = f"{self.table}.{self.option}"
            other = f", or another component with --set {self.table}.use={self.alternative}"
            advice = f"You can name another model or a folder with --set {key}=..."
            raise UserError(f"{stack}: {key}: {error} {advice}{other if self.alternative else ''}") from error


def model_uses(components: Mapping[str, Component], server: Server | None) -> list[ModelUse]:
    uses = [
        ModelUse(table, option, str(value), patterns, component.options, component.needs.alternative)
        for table, component in components.items()
        for option, patterns in component.needs.models.items()
        if (value := component.options.get(option))
    ]
    if server and server.model:
        uses.append(ModelUse("server", "model", server.model, server.files, {}))
    return uses
