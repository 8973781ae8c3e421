from vbench.suites.turns.suite import SUITE

__all__ = ["SUITE"]
