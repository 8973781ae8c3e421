from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vbench.cli.output import report_run


def command(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Folders that `vbench compare` wrote.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder for the merged run.  [default: runs/DATE]")
    ] = None,
    by: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Also give results by speaker or another column.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Write a run's report again, or merge runs into one.

    Shards of one test are joined; whole runs of the same test are set side by side.
    """
    from vbench.results.run import load_run

    loaded = [load_run(folder) for folder in runs]
    if len(loaded) > 1 or out:
        from vbench.session.merge import merge_runs
        from vbench.session.session import new_run_folder

        loaded = [merge_runs(loaded, out or new_run_folder())]
    report_run(loaded[0], as_json, by or ())
