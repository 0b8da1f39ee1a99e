"""Experiments, and benchmarks against peers."""
