from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from vbench.cli.exits import INTERRUPTED
from vbench.errors import say


def command(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A new folder, or one recorded into before.")],
    speaker: Annotated[str, Option(metavar="NAME", help="Who is speaking.")] = "me",
    language: Annotated[str | None, Option(metavar="CODE", help="The language of your --prompts.")] = None,
    prompts: Annotated[
        Path | None, Option(metavar="FILE", help="Your own prompts, one on each line.")
    ] = None,
    microphone: Annotated[
        str | None, Option("--input", metavar="DEVICE", help="The microphone's number, or part of its name.")
    ] = None,
) -> None:
    """Record your own voice as a labelled clip set.

    Each clip is saved at once, and nothing is overwritten. Run it again to go on.
    """
    import shlex

    from vbench.live.clip_folder import ClipFolder
    from vbench.live.devices import find_device
    from vbench.live.record import BUILTIN_PROMPTS, Recorder, read_prompts

    lines = read_prompts(prompts or BUILTIN_PROMPTS)
    device = find_device("input", microphone)
    clips = ClipFolder(folder, "vbench record")
    say(f"Microphone: {device.name}.")
    columns = {"speaker": speaker, "language": language or (None if prompts else "en")}
    try:
        Recorder(clips, device, columns).record(lines, say)
    except EOFError:
        pass
    except KeyboardInterrupt:
        raise Exit(INTERRUPTED) from None
    finally:
        if clips.rows:
            say(f"\n{folder} holds {len(clips.rows)} clip(s).")
            say(f"Next: vbench compare --clips {shlex.quote(str(folder))}")
