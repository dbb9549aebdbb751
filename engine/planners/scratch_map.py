"""A planner's own copy of the map, from which a forecast can remove targets without changing the real one."""

import dataclasses

import numpy as np

from engine.grid.graph import set_access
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
    graph = dataclasses.replace(
        site.graph, access=np.empty_like(site.graph.access), moves=np.empty_like(site.graph.moves)
    )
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
