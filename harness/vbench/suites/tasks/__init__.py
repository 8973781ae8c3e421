from vbench.suites.tasks.suite import TasksSuite

SUITE = TasksSuite()
