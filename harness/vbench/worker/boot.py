"""Starts a worker: `python -P boot.py CHANNEL_FD`.

It makes the `vbench` package importable without putting the harness's other packages on the path.
"""

import importlib
import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    spec = importlib.util.spec_from_file_location("vbench", Path(__file__).parents[1] / "__init__.py")
    if spec is None:
        sys.exit("The vbench package is damaged. Install it again.")
    sys.modules["vbench"] = importlib.util.module_from_spec(spec)
    importlib.import_module("vbench.worker.main").serve(int(sys.argv[1]))
