"""What an interpreter has installed, remembered until its folders change."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from vbench.errors import UserError
from vbench.results.facts import Licensed
from vbench.stacks.cache import cache_path, read_record, write_record
from vbench.stacks.licences import licensed, package_licence

_PROBE = Path(__file__).with_name("probe.py")


@dataclass(frozen=True)
class Inventory:
    python: str
    has_numpy: bool
    packages: list[Licensed]
    bytes: int


def take_inventory(python: Path) -> Inventory:
    path = cache_path("inventories", str(python), _PROBE.read_text(encoding="utf-8"))
    record = read_record(path)
    if not record or record["stamps"] != _stamps(python, record["folders"]):
        record = _probe(python)
        write_record(path, record | {"stamps": _stamps(python, record["folders"])})
    # Of two copies on the import path, the first is the one that runs.
    found = {canonicalize_name(item["name"]): item for item in reversed(record["packages"]) if item["name"]}
    packages = [
        licensed(
            name, item["version"], package_licence(item["expression"], item["classifiers"], item["text"])
        )
        for name, item in sorted(found.items())
    ]
    size = sum(item["bytes"] for item in found.values())
    return Inventory(record["python"], record["has_numpy"], packages, size)


def _stamps(python: Path, folders: list[str]) -> list[int | None]:
    """Installing or removing a package changes the time of the folder that holds it."""
    return [path.stat().st_mtime_ns if path.exists() else None for path in (python, *map(Path, folders))]


def _probe(python: Path) -> Any:
    try:
        done = subprocess.run(
            [python, "-E", "-P", _PROBE],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=120,
            check=True,
        )
        return json.loads(done.stdout.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, IndexError) as error:
        raise UserError(
            f"{python} does not run as Python 3.11 or newer. Check the stack's `python`."
        ) from error
