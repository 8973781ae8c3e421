from vbench.suites.barge_in.suite import BargeInSuite

SUITE = BargeInSuite()
