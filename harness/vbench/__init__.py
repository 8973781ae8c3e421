"""Benchmark local voice agents."""

__version__ = "0.1.0"
