from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from vbench.cli.exits import STACK_FAILED
from vbench.errors import say

if TYPE_CHECKING:
    from vbench.stacks.stack import ReadyStack
    from vbench.worker.settings import Audio

Several = list[str] | None
Row = dict[str, str]


def command(
    names: Annotated[list[str], Argument(metavar="STACK...", help="Built-in names or TOML files.")],
    only: Annotated[
        Several, Option(metavar="TABLE", help="Check this table alone, such as tts. Repeatable.")
    ] = None,
    sets: Annotated[Several, Option("--set", metavar="[NAME:]KEY=VALUE", help="As for compare.")] = None,
    vary: Annotated[Several, Option(metavar="KEY=A,B", help="As for compare.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the results as JSON.")] = False,
) -> None:
    """Check that each component of a stack behaves as the voice loop expects."""
    import json

    from vbench.clips.audio import read_file
    from vbench.errors import UserError, suggest
    from vbench.paths import BUILTIN_CLIPS
    from vbench.redaction import Redactor
    from vbench.stacks.prepare import check_stack, prepare_stack
    from vbench.stacks.selection import select_stacks

    stacks = select_stacks(names, sets or (), vary or ())
    for stack in stacks:
        if not stack.components:
            raise UserError(f"{stack.name} has no component to check. Add a table such as [tts].")
        for table in set(only or ()) - stack.components.keys():
            raise UserError(
                f"--only: {stack.name} has no component {table!r}. {suggest(table, stack.components)}"
            )
        check_stack(stack, only or stack.components)
    speech = read_file(BUILTIN_CLIPS / "requests" / "audio" / "finished-01.flac")
    redactor = Redactor(*(stack.definition for stack in stacks))
    rows: list[Row] = []
    for stack in stacks:
        ready = prepare_stack(stack, only or stack.components, say)
        for table in ready.components:
            for result in _check_component(ready, table, speech):
                rows.append(redactor.data({"stack": stack.name, "table": table, **result}))
                if not as_json:
                    _show(rows[-1], ready.components[table].use)
    failed = sum(row["status"] == "fail" for row in rows)
    print(json.dumps({"checks": rows}, indent=2) if as_json else f"\n{failed} of {len(rows)} checks failed.")
    if failed:
        raise Exit(STACK_FAILED)


def _check_component(ready: "ReadyStack", table: str, speech: "Audio") -> Iterator[Row]:
    """Each component gets a process of its own, so that one that crashes hides nothing about the others."""
    from dataclasses import replace

    from vbench.runner.worker import StackFailure, Worker, run_one_off_work
    from vbench.worker.jobs.conformance import checks_for

    def failure(check: str, error: StackFailure, log: str = "") -> Row:
        return {"check": check, "status": "fail", "detail": str(error).removeprefix(f"{table}: "), "log": log}

    server = ready.server if table in ("brain", "agent") else None
    try:
        alone = run_one_off_work(replace(ready, components={table: ready.components[table]}, server=server))
    except StackFailure as error:
        yield failure("loads", error, error.log)
        return
    with Worker(alone) as worker:
        for check in ("loads", *checks_for(table)):
            try:
                if check == "loads":
                    result = {"status": "pass", "detail": f"{worker.load().result['load_s']:.1f} s"}
                else:
                    result = worker.call(
                        "conformance", {"table": table, "check": check}, {"speech": speech}
                    ).result
            except StackFailure as error:
                if error.fatal or check == "loads":
                    worker.close(gently=False)
                    yield failure(check, error, worker.log())
                    return
                yield failure(check, error)
            else:
                yield {"check": check, **result}


def _show(row: Row, use: str) -> None:
    from vbench.tables import printable

    if row["check"] == "loads":
        print(printable(f"{row['stack']}: [{row['table']}] {use}"))
    detail = row["detail"] if row["status"] == "fail" else row["detail"][:80]
    print(printable(f"  {row['status']}  {row['check']:<22} {detail}".rstrip()), flush=True)
    for line in row.get("log", "").splitlines()[-30:]:
        print(printable(f"        {line}"))
