import gc
import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from vbench.errors import say


def command(
    references: Annotated[Path, typer.Argument(help="Ids and true text: TSV, CSV, JSONL or Kaldi text.")],
    hypotheses: Annotated[list[Path], typer.Argument(help="One file a system. The first is the baseline.")],
    normalizer: Annotated[
        Literal["spoken", "whisper", "none"], typer.Option(help="How to even out formatting first.")
    ] = "spoken",
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="The language of references that name none, such as de."),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Also give WER by this column of the references."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Score transcripts made elsewhere, and compare the systems that made them."""
    # Rows hold no cycles, and the collector would walk all of them again and again.
    gc.disable()
    from vbench.transcripts import score_files

    scores = score_files(references, hypotheses, normalizer, language, by or ())
    if as_json:
        print(json.dumps(scores.to_json(), indent=2))
    else:
        from vbench.report.terminal import print_summary
        from vbench.tables import printable

        print_summary(scores.summary)
        print()
        for system, figures in scores.summary.figures.items():
            kinds = ("words", "substitutions", "deletions", "insertions")
            counts = ", ".join(f"{kind} {figures[f'asr.{kind}'].value:,.0f}" for kind in kinds)
            print(f"{printable(system)}: {counts}")
        print(scores.signature)
    for note in scores.notes():
        say(f"note: {note}")
