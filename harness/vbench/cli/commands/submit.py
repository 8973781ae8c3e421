from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from vbench.cli.exits import INTERRUPTED
from vbench.errors import say


def command(
    run: Annotated[
        Path | None,
        Argument(metavar="[RUN]", help="A run to pack. Without it, the standard protocol is run."),
    ] = None,
    out: Annotated[Path, Option(metavar="FILE", help="The file to write.")] = Path("submission.json"),
    stacks: Annotated[
        list[str] | None,
        Option("--stack", metavar="STACK", help="Measure this, not the standard stacks. Repeatable."),
    ] = None,
) -> None:
    """Make a file for the community leaderboard. Nothing is uploaded."""
    from vbench.community.protocol import run_protocol
    from vbench.community.submitting import check_target, describe, write_submission
    from vbench.errors import UserError
    from vbench.results.run import load_run
    from vbench.session.session import RUNS_FOLDER

    if run and stacks:
        raise UserError("--stack chooses what to measure, and a RUN is measured already. Give one of them.")
    check_target(out)
    try:
        measured, skipped = (
            (load_run(run), {}) if run else run_protocol(stacks or (), RUNS_FOLDER / out.stem, say)
        )
    except KeyboardInterrupt:
        say("Stopped. To go on, repeat the command.")
        raise Exit(INTERRUPTED) from None
    print(describe(write_submission(measured, skipped, out), out))
