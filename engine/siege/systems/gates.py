"""Gates swing open for a defender who is walking through, and shut behind it. While one is open, anyone can pass."""

from engine.crowd.wall_collision import cell_under, centre_of, length_of
from engine.crowd.waypoints import waypoint_ahead
from engine.grid.graph import set_access
from engine.grid.kinds import BREAKABLE, PASSABLE
from engine.kernels import NONE, helper, inlined
from engine.siege.state import COMMANDER, MIN_DISTANCE_CELLS, SiegeState, is_guarding
from engine.sim.site import stands

_LOOK_AHEAD_STEPS = 4
_STEP_CELLS = 0.5
"""A defender opens a gate that lies on any of this many points along its way, the first of them under its feet."""
_STAY_OPEN_TICKS = 15


@inlined
def _heading_for(siege: SiegeState, defender: int) -> tuple[float, float]:
    """The point that a defender is walking to, which is its own position if it stands."""
    bodies = siege.bodies
    waypoint = waypoint_ahead(bodies, defender, 0)
    if waypoint != NONE:
        return centre_of(siege.world.site.graph, waypoint)
    is_following = not is_guarding(siege) and siege.combat.opponent[defender] == NONE
    leader = COMMANDER if is_following else defender
    return bodies.x[leader], bodies.y[leader]


@helper
def _knock_on_gates(siege: SiegeState, defender: int) -> None:
    x, y = siege.bodies.x[defender], siege.bodies.y[defender]
    to_x, to_y = _heading_for(siege, defender)
    distance = max(length_of(to_x - x, to_y - y), MIN_DISTANCE_CELLS)
    for step in range(_LOOK_AHEAD_STEPS):
        share = min(step * _STEP_CELLS / distance, 1.0)
        cell = cell_under(siege.world.site.graph, x + share * (to_x - x), y + share * (to_y - y))
        siege.gate_open_until_tick[cell] = siege.world.tick + _STAY_OPEN_TICKS


@helper
def swing_gates(siege: SiegeState) -> None:
    """Open and shut the gates. The crowd pushes out any enemy that a gate shuts on."""
    site = siege.world.site
    for defender in range(siege.first_attacker):
        if siege.bodies.active[defender]:
            _knock_on_gates(siege, defender)
    for gate in siege.gates:
        access = PASSABLE if siege.gate_open_until_tick[gate] > siege.world.tick else BREAKABLE
        if stands(site, gate) and site.graph.access[gate] != access:
            set_access(site.graph, gate, access)
            site.version += 1


@helper
def update_defender_graph(siege: SiegeState) -> None:
    """Copy the map for the defenders, with every gate open."""
    graph = siege.world.site.graph
    for cell in range(len(graph.access)):
        siege.defender_graph.access[cell] = graph.access[cell]
        siege.defender_graph.moves[cell] = graph.moves[cell]
    for gate in siege.gates:
        set_access(siege.defender_graph, gate, PASSABLE)
