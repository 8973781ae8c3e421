import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from vbench.cli.exits import GATE_FAILED
from vbench.errors import UserError

Limits = list[str] | None


def command(
    run: Annotated[Path, Argument(metavar="RUN", help="A folder that `vbench compare` wrote.")],
    baseline: Annotated[
        Path | None, Option(metavar="RUN", help="A stored run.  [default: the first of RUN's stacks]")
    ] = None,
    budgets: Annotated[Path | None, Option(metavar="FILE", help="A TOML file of budgets.")] = None,
    ceilings: Annotated[
        Limits, Option("--max", metavar="METRIC=VALUE", help="A ceiling. Repeatable.")
    ] = None,
    floors: Annotated[Limits, Option("--min", metavar="METRIC=VALUE", help="A floor. Repeatable.")] = None,
    strict: Annotated[
        bool, Option("--strict", help="Also fail what is inconclusive or cannot be compared.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the checks as JSON.")] = False,
    markdown: Annotated[Path | None, Option(metavar="FILE", help="Write a job summary.")] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML.")] = None,
) -> None:
    """Fail if a run breaks a budget or is worse than its baseline.

    Exits with 0 if it passes, and 1 if it fails.
    """
    from vbench.gate.budgets import Budgets, read_budgets
    from vbench.gate.evaluate import evaluate
    from vbench.gate.formats import as_junit, as_markdown, as_text
    from vbench.results.run import load_run

    limits = (read_budgets(budgets) if budgets else Budgets()).with_options(ceilings or (), floors or ())
    outcome = evaluate(load_run(run), load_run(baseline) if baseline else None, limits, strict=strict)
    for flag, path, render in (("--markdown", markdown, as_markdown), ("--junit", junit, as_junit)):
        if path:
            _write(flag, path, render(outcome))
    if as_json:
        print(json.dumps(outcome.to_json(), indent=2, allow_nan=False))
    else:
        print(as_text(outcome), end="")
    if not outcome.passed:
        raise Exit(GATE_FAILED)


def _write(flag: str, path: Path, text: str) -> None:
    # Runs, stacks and budgets are kept in such files, and a slip of the hand must not replace one.
    if path.suffix in (".json", ".jsonl", ".toml"):
        raise UserError(f"{flag} {path}: this would not be a {path.suffix} file. End it in .md or .xml.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(
            f"{flag} {path}: cannot be written ({error.strerror}). Choose another file."
        ) from None
