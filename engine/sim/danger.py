"""Where the defences can shoot."""

import numpy as np

from engine.grid.graph import cell_at
from engine.kernels import Floats, helper, inlined, kernel
from engine.sim.site import Site, centre_of, stands


@inlined
def is_shooting(site: Site, building: int) -> bool:
    """Whether a building, by its number, is a defence that stands."""
    return site.buildings.dps[building] > 0 and stands(site, site.buildings.cell[building])


@helper
def add_danger(site: Site, building: int, danger: Floats) -> None:
    """Add a defence's damage a second to each cell whose centre is in its range."""
    graph = site.graph
    reach = site.buildings.range[building]
    centre_x, centre_y = centre_of(site, site.buildings.cell[building])
    for y in range(max(0, int(centre_y - reach)), min(graph.height, int(centre_y + reach) + 1)):
        for x in range(max(0, int(centre_x - reach)), min(graph.width, int(centre_x + reach) + 1)):
            if (x + 0.5 - centre_x) ** 2 + (y + 0.5 - centre_y) ** 2 <= reach * reach:
                danger[cell_at(graph, x, y)] += site.buildings.dps[building]


@kernel
def _add_all(site: Site, danger: Floats) -> None:
    for building in range(len(site.buildings.cell)):
        if is_shooting(site, building):
            add_danger(site, building, danger)


def danger_map(site: Site) -> Floats:
    """By cell: the damage a second that a lone unit would take there."""
    danger = np.zeros(len(site.kind))
    _add_all(site, danger)
    return danger
