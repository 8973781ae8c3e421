"""Lets a pipeline be built afresh for each conversation while its models load once."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

# Pipecat's services load their models in their constructors, through these classes, which keep no state
# between calls. ONNX covers its Silero, Smart Turn, Piper and Kokoro.
_LOADERS = {"onnxruntime": "InferenceSession", "faster_whisper": "WhisperModel"}


def _identity(argument: Any) -> Any:
    # onnxruntime's SessionOptions is a new object each time.
    return getattr(argument, "intra_op_num_threads", argument)


class SharedModels:
    def __init__(self) -> None:
        self._loaded: dict[str, dict[str, Any]] = {}

    @contextmanager
    def reused(self) -> Iterator[None]:
        with ExitStack() as patches:
            for module, name in _LOADERS.items():
                if module in sys.modules:
                    loader = getattr(sys.modules[module], name)
                    patches.enter_context(patch.object(loader, "__init__", self._once(loader.__init__)))
            yield

    def _once(self, load: Any) -> Any:
        def load_once(model: Any, /, *args: Any, **named: Any) -> None:
            key = repr([load, *map(_identity, args), {name: _identity(item) for name, item in named.items()}])
            if key not in self._loaded:
                load(model, *args, **named)
                self._loaded[key] = vars(model)
            vars(model).update(self._loaded[key])

        return load_once
