"""Measurements of the real process, against the stand-in web. docs/benchmarks.md has the results."""
