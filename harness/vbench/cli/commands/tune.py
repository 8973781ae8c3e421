import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from vbench.cli.exits import GATE_FAILED, INTERRUPTED, STACK_FAILED
from vbench.cli.output import show_summary
from vbench.errors import say

Several = list[str] | None


def command(
    stack: Annotated[str, Argument(metavar="STACK", help="A built-in name or a TOML file.")],
    clips: Annotated[
        Several, Option(metavar="SET", help="Turns to tune on, ideally your users' own. Repeatable.")
    ] = None,
    max_cutoff: Annotated[
        str, Option(metavar="SHARE", help="The share of turns that may be cut off.")
    ] = "5%",
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The stack file to write.  [default: STACK-tuned.toml]")
    ] = None,
    sets: Annotated[Several, Option("--set", metavar="KEY=VALUE", help="Change the stack first.")] = None,
    condition: Annotated[
        Several, Option(metavar="SPEC", help="clean, telephone or NOISE_FILE@SNR,... Repeatable.")
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Use a seeded sample of this many clips.")] = None,
    seed: Annotated[int, Option(metavar="N", help="Seed of the sample, the noise and the split.")] = 0,
    run: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Where the scores are kept; name it again to reuse them.  [default: runs/DATE]",
        ),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Find the fastest way to end turns within a budget of cut-offs.

    Tunes on half of the clips, reports on the other half, and writes a stack file.
    Exits with 1 if no policy meets the budget.
    """
    from vbench.report.format import plain
    from vbench.report.notes import notes
    from vbench.report.page import write_report
    from vbench.session.session import Interrupted
    from vbench.summary import summarize
    from vbench.tuning.tune import StackFailed, tune

    try:
        tuning = tune(
            stack,
            clips or (),
            max_cutoff,
            out,
            sets=sets or (),
            conditions=condition or (),
            limit=limit,
            seed=seed,
            run=run,
            say=say,
        )
    except Interrupted as stop:
        say(str(stop).replace("--out", "--run").removesuffix(" --resume"))
        raise Exit(INTERRUPTED) from None
    except StackFailed as failure:
        say(f"error: {plain(str(failure))}")
        raise Exit(STACK_FAILED) from None

    summary = summarize(tuning.run)
    write_report(summary, tuning.run.report_path)
    if as_json:
        result = tuning.to_json()
        print(json.dumps(result | {"notes": result["notes"] + notes(summary)}, indent=2, allow_nan=False))
    else:
        print("On the held-out turns:")
        show_summary(tuning.held_out, as_json=False)
        print("", *map(plain, [*tuning.sentences(), *notes(summary)]), sep="\n")
    say(f"Report: {tuning.run.report_path}")
    if tuning.file is None:
        raise Exit(GATE_FAILED)
    say(f"Stack: {tuning.file}")
