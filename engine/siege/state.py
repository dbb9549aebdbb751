"""Siege's components, beside the world's. An attacker's body has its unit's id; the Commander and the allies follow."""

import math

from engine.crowd.bodies import Bodies
from engine.crowd.chokepoints import Chokepoints
from engine.crowd.decisions.state_machine import StateMachine
from engine.crowd.decisions.weighted_choice import DecisionWeights
from engine.crowd.wall_collision import cell_under, in_sight, length_of
from engine.grid.graph import Graph
from engine.kernels import NONE, Bools, Bundle, Floats, Ints, IntTable, inlined
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.world import World

ATTACKERS = 0
DEFENDERS = 1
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

    hp: Floats
    """A copy, for an attacker, of what `world.troops` holds."""
    full_hp: Floats
    dps: Floats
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
    """By attacker: its order, as it was last read."""

    node: Ints
    target: Ints
    version: Ints
    objective: Ints
    stand: Ints
    """The first wall or building on the route, and the cell before it."""
    gate: Ints
    """The first chokepoint on the route, or NONE."""
    behind: Ints
    """The barrier that it crossed last, or NONE."""
    asked_tick: Ints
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
    commander: int
    """His body. It is also the number of attackers that there is room for."""
    formation: int = 0
    guarding: bool = False
    placed: int = 0
    seen_events: int = 0
    seen_version: int = NONE
    flankers: int = 0
    diverted: int = 0
    """How many have reserved another chokepoint than their route's."""


@inlined
def gap(field: SiegeState, body: int, other: int) -> float:
    """The distance between two bodies; inf if the other is NONE or has fallen."""
    bodies = field.bodies
    if other == NONE or not bodies.active[other]:
        return math.inf
    return length_of(bodies.x[other] - bodies.x[body], bodies.y[other] - bodies.y[body])


@inlined
def can_walk_to(field: SiegeState, body: int, x: float, y: float) -> bool:
    """In a straight line."""
    return in_sight(field.world.site.graph, field.bodies.x[body], field.bodies.y[body], x, y)


@inlined
def sees(field: SiegeState, body: int, other: int, cells: float) -> bool:
    """Whether another body is within so many cells, with nothing in the way."""
    return gap(field, body, other) <= cells and can_walk_to(field, body, field.bodies.x[other], field.bodies.y[other])


@inlined
def cell_of(field: SiegeState, body: int) -> int:
    return cell_under(field.world.site.graph, field.bodies.x[body], field.bodies.y[body])


@inlined
def health(field: SiegeState, body: int) -> float:
    return field.fighters.hp[body] / field.fighters.full_hp[body]


@inlined
def seconds_since(field: SiegeState, tick: int) -> float:
    return (field.world.tick - tick) * TICK_S
