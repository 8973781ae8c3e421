"""Run as a script by a stack's interpreter: prints its version and packages as JSON."""

import json
import platform
import sys
from importlib import metadata, util
from typing import Any


def describe(package: Any) -> "dict[str, Any]":
    fields = package.metadata
    classifiers = [line for line in fields.get_all("Classifier", []) if line.startswith("License ::")]
    sizes = (line.rpartition(",")[2] for line in (package.read_text("RECORD") or "").splitlines())
    return {
        "name": fields.get("Name"),
        "version": fields.get("Version"),
        "expression": fields.get("License-Expression"),
        "classifiers": [line.rpartition(" :: ")[2] for line in classifiers],
        "text": (fields.get("License") or "").strip()[:300],
        "bytes": sum(int(size) for size in sizes if size.isdigit()),
    }


if __name__ == "__main__":
    found = {
        "python": platform.python_version(),
        "has_numpy": util.find_spec("numpy") is not None,
        "folders": sys.path,
        "packages": [describe(package) for package in metadata.distributions()],
    }
    print("\n" + json.dumps(found))
