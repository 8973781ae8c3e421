"""Where vbench finds its built-in data and keeps its cache."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).parent
# A wheel carries the data inside the package; a checkout keeps it at the top.
_DATA = PACKAGE / "builtin" if (PACKAGE / "builtin").is_dir() else PACKAGE.parents[1]
BUILTIN_STACKS = _DATA / "stacks"
BUILTIN_CLIPS = _DATA / "datasets"


def cache_dir() -> Path:
    return Path(os.environ.get("VBENCH_CACHE") or user_cache_path("vbench")).absolute()
