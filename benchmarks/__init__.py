"""Whole-process benchmarks. ``python -m benchmarks`` runs them in turn."""
