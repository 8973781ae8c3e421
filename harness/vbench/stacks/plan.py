"""The part of a stack that a job needs: its components, environments and models."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from vbench.errors import UserError
from vbench.stacks.environments import TESTED_PYTHON, Environment
from vbench.stacks.models import ModelUse, model_uses
from vbench.stacks.stack import Component, Server, Stack

_OPTIONAL = {"turn", "aec"}
_WHOLE_LOOP = {"asr", "brain", "tts"}


@dataclass(frozen=True)
class Plan:
    components: Mapping[str, Component]
    server: Server | None
    # Built only if the stack names no `python`.
    environment: Environment
    server_environment: Environment | None
    models: list[ModelUse]


def plan_stack(stack: Stack, tables: Collection[str]) -> Plan:
    wanted = set(tables)
    if "agent" in stack.components and ("agent" in wanted or wanted >= _WHOLE_LOOP):
        wanted = {"agent"}
    elif wanted != {"agent"}:
        wanted.discard("agent")
    if missing := sorted(wanted - _OPTIONAL - stack.components.keys()):
        names = ", ".join(f"[{table}]" for table in missing)
        advice = 'Add it, or start the file with extends = "lite-smart".'
        if "agent" in stack.components:
            advice = "A whole agent runs only in suites that play to the whole loop, such as --suite loop."
        raise UserError(f"{stack.name} has no {names}, which this needs. {advice}")
    components = {table: item for table, item in stack.components.items() if table in wanted}
    server = stack.server if wanted & {"brain", "agent"} else None
    requires = [text for item in components.values() for text in item.requires]
    versions = [item.needs.python for item in components.values()]
    # A built-in component's name has no colon.
    if not stack.python and any(item.needs.requires and ":" not in item.use for item in components.values()):
        versions.append(TESTED_PYTHON)
    return Plan(
        components=components,
        server=server,
        environment=Environment.of(requires, versions),
        server_environment=Environment.of(server.requires) if server and server.requires else None,
        models=model_uses(components, server),
    )
