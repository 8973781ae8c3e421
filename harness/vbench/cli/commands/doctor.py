from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from vbench.stacks.readiness import Readiness


def command(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[STACK]...", help="Built-in names or TOML files. Default: all built in."),
    ] = None,
    sets: Annotated[
        list[str] | None, typer.Option("--set", metavar="[NAME:]KEY=VALUE", help="As for compare.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Say which stacks can run here, what they would download, and what disturbs measurement."""
    import json
    from concurrent.futures import ThreadPoolExecutor
    from dataclasses import asdict

    from vbench.errors import UserError
    from vbench.paths import cache_dir
    from vbench.runner.machine import current_warnings, describe_machine
    from vbench.stacks.files import builtin_names
    from vbench.stacks.readiness import assess
    from vbench.stacks.selection import select_stacks
    from vbench.tables import printable

    stacks = select_stacks(names or builtin_names(), sets or ())
    # Read first, so that our own checks are not taken for load.
    machine, warnings = describe_machine(), current_warnings()
    if not as_json:
        print(f"Machine  {machine.chip}, {machine.cores} cores, {machine.memory_gib:g} GiB, {machine.os}")
        print(f"Cache    {cache_dir()}")
        for warning in warnings or ["Nothing was found that disturbs measurement."]:
            print(f"{'Warning' if warnings else 'State':9}{warning}")
        print(flush=True)
    found = {}
    with ThreadPoolExecutor(4) as pool:
        for stack, state in zip(
            stacks, pool.map(lambda s: assess(s, machine.memory_gib), stacks), strict=True
        ):
            found[stack.name] = state
            if not as_json:
                print("\n".join(map(printable, _lines(stack.name, state))), flush=True)
    if as_json:
        states = {name: asdict(state) for name, state in found.items()}
        print(json.dumps({"machine": machine.model_dump(), "warnings": warnings, "stacks": states}, indent=2))
    if names and (blocked := [name for name, state in found.items() if state.problem]):
        raise UserError(f"{', '.join(blocked)} cannot run here; the reason is above.")


def _lines(name: str, state: "Readiness") -> Iterator[str]:
    yield f"{name}: {state.status}"
    details = (state.problem or "").removeprefix(f"{name}: ").splitlines()
    for model, size in state.models.items():
        details.append(f"{model} ({'size unknown' if size is None else f'{size:,.0f} MiB'})")
    if state.packages:
        with_torch = any(pin.startswith("torch==") for pin in state.packages)
        details.append(f"{len(state.packages)} package(s)" + (", PyTorch among them" if with_torch else ""))
    yield from (f"  {line}" for line in details + state.warnings)
