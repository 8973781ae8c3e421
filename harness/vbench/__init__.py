"""Benchmark local voice agents."""
