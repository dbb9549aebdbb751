"""The danger map: the damage a second that a lone unit would take on each cell."""

import numpy as np

from engine.grid.graph import cell_at
from engine.kernels import NONE, Floats, helper, kernel
from engine.sim.combat.defence_rules import defence_dps, is_in_range, is_shooting
from engine.sim.site import Site, centre_of


@helper
def add_danger_to_row(site: Site, building: int, y: int, danger: Floats) -> int:
    """Add one defence's fire to one row of a danger map. Returns how many cells it looked at."""
    graph = site.graph
    range_cells = site.buildings.range[building]
    centre_x, centre_y = centre_of(site, site.buildings.cell[building])
    if abs(y + 0.5 - centre_y) > range_cells + 1:
        return 0
    left = max(0, int(centre_x - range_cells))
    end = min(graph.width, int(centre_x + range_cells) + 1)
    for x in range(left, end):
        if is_in_range(site, building, (x + 0.5 - centre_x) ** 2 + (y + 0.5 - centre_y) ** 2):
            danger[cell_at(graph, x, y)] += defence_dps(site, building)
    return end - left


@helper
def _add_danger(site: Site, building: int, danger: Floats) -> None:
    range_cells = site.buildings.range[building]
    centre_y = centre_of(site, site.buildings.cell[building])[1]
    for y in range(max(0, int(centre_y - range_cells)), min(site.graph.height, int(centre_y + range_cells) + 1)):
        add_danger_to_row(site, building, y, danger)


@helper
def fill_danger(site: Site, danger: Floats, ignored_target: int) -> None:
    """Fill a danger map from all the standing defences except `ignored_target`, which may be NONE."""
    danger[:] = 0.0
    for building in range(len(site.buildings.cell)):
        if is_shooting(site, building) and site.buildings.cell[building] != ignored_target:
            _add_danger(site, building, danger)


_fill_danger = kernel(fill_danger)


def danger_map(site: Site) -> Floats:
    """A new danger map, indexed by cell."""
    danger = np.empty(len(site.kind))
    _fill_danger(site, danger, NONE)
    return danger
