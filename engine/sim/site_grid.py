"""A site as a `NavGrid`, for the navigation library."""

import numpy as np

from engine.grid.graph import unpad
from engine.grid.kinds import BLOCKED
from engine.kernels import NONE, Floats
from engine.nav.navgrid import NavGrid, map_state_of
from engine.sim.site import Site


def copy_as_nav_grid(site: Site, extra_cost: Floats | float = 0.0) -> NavGrid:
    """A copy of the map as it stands, in which buildings are blocked. `extra_cost` is indexed by cell."""
    graph = site.graph
    blocked = graph.access == BLOCKED
    cost = np.where(blocked, np.inf, graph.cost + extra_cost)
    wall_hp = np.where(blocked, 0.0, graph.hp)
    return NavGrid(unpad(graph, cost), unpad(graph, wall_hp))


def share_as_nav_grid(site: Site) -> NavGrid:
    """A grid that searches the site's own arrays. Whoever changes them tells it so, with `note_damage`."""
    grid = copy_as_nav_grid(site)
    map_state_of(grid).share_graph(site.graph)
    return grid


def note_damage(grid: NavGrid, site: Site, struck: list[int]) -> None:
    """Tell a grid that shares a site's arrays which targets have been hit. Some of them may have fallen."""
    state = map_state_of(grid)
    for target in struck:
        if site.graph.hp[target] > 0:
            if site.building_at[target] == NONE:
                state.note_edit(target, affects_walking=False)
            continue
        size = int(site.buildings.size[site.buildings.cell == target].max(initial=1))
        for row, column in np.ndindex(size, size):
            state.note_edit(target + row * site.graph.stride + column, affects_walking=True)
