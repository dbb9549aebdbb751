"""A site as a `NavGrid`, for the navigation library."""

import numpy as np

from engine.grid.graph import unpad
from engine.grid.kinds import BLOCKED
from engine.kernels import Floats
from engine.nav.navgrid import NavGrid
from engine.sim.site import Site


def copy_as_nav_grid(site: Site, extra_cost: Floats | float = 0.0) -> NavGrid:
    """A copy of the map as it stands, in which buildings are blocked. `extra_cost` is indexed by cell."""
    graph = site.graph
    blocked = graph.access == BLOCKED
    cost = np.where(blocked, np.inf, graph.cost + extra_cost)
    wall_hp = np.where(blocked, 0.0, graph.hp)
    return NavGrid(unpad(graph, cost), unpad(graph, wall_hp))
