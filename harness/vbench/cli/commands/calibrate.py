from typing import Annotated

from typer import Exit, Option

from vbench.cli.exits import GATE_FAILED
from vbench.errors import say


def command(
    turns: Annotated[int, Option(min=1, metavar="N", help="Turns for each known delay.")] = 10,
    as_json: Annotated[bool, Option("--json", help="Print the checks as JSON.")] = False,
) -> None:
    """Measure vbench's own error on this machine.

    Runs stacks with known delays and allocations. Exits with 1 if an error exceeds its goal.
    """
    import json
    from dataclasses import asdict

    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from vbench.calibration.checks import calibrate

    checks = calibrate(turns, say)
    if as_json:
        print(
            json.dumps({check.name: asdict(check) | {"passed": check.passed} for check in checks}, indent=2)
        )
    else:
        headings = ("Known", "Measured", "Error", "Worst", "Goal", "")
        table = Table(
            "", *(Column(h, justify="right") for h in headings), box=box.SIMPLE_HEAD, pad_edge=False
        )
        for check in checks:
            figures = (check.known, check.measured, check.error, check.worst_error)
            cells = ("" if figure is None else f"{figure:.2f}" for figure in figures)
            verdict = "[green]ok" if check.passed else "[red]missed"
            table.add_row(f"{check.name}, {check.unit}", *cells, f"< {check.goal:g}", verdict)
        Console().print(table)
    if not all(check.passed for check in checks):
        say("Close other programs, check `vbench doctor`, and calibrate again.")
        raise Exit(GATE_FAILED)
