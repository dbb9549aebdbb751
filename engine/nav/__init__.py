"""Searches over a graph. `NavGrid` is the front door; the planners call the kernels behind it."""
