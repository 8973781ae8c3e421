from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from vbench.cli.exits import STACK_FAILED
from vbench.errors import say


def command(
    stack: Annotated[str, Argument(metavar="STACK", help="A built-in name or a TOML file.")],
    sets: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change the stack.")] = None,
    no_aec: Annotated[
        bool, Option("--no-aec", help="Cancel no echo; mute the microphone while the agent speaks.")
    ] = False,
    headphones: Annotated[
        bool, Option("--headphones", help="There is no echo: cancel none, and keep the microphone open.")
    ] = False,
    microphone: Annotated[
        str | None, Option("--input", metavar="DEVICE", help="The microphone's number, or part of its name.")
    ] = None,
    speaker: Annotated[
        str | None, Option("--output", metavar="DEVICE", help="The speaker's number, or part of its name.")
    ] = None,
    save: Annotated[Path | None, Option(metavar="DIR", help="Keep your turns there, as a clip set.")] = None,
) -> None:
    """Talk to a stack through the microphone and speaker.

    Prints each turn's words and stage times. Nothing is stored without --save.
    """
    from vbench.live.clip_folder import ClipFolder
    from vbench.live.devices import find_device
    from vbench.live.duplex import Duplex
    from vbench.live.talk import ready_to_talk, talk
    from vbench.live.turn_log import TurnLog
    from vbench.redaction import Redactor
    from vbench.runner.worker import StackFailure, Worker
    from vbench.stacks.selection import select_stacks
    from vbench.tables import printable

    (chosen,) = select_stacks([stack], sets or ())
    devices = find_device("input", microphone), find_device("output", speaker)
    redactor = Redactor(chosen.definition)
    saved = ClipFolder(save, "vbench talk") if save else None
    log = TurnLog(lambda line: print(line, flush=True), redactor, saved)
    try:
        with Worker(ready_to_talk(chosen, not (no_aec or headphones), say)) as worker:
            say(f"Loading {chosen.name}. Microphone: {devices[0].name}. Speaker: {devices[1].name}.")
            worker.load()
            talk(worker, Duplex(*devices), log, no_aec and not headphones, say)
    except KeyboardInterrupt:
        pass
    except StackFailure as failure:
        say(f"error: {chosen.name} failed: {printable(redactor.text(str(failure)))}")
        if str(failure).startswith("aec:"):
            say("To talk without the echo canceller, add --no-aec.")
        raise Exit(STACK_FAILED) from None
    finally:
        log.finish_turn()
    if saved:
        say(f"{saved.folder} holds {len(saved.rows)} turn(s).")
