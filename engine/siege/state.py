"""Siege's components. A unit has the same row in the world's unit table, among the bodies and in every array here.

The Commander has the first row, and the allies the next. Attackers are added as they land.
"""

import math

from engine.crowd.bodies import Bodies
from engine.crowd.chokepoints import Chokepoints
from engine.crowd.decisions.state_machine import StateMachine
from engine.crowd.decisions.weighted_choice import DecisionWeights
from engine.crowd.wall_collision import cell_under, in_sight, length_of
from engine.grid.graph import Graph
from engine.kernels import NONE, Bools, Bundle, Floats, Ints, IntTable, inlined
from engine.kernels.random import Random
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.unit_table import is_alive
from engine.sim.world import World

COMMANDER = 0
BRIDGES = 0
BREACHES = 1
"""The barriers: a unit chooses among the chokepoints of one."""
TICK_S = 1 / TICKS_PER_SECOND


class Terms(Bundle):
    """The rules' numbers and the level's wits."""

    bow_cells: float
    sword_cells: float
    backstab: float
    retreat_below: float
    commander_worth: float
    sight_cells: float
    shares_targets: bool
    pincers: bool
    wary: bool
    """The planner avoids fire, so no short cut may lead into it."""


class Fighters(Bundle):
    """By body."""

    foe: Ints
    striking: Bools
    look_x: Floats
    look_y: Floats
    """Towards what it hits, or else the way that it goes."""
    since_tick: Ints
    """When it landed or fell."""
    contact_tick: Ints
    """When it last saw its foe, or struck."""
    calm_until: Ints
    """It takes no notice of defenders before this tick."""
    rallied: Bools
    """It has retreated for its wounds once already."""
    swept: Floats
    """The angle about its foe at which it set out to flank."""
    home: Ints
    """The cell of an attacker's camp, or of an ally's post when it guards."""


class Marches(Bundle):
    """By attacker: the route that the raid last gave it."""

    order_number: Ints
    wants_route: Bools
    """It should be given its route again, even if that is not new."""
    has_order: Bools
    objective: Ints
    stand: Ints
    """The first wall or building on the route, and the cell before it."""
    gate: Ints
    """The first chokepoint on the route, or NONE."""
    behind: Ints
    """The barrier that it crossed last, or NONE."""
    besieged: Ints
    """The wall or building at which it has set to work."""
    busy_tick: Ints
    """When it last had somewhere to go."""
    sapping: Bools
    """It has left the queue at a breach to make another, and its order rests."""


class PathRequests(Bundle):
    """By body: a trip of its own, whose legs come from the navigation library."""

    goal: Ints
    fresh: Bools
    """No leg of it has been walked."""
    last_leg: Bools
    listed: Bools
    queue: Ints
    """A ring of the bodies that wait for a leg, from `served` to `asked`."""
    raw: IntTable
    raw_count: Ints
    """The cells that its present waypoints were smoothed from, errand or not."""
    asked: int = 0
    served: int = 0


class SiegeState(Bundle):
    world: World
    bodies: Bodies
    gates: Chokepoints
    enemies: StateMachine
    allies: StateMachine
    decisions: DecisionWeights
    terms: Terms
    fighters: Fighters
    marches: Marches
    path_requests: PathRequests
    wary_graph: Graph
    """The map with fire added to its costs, if the attacker is wary."""
    danger: Floats
    gate_at: Ints
    """By cell."""
    spotted: Ints
    """By body: when an attacker last saw it."""
    found: Ints
    cells: Ints
    """Scratch."""
    random: Random
    first_attacker: int
    formation: int = 0
    guarding: bool = False
    seen_events: int = 0
    seen_version: int = NONE
    flankers: int = 0
    diverted: int = 0
    """How many have reserved another chokepoint than their route's."""


@inlined
def gap(siege: SiegeState, body: int, other: int) -> float:
    """The distance between two bodies; inf if the other is NONE or has fallen."""
    bodies = siege.bodies
    if other == NONE or not is_alive(siege.world.troops, other):
        return math.inf
    return length_of(bodies.x[other] - bodies.x[body], bodies.y[other] - bodies.y[body])


@inlined
def can_walk_to(siege: SiegeState, body: int, x: float, y: float) -> bool:
    """In a straight line."""
    return in_sight(siege.world.site.graph, siege.bodies.x[body], siege.bodies.y[body], x, y)


@inlined
def sees(siege: SiegeState, body: int, other: int, cells: float) -> bool:
    """Whether another body is within so many cells, with nothing in the way."""
    return gap(siege, body, other) <= cells and can_walk_to(siege, body, siege.bodies.x[other], siege.bodies.y[other])


@inlined
def cell_of(siege: SiegeState, body: int) -> int:
    return cell_under(siege.world.site.graph, siege.bodies.x[body], siege.bodies.y[body])


@inlined
def health(siege: SiegeState, body: int) -> float:
    return siege.world.troops.hp[body] / siege.world.troops.full_hp[body]


@inlined
def seconds_since(siege: SiegeState, tick: int) -> float:
    return (siege.world.tick - tick) * TICK_S
