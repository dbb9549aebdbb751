"""When something falls: a hole in a wall is a new chokepoint, and distances, danger and routes have changed."""

from engine.crowd.chokepoints import add_chokepoint, compute_chokepoint_costs
from engine.grid.graph import cell_at
from engine.kernels import NONE, helper
from engine.siege.state import BREACHES, SiegeState
from engine.sim.danger import fill_danger
from engine.sim.events import Event

BRIDGE_RATE = 2.0
BREACH_RATE = 3.5
"""Bodies a second for each cell of width. A breach is short, and nobody lingers under fire."""
_COST_A_DPS = 0.02


@helper
def open_gate(siege: SiegeState, first: int, last: int, barrier: int) -> None:
    """Add a chokepoint that spans a row or a column of cells."""
    graph = siege.world.site.graph
    step = graph.stride if last - first >= graph.stride else 1
    rate = (BREACH_RATE if barrier == BREACHES else BRIDGE_RATE) * ((last - first) // step + 1)
    gate = add_chokepoint(siege.gates, siege.bodies, graph, first, last, rate, barrier)
    for cell in range(first, last + 1, step):
        siege.gate_at[cell] = gate


@helper
def follow_map(siege: SiegeState) -> None:
    """Catch up with the map, if it has changed."""
    world = siege.world
    site = siege.world.site
    if siege.seen_version == site.version:
        return
    for gate in range(siege.gates.count):
        compute_chokepoint_costs(siege.gates, siege.bodies, site.graph, gate)
    for index in range(siege.seen_events, world.log.count):
        entry = world.log.entries[index]
        if entry["event"] == Event.WALL_FELL.value:
            cell = cell_at(site.graph, entry["x"], entry["y"])
            open_gate(siege, cell, cell, BREACHES)
    siege.seen_version = site.version
    siege.seen_events = world.log.count
    siege.marches.wants_route[:] = True
    fill_danger(site, siege.danger, NONE)
    for cell in range(len(siege.danger)):
        siege.wary_graph.cost[cell] = site.graph.cost[cell] + _COST_A_DPS * siege.danger[cell] * siege.terms.wary
