"""Measuring the planners and the searches: timed battles, comparisons, the oracle and benchmarks."""
