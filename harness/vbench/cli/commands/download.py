from typing import Annotated

import typer

from vbench.errors import say


def command(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[STACK]...", help="Built-in names or TOML files. Default: the lite pair."),
    ] = None,
    sets: Annotated[
        list[str] | None, typer.Option("--set", metavar="[NAME:]KEY=VALUE", help="As for compare.")
    ] = None,
    vary: Annotated[list[str] | None, typer.Option(metavar="KEY=A,B", help="As for compare.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print packages, models and licences.")] = False,
) -> None:
    """Fetch stacks' packages and models ahead, so that a run needs no network."""
    import json

    from vbench.stacks.prepare import check_stack, prepare_stack
    from vbench.stacks.selection import select_stacks
    from vbench.tables import printable

    stacks = select_stacks(names or (), sets or (), vary or ())
    for stack in stacks:
        check_stack(stack, stack.components)
    facts = {stack.name: prepare_stack(stack, stack.components, say).facts for stack in stacks}
    if as_json:
        print(json.dumps({"stacks": {name: each.model_dump() for name, each in facts.items()}}, indent=2))
        return
    for name, each in facts.items():
        sizes = {"models": each.download_mib, "packages": each.installed_mib}
        held = ", ".join(f"{size:,.0f} MiB of {what}" for what, size in sizes.items() if size is not None)
        print(printable(f"{name} is ready" + (f": {held}" if held else "")))
        for item in (*each.models, *each.packages):
            if item.terms in ("copyleft", "non-commercial"):
                print(printable(f"  {item.name} is {item.terms} ({item.licence})"))
