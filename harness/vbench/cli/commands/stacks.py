from typing import Annotated

import typer


def command(
    name: Annotated[
        str | None, typer.Argument(metavar="[STACK]", help="A built-in name or a TOML file to show in full.")
    ] = None,
    sets: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a value of STACK.")
    ] = None,
    components: Annotated[bool, typer.Option("--components", help="List components and options.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List the built-in stacks, or check one stack and show its settings."""
    import json

    import tomli_w

    from vbench.errors import UserError
    from vbench.redaction import Redactor
    from vbench.stacks.listing import component_lines, list_components, list_stacks, stack_lines
    from vbench.stacks.selection import select_stacks

    if (sets and not name) or (components and name):
        raise UserError("use `vbench stacks STACK --set KEY=VALUE` or `vbench stacks --components`.")
    if name:
        definition = select_stacks([name], sets or ())[0].definition
        shown = Redactor(definition).definition(definition)
        print(json.dumps(shown, indent=2) if as_json else tomli_w.dumps(shown).rstrip())
    elif components:
        listed = list_components()
        print(json.dumps(listed, indent=2) if as_json else "\n".join(component_lines(listed)))
    else:
        listed = list_stacks()
        print(json.dumps(listed, indent=2) if as_json else "\n".join(stack_lines(listed)))
