"""Checks that a stack can run here, and fetches what it needs."""

import os
import platform
import shutil
import sys
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from vbench.errors import UserError
from vbench.results.facts import StackFacts
from vbench.stacks.cache import MIB, Say
from vbench.stacks.catalog import LocalModel
from vbench.stacks.inventory import Inventory, take_inventory
from vbench.stacks.plan import Plan, plan_stack
from vbench.stacks.stack import ReadyStack, Server, Stack


@dataclass(frozen=True)
class Missing:
    """What preparing a stack would fetch."""

    # Size in MiB by name, None where the source does not say.
    models: dict[str, float | None]
    packages: list[str]


def check_stack(stack: Stack, tables: Collection[str]) -> Missing:
    """Raises UserError if the stack cannot run here. Installs nothing, and is offline once prepared."""
    plan = plan_stack(stack, tables)
    _check_machine(stack, plan)
    models = _missing_models(stack, plan)
    environments = [None if stack.python else plan.environment, plan.server_environment]
    unbuilt = [item for item in environments if item and not item.is_built]
    try:
        packages = [pin for item in unbuilt for pin in item.resolve(stack.name)]
    except UserError as error:
        others = {table: item.needs.alternative for table, item in plan.components.items()}
        swaps = " ".join(f"--set {table}.use={other}" for table, other in others.items() if other)
        raise UserError(f"{error}\nOther components may work: {swaps}" if swaps else str(error)) from error
    return Missing(models, sorted(set(packages)))


def prepare_stack(stack: Stack, tables: Collection[str], say: Say) -> ReadyStack:
    plan = plan_stack(stack, tables)
    _check_machine(stack, plan)
    _missing_models(stack, plan)
    python = stack.python or plan.environment.build(stack.name, say)
    inventory = take_inventory(python)
    if stack.python:
        _warn_of_absent_packages(stack, plan, inventory, say)
    server_python = plan.server_environment and plan.server_environment.build(f"{stack.name}'s server", say)

    models: dict[tuple[str, str], LocalModel] = {}
    for use in plan.models:
        with use.blamed(stack.name):
            source = use.source()
            models[use.table, use.option] = source.cached() or source.fetch(say)
    components = dict(plan.components)
    for table, component in components.items():
        paths = {option: str(model.path) for (owner, option), model in models.items() if owner == table}
        components[table] = replace(component, options={**component.options, **paths})
    server = plan.server
    if server and server.command:
        server = _local_server(stack, server, server_python or python, models.get(("server", "model")))
    inventories = [inventory, *([take_inventory(server_python)] if server_python else [])]
    return ReadyStack(stack, python, components, server, _facts(stack, inventories, list(models.values())))


def _check_machine(stack: Stack, plan: Plan) -> None:
    here = f"{sys.platform}-{platform.machine()}"
    for table, component in plan.components.items():
        needs = component.needs
        if needs.platforms and here not in needs.platforms:
            other = needs.alternative or "..."
            raise UserError(
                f"{stack.name} cannot run here: {component.use} runs on {' and '.join(needs.platforms)}, "
                f"and this is {here}. Use another component, with --set {table}.use={other}"
            )
    if stack.python:
        inventory, versions = take_inventory(stack.python), plan.environment.python_versions
        if not SpecifierSet(versions).contains(inventory.python, prereleases=True):
            raise UserError(
                f"{stack.name} needs Python {versions}, and {stack.python} is {inventory.python}. "
                "Name another, or remove `python` to let vbench build an environment."
            )
        if not inventory.has_numpy:
            raise UserError(
                f"{stack.name}: {stack.python} has no NumPy. Install it there, or remove `python`."
            )
    # A program that a package will bring can only be looked for once that is installed.
    python = stack.python or plan.environment.python
    if plan.server and plan.server.command and not plan.server_environment and stack.python:
        _find_program(stack, "server", plan.server.command[0], python)
    for table, component in plan.components.items():
        command = component.options.get("command")
        if command and ":" not in component.use and component.requires == component.needs.requires:
            _find_program(stack, table, command[0], python)


def _missing_models(stack: Stack, plan: Plan) -> dict[str, float | None]:
    missing = {}
    for use in plan.models:
        with use.blamed(stack.name):
            source = use.source()
            if not source.cached():
                missing[source.name] = source.download_mib()
    return missing


def _warn_of_absent_packages(stack: Stack, plan: Plan, inventory: Inventory, say: Say) -> None:
    """Not an error: another distribution, such as onnxruntime-gpu, may provide the same module."""
    named = [Requirement(text) for text in plan.environment.requires if not text.startswith("/")]
    needed = {
        str(canonicalize_name(item.name)) for item in named if not item.marker or item.marker.evaluate()
    }
    if absent := sorted(needed - {package.name for package in inventory.packages}):
        say(f"{stack.name}: {stack.python} seems to lack {', '.join(absent)}; vbench installs nothing there")


def _find_program(stack: Stack, table: str, program: str, python: Path) -> str:
    if program in ("python", "python3"):
        return str(python)
    folders = os.pathsep.join([str(python.parent), stack.env.get("PATH", os.environ.get("PATH", ""))])
    if found := shutil.which(stack.folder / program if "/" in program else program, path=folders):
        return str(found)
    raise UserError(
        f"{stack.name}: {table}.command starts with {program!r}, which is not a program here. "
        f"Install it, name its package in {table}.requires, or use --set {table}.command=..."
    )


def _local_server(stack: Stack, server: Server, python: Path, model: LocalModel | None) -> Server:
    words = [word.replace("{model}", str(model.path)) if model else word for word in server.command[1:]]
    command = (_find_program(stack, "server", server.command[0], python), *words)
    return replace(server, command=command, model=str(model.path) if model else None)


def _facts(stack: Stack, inventories: list[Inventory], models: list[LocalModel]) -> StackFacts:
    packages = {(item.name, item.version): item for found in inventories for item in found.packages}
    distinct = {(model.path, model.bytes): model for model in models}.values()
    return StackFacts(
        python=inventories[0].python,
        packages=sorted(packages.values(), key=lambda item: item.name),
        models=list({(model.fact.name, model.fact.version): model.fact for model in distinct}.values()),
        download_mib=round(sum(model.bytes for model in distinct) / MIB, 1) if distinct else None,
        # An existing interpreter may hold much that the stack never uses.
        installed_mib=None if stack.python else round(sum(item.bytes for item in inventories) / MIB, 1),
    )
