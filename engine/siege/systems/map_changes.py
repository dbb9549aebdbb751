"""Keeps the chokepoints, the danger map and the routes up to date when something falls or a gate swings."""

from engine.crowd.chokepoints import add_chokepoint, compute_chokepoint_costs
from engine.grid.graph import cell_at
from engine.kernels import NONE, helper
from engine.siege.state import WALL_BARRIER, SiegeState
from engine.siege.systems.gates import update_defender_graph
from engine.sim.danger import fill_danger
from engine.sim.events import Event

_BRIDGE_UNITS_PER_SECOND = 4.5
_BREACH_UNITS_PER_SECOND = 6.0
"""Both are for each cell of width. A breach lets more through, because it is only one cell long."""
_STEP_COST_PER_DPS = 0.02
"""The extra cost of a cell, in cells of plain ground, for each point of damage a second that guns deal there."""


@helper
def register_chokepoint(siege: SiegeState, first_cell: int, last_cell: int, barrier: int) -> None:
    """Add a chokepoint that spans a row or a column of cells."""
    graph = siege.world.site.graph
    is_column = last_cell - first_cell >= graph.stride
    step = graph.stride if is_column else 1
    width_cells = (last_cell - first_cell) // step + 1
    rate_per_cell = _BREACH_UNITS_PER_SECOND if barrier == WALL_BARRIER else _BRIDGE_UNITS_PER_SECOND
    rate = rate_per_cell * width_cells
    chokepoint = add_chokepoint(siege.chokepoints, siege.bodies, graph, first_cell, last_cell, rate, barrier)
    for cell in range(first_cell, last_cell + 1, step):
        siege.chokepoint_at[cell] = chokepoint


@helper
def _register_new_breaches(siege: SiegeState) -> None:
    log = siege.world.log
    for index in range(siege.events_seen, log.count):
        entry = log.entries[index]
        if entry["event"] == Event.WALL_FELL.value:
            cell = cell_at(siege.world.site.graph, entry["x"], entry["y"])
            register_chokepoint(siege, cell, cell, WALL_BARRIER)
    siege.events_seen = log.count


@helper
def _update_danger(siege: SiegeState) -> None:
    site = siege.world.site
    fill_danger(site, siege.danger, NONE)
    cost_per_dps = _STEP_COST_PER_DPS if siege.settings.avoids_fire else 0.0
    for cell in range(len(siege.danger)):
        siege.attacker_graph.cost[cell] = site.graph.cost[cell] + cost_per_dps * siege.danger[cell]


@helper
def sync_with_map(siege: SiegeState) -> None:
    """If the map has changed, recompute all that depends on it, and have every attacker read its route again."""
    site = siege.world.site
    if siege.map_version_seen == site.version:
        return
    siege.map_version_seen = site.version
    for chokepoint in range(siege.chokepoints.count):
        compute_chokepoint_costs(siege.chokepoints, siege.bodies, site.graph, chokepoint)
    _register_new_breaches(siege)
    _update_danger(siege)
    update_defender_graph(siege)
    siege.march.needs_route[:] = True
