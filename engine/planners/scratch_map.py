"""A planner's own copy of the map, from which a forecast can remove targets without changing the real one."""

import dataclasses

import numpy as np

from engine.grid.graph import cell_at, set_access, xy_of
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE
from engine.kernels import NONE, Bundle, helper
from engine.sim.site import Site, size_of


class ScratchMap(Bundle):
    site: Site
    """Only its graph's `access` and `moves` are copies. The other arrays are the real ones."""
    version: int = NONE
    restores: int = NONE
    """The real site's counters when it was last copied."""


def new_scratch_map(site: Site) -> ScratchMap:
    cells = len(site.graph.access)
    graph = dataclasses.replace(site.graph, access=np.zeros(cells, np.uint8), moves=np.zeros(cells, np.uint8))
    return ScratchMap(dataclasses.replace(site, graph=graph))


@helper
def refresh_scratch_map(scratch: ScratchMap, real: Site) -> None:
    """Copy the real map, if it has changed."""
    if scratch.version != real.version or scratch.restores != real.restores:
        scratch.version = real.version
        scratch.restores = real.restores
        for cell in range(len(real.graph.access)):
            scratch.site.graph.access[cell] = real.graph.access[cell]
            scratch.site.graph.moves[cell] = real.graph.moves[cell]


@helper
def copy_round_target(scratch: ScratchMap, real: Site, target: int, margin_cells: int) -> None:
    """Copy only the part of the real map that is within a margin of a target."""
    graph = real.graph
    left, top = xy_of(graph, target)
    end = size_of(real, target) + margin_cells
    # The map's border, at -1 and at its width and height, is copied too.
    for y in range(max(top - margin_cells, -1), min(top + end, graph.height + 1)):
        for x in range(max(left - margin_cells, -1), min(left + end, graph.width + 1)):
            cell = cell_at(graph, x, y)
            scratch.site.graph.access[cell] = graph.access[cell]
            scratch.site.graph.moves[cell] = graph.moves[cell]


@helper
def set_removed(scratch: ScratchMap, target: int, removed: bool) -> None:
    """Take a target off the copy, or put it back. NONE does nothing."""
    if target == NONE:
        return
    graph = scratch.site.graph
    size = size_of(scratch.site, target)
    standing_access = BREAKABLE if scratch.site.building_at[target] == NONE else BLOCKED
    for row in range(size):
        for column in range(size):
            set_access(graph, target + row * graph.stride + column, PASSABLE if removed else standing_access)
