from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from vbench.cli.exits import INTERRUPTED, STACK_FAILED
from vbench.cli.output import report_run
from vbench.errors import say

Several = list[str] | None


def command(
    stacks: Annotated[
        Several,
        Argument(
            metavar="[STACK]...", help="Built-in names or TOML files, the baseline first.", show_default=False
        ),
    ] = None,
    suite: Annotated[
        str, Option(metavar="NAME,...", help="loop, asr, turns, tts, barge-in, parity, tasks or soak.")
    ] = "loop",
    clips: Annotated[
        Several,
        Option(metavar="SET", help="A built-in name, manifest, folder or hf://owner/name. Repeatable."),
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Play a seeded sample of this many clips.")] = None,
    sets: Annotated[
        Several, Option("--set", metavar="[NAME:]KEY=VALUE", help="Change every stack, or the one named.")
    ] = None,
    vary: Annotated[Several, Option(metavar="KEY=A,B", help="Measure each stack with each value.")] = None,
    condition: Annotated[
        Several, Option(metavar="SPEC", help="clean, telephone or NOISE_FILE@SNR,... Repeatable.")
    ] = None,
    option: Annotated[Several, Option(metavar="KEY=VALUE", help="Set an option of a suite.")] = None,
    by: Annotated[
        Several, Option(metavar="COLUMN", help="Also give results by speaker or another column.")
    ] = None,
    normalizer: Annotated[
        Literal["spoken", "whisper", "none"], Option(help="How transcripts are normalised.")
    ] = "spoken",
    realtime: Annotated[bool, Option("--realtime", help="Skip no idle time in replay.")] = False,
    rounds: Annotated[int | None, Option(metavar="N", help="Fresh processes for each stack.")] = None,
    seed: Annotated[int, Option(metavar="N", help="Seed of the sample and of the noise.")] = 0,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Play one part; `vbench report` merges them.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The run's folder.  [default: runs/DATE]")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the stopped run in --out.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Measure stacks on the same clips, and compare them.

    Without a STACK, compares lite-timer with lite-smart.
    """
    from vbench.session.plan import Order
    from vbench.session.session import Interrupted, measure

    order = Order(
        stacks=stacks or (),
        suites=suite.split(","),
        clips=clips or (),
        limit=limit,
        sets=sets or (),
        vary=vary or (),
        conditions=condition or (),
        options=option or (),
        by=by or (),
        normalizer=normalizer,
        seed=seed,
        rounds=rounds,
        shard=shard,
        realtime=realtime,
        out=out,
        resume=resume,
    )
    try:
        run = measure(order, say)
    except Interrupted as stop:
        say(str(stop))
        raise Exit(INTERRUPTED) from None
    report_run(run, as_json)
    if any(run.status(stack) != "ok" for stack in run.header.stacks):
        raise Exit(STACK_FAILED)
