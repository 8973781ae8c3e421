"""Finds suites by name, importing only those in use."""

import importlib
import pkgutil
from functools import cache

from vbench import suites
from vbench.errors import UserError, suggest
from vbench.suites.suite import Suite

_NOT_SUITES = {"registry", "suite", "common"}


@cache
def suite_names() -> list[str]:
    modules = pkgutil.iter_modules(suites.__path__)
    return [module.name.replace("_", "-") for module in modules if module.name not in _NOT_SUITES]


def find_suite(name: str) -> Suite:
    if name not in suite_names():
        raise UserError(f"There is no suite '{name}'. {suggest(name, suite_names())}")
    suite: Suite = importlib.import_module(f"{suites.__name__}.{name.replace('-', '_')}").SUITE
    return suite
