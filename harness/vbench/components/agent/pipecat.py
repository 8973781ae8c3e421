"""Your own Pipecat pipeline: a function in `file` builds it around vbench's transport."""

from functools import partial
from pathlib import Path
from typing import Any

from vbench.components.agent._pipecat_runner import PipelineAgent
from vbench.worker.rig import import_class

NEEDS = {"requires": ["pipecat-ai>=1.15,<2"]}


class Pipecat(PipelineAgent):
    def __init__(self, file: Path, factory: str = "pipeline", **options: Any) -> None:
        if Path(file).suffix != ".py" or not Path(file).is_file():
            raise FileNotFoundError(f"`file` names {file}, which is not a Python file. Check the path.")
        try:
            build = import_class(f"{file}:{factory}")
        except AttributeError as error:
            if error.name != factory:
                raise
            raise ValueError(f"{file} has no {factory}(transport). Add it, or set `factory`.") from None
        super().__init__(partial(build, **options))
