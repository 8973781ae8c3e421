from typing import Annotated

import typer


def command(
    spec: Annotated[
        str | None,
        typer.Argument(metavar="[SET]", help="A built-in name, a manifest, a folder or hf://owner/name."),
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Check only a sample of this many clips.")] = None,
    seed: Annotated[int, typer.Option(help="Chooses the sample.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List the built-in clip sets, or check one set."""
    import json

    from vbench.clips.catalogue import catalogue
    from vbench.tables import printable, refuse

    known = catalogue()
    if spec is None:
        if as_json:
            fields = ("summary", "kind", "licence", "credit", "homepage")
            sets = {name: {field: getattr(each, field) for field in fields} for name, each in known.items()}
            print(json.dumps(sets, indent=2))
            return
        width = max(map(len, known))
        for each in sorted(known.values(), key=lambda each: each.manifest is None):
            print(f"{each.name:{width}}  {each.kind:8}  {each.summary}")
        print("\nCheck one, or your own manifest or folder, with: vbench clips SET")
        return

    from vbench.clips.overview import overview, overview_lines
    from vbench.clips.sets import inspect_clips

    clip_set, problems = inspect_clips(spec, limit=limit, seed=seed)
    facts = overview(clip_set, problems)
    if clip_set.public:
        description = known[spec.partition("?")[0]]
        facts |= {"licence": description.licence, "credit": description.credit}
    if as_json:
        print(json.dumps(facts, indent=2))
    else:
        print("\n".join(f"{name:14} {printable(value)}" for name, value in overview_lines(facts)), flush=True)
    refuse(problems)
