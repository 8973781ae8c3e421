"""Checks a draft and turns it into a stack."""

import os
import re
import shutil
from pathlib import Path
from typing import Any

from vbench.errors import UserError, suggest
from vbench.stacks.component_tables import (
    LOOP_KEYS,
    MODEL_FREE_TURNS,
    check_requirements,
    loop_defaults,
    loop_options,
    resolve_component,
)
from vbench.stacks.draft import TOP, Draft, Entry, Table
from vbench.stacks.options import TEXT, TEXTS, Option, anchor_models, read_table
from vbench.stacks.stack import COMPONENT_TABLES, PIPELINE_TABLES, Server, Stack
from vbench.worker.settings import LoopSettings

TABLES = (*COMPONENT_TABLES, "barge_in", "server", "env")
_TOP_KEYS = {
    "description": TEXT,
    "python": TEXT,
    "timeout_s": Option((float,), low=0.1, high=86_400),
    "memory_gib": Option((float,), low=0, high=65_536),
}
_SERVER_KEYS = {
    "command": TEXTS,
    "pid": Option((int,), low=1, high=2**31 - 1),
    "ready": TEXT,
    "requires": TEXTS,
    "model": TEXT,
    "files": TEXTS,
}


def resolve_stack(name: str, draft: Draft, file: Path) -> Stack:
    _check_layout(draft, file)
    top: dict[str, Any] = {"timeout_s": Stack.timeout_s} | _top_level(draft[TOP])
    env = _environment(draft.get("env", {}))
    import_path = os.pathsep.join([env.get("PYTHONPATH", ""), os.environ.get("PYTHONPATH", "")])
    if "vad" in draft and "turn" not in draft:
        draft = draft | {"turn": {"use": Entry("timer", str(file), file.parent)}}
    resolved = {
        table: resolve_component(table, draft[table], str(file), import_path)
        for table in COMPONENT_TABLES
        if table in draft
    }
    # A worker inherits no import path, so it is told where its own modules were found.
    if roots := [str(item.import_root) for item in resolved.values() if item.import_root]:
        folders = dict.fromkeys([*env.get("PYTHONPATH", "").split(os.pathsep), *roots])
        env["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    tables = {table: item.definition for table, item in resolved.items()}
    barge_in = read_table("barge_in", draft.get("barge_in", {}), loop_options("barge_in"))
    if barge_in or "vad" in tables:
        tables["barge_in"] = loop_defaults("barge_in") | barge_in
    server = None
    if "server" in draft:
        tables["server"] = served = _server(draft["server"], file)
        frozen: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in served.items()}
        server = Server(**frozen)
    return Stack(
        name=name,
        description=top.get("description", ""),
        definition=top | tables | ({"env": env} if env else {}),
        components={table: item.component for table, item in resolved.items() if item.component},
        loop=_loop_settings(name, tables),
        folder=file.parent,
        server=server,
        python=Path(top["python"]) if "python" in top else None,
        env=env,
        timeout_s=top["timeout_s"],
        memory_gib=top.get("memory_gib"),
        file=file,
        overridden=tuple(
            (table, key) for table in draft for key in draft[table] if draft[table][key].is_text
        ),
    )


def _check_layout(draft: Draft, file: Path) -> None:
    for table, entries in draft.items():
        if table != TOP and table not in TABLES:
            source = next((entry.source for entry in entries.values()), file)
            raise UserError(f"{source}: unknown table {table!r}. {suggest(table, TABLES)}")
        for key in ("extends", "python", "memory_gib"):
            if table != TOP and key in entries:
                raise entries[key].error(f"`{key}` is inside [{table}]. Move it above the first table.")
    for key, entry in draft[TOP].items():
        if key in TABLES:
            raise entry.error(f"{key} is a table. Set one of its keys, such as {key}.use.")
        if key == "extends":
            raise entry.error("`extends` works only in a stack file. Name the other stack instead.")
        if key not in _TOP_KEYS:
            raise entry.error(f"unknown key {key!r}. {suggest(key, [*_TOP_KEYS, *TABLES, 'extends'])}")
    if not draft.keys() & COMPONENT_TABLES:
        raise UserError(f'{file}: this names no component. Start with extends = "lite-smart", or add [asr].')
    if "agent" in draft and (others := [table for table in PIPELINE_TABLES if table in draft]):
        source = next((entry.source for entry in draft[others[0]].values()), file)
        raise UserError(f"{source}: {file.stem} is a whole [agent], so it has no [{others[0]}]. Remove one.")


def _top_level(table: Table) -> dict[str, Any]:
    values = read_table(TOP, table, _TOP_KEYS)
    if python := values.pop("python", None):
        entry = table["python"]
        path = entry.path(python)
        # A virtual environment's folder stands for its interpreter.
        places = [path, path / "bin" / "python", *([] if "/" in python else [python])]
        found = next(filter(None, map(shutil.which, places)), None)
        if not found:
            raise entry.error(f"`python` names {python!r}, which is not a program. Check the path.")
        values["python"] = str(Path(found).absolute())
    return values


def _environment(table: Table) -> dict[str, str]:
    for key, entry in table.items():
        if not re.fullmatch(r"[A-Za-z_]\w*", key):
            raise entry.error(f"{key!r} in [env] is not a variable's name. Use letters, digits and _.")
    options = {key: TEXT if entry.is_text else Option((str, float, bool)) for key, entry in table.items()}
    values = read_table("env", table, options)
    if entry_with_path := table.get("PYTHONPATH"):
        folders = filter(None, str(entry_with_path.value).split(os.pathsep))
        values["PYTHONPATH"] = os.pathsep.join(str(entry_with_path.path(folder)) for folder in folders)
    return {key: str(value).lower() if type(value) is bool else str(value) for key, value in values.items()}


def _server(table: Table, file: Path) -> dict[str, Any]:
    values = read_table("server", table, _SERVER_KEYS)
    anchor_models(values, table, ["model"])
    if bool(values.get("command")) == ("pid" in values):
        raise UserError(f"{file}: [server] needs either `command`, to start one, or `pid`, to measure one.")
    if "pid" in values:
        for key in values.keys() & {"model", "requires", "files"}:
            raise table[key].error(f"server.{key} has no effect on a server named by `pid`. Remove it.")
        return values
    if "requires" in table:
        check_requirements("server.requires", table["requires"], values["requires"])
    if any("{model}" in word for word in values["command"]) != bool(values.get("model")):
        entry = table.get("model", table["command"])
        raise entry.error("server.model and {model} in server.command go together. Add the missing one.")
    if not re.fullmatch(r"https?://\S+|tcp://\S+:(\d{1,5}|\{port\})", values.get("ready", Server.ready)):
        raise table["ready"].error("server.ready must be an http:// address, or tcp://HOST:PORT.")
    if "ready" not in values and not any("{port}" in word for word in values["command"]):
        raise table["command"].error(
            "vbench cannot tell when this server is ready. Pass it {port} in server.command, "
            'or set server.ready, as in "http://127.0.0.1:8080/health".'
        )
    return {"ready": Server.ready} | values


def _loop_settings(name: str, tables: dict[str, dict[str, Any]]) -> LoopSettings:
    use = tables.get("turn", {}).get("use", "timer")
    settings = {
        field: tables[table][key]
        for table, keys in LOOP_KEYS.items()
        if table in tables
        for key, (field, _) in keys.items()
    }
    loop = LoopSettings(ends_by=use if use in MODEL_FREE_TURNS else "detector", **settings)
    if loop.ends_by == "detector" and loop.wait_ms > loop.max_wait_ms:
        raise UserError(
            f"{name}: turn.wait_ms ({loop.wait_ms:g}) is above turn.max_wait_ms ({loop.max_wait_ms:g}), "
            "so the detector would never be asked. Raise turn.max_wait_ms."
        )
    return loop
