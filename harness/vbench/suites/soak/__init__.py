from vbench.suites.soak.suite import SoakSuite

SUITE = SoakSuite()
