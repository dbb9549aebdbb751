"""Paths at any angle: line of sight, path smoothing and the corner graph."""
