"""The `vbench` command. Each module in `commands/` defines one `command` function."""

import importlib
import pkgutil
import sys

import typer

from vbench.cli import commands, exits
from vbench.errors import UserError, say


def main() -> None:
    app = typer.Typer(
        help="Benchmark local voice agents: accuracy, latency and memory, with intervals.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(lambda: None)
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(importlib.import_module(f"{commands.__name__}.{module.name}").command)
    try:
        app(prog_name="vbench")
    except UserError as error:
        say(f"error: {error}")
        sys.exit(exits.BAD_INPUT)
