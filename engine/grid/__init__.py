"""Cells and how they join: the kind registry, neighbour tables and the padded graph."""
