from vbench.suites.parity.suite import ParitySuite

SUITE = ParitySuite()
