from vbench.suites.tts.suite import TtsSuite

SUITE = TtsSuite()
