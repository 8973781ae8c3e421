"""onnxruntime sessions that share the machine politely with a stack's other models."""

from pathlib import Path
from typing import Any

import onnxruntime

from vbench.components.threads import thread_count


def session_options(threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count(threads)
    options.inter_op_num_threads = 1
    # An idle pool that spins takes cores from the next stage, and counts as CPU time.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Inputs vary in length, so planning memory for each shape only holds more of it.
    options.enable_mem_pattern = False
    return options


def cpu_session(path: Path, threads: int) -> Any:
    return onnxruntime.InferenceSession(
        str(path), session_options(threads), providers=["CPUExecutionProvider"]
    )


def session_facts(session: Any) -> dict[str, Any]:
    return {"device": "cpu", "threads": session.get_session_options().intra_op_num_threads}
