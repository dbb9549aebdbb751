"""Pathfinding on grids. Users start with `NavGrid`; the planners call the kernels behind it directly."""
