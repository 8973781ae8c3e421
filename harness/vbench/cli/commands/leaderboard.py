from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from vbench.cli.exits import GATE_FAILED
from vbench.errors import say


def command(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Holds the submissions' .json files.")],
    out: Annotated[Path, Option(metavar="FILE", help="The page to write.")] = Path("leaderboard.html"),
    strict: Annotated[bool, Option("--strict", help="Exit with 1 if a file was refused.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the entries and refusals as JSON.")] = False,
) -> None:
    """Check submissions, and build the leaderboard from them."""
    import json

    from vbench.community import board
    from vbench.community.entries import check_folder
    from vbench.errors import UserError
    from vbench.tables import printable

    if out.suffix.lower() != ".html":
        raise UserError(f"--out {out}: the leaderboard is one page. Give a name that ends in .html.")
    files = check_folder(folder)
    board.write_board(files, out)
    refusals = [checked.refusal for checked in files if checked.refusal]
    for refusal in refusals:
        say(f"Refused: {printable(refusal)}")
    if as_json:
        print(json.dumps(board.as_json(files), indent=2))
    say(f"{len(files) - len(refusals)} accepted, {len(refusals)} refused. Page: {out}")
    if strict and refusals:
        raise Exit(GATE_FAILED)
