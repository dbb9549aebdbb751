"""The components of a wave, and small queries on them.

A unit has the same row in the world's unit table, in the crowd's bodies and in every array here. The Commander has the
first row and the allies have the next ones. Attackers are added as they land.
"""

import math

from engine.crowd.bodies import Bodies
from engine.crowd.chokepoints import Chokepoints
from engine.crowd.decisions.state_machine import StateMachine
from engine.crowd.decisions.weighted_choice import DecisionWeights
from engine.crowd.wall_collision import cell_under, centre_of, in_sight, length_of
from engine.grid.graph import Graph
from engine.kernels import NONE, Bools, Bundle, Floats, Ints, IntTable, inlined
from engine.kernels.random import Random
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.combat.reach import is_ranged
from engine.sim.unit_table import is_alive
from engine.sim.world import World

BASE = 0
"""The index of the base among a map's buildings."""
COMMANDER = 0
FIRST_ALLY = 1
RIVER_BARRIER = 0
WALL_BARRIER = 1
"""Chokepoints of one barrier are alternatives. Bridges cross the river, and breaches cross the walls."""
SECONDS_PER_TICK = 1 / TICKS_PER_SECOND
MIN_DISTANCE_CELLS = 1e-9
"""A distance is raised to this before anything is divided by it."""


class WaveSettings(Bundle):
    """The numbers that kernels need from `rules`. They are passed in, so that changing one recompiles nothing."""

    melee_range_cells: float
    backstab_multiplier: float
    retreat_below_health: float
    commander_priority: float
    commander_return_ticks: int
    sight_cells: float
    shares_targets: bool
    uses_pincers: bool
    avoids_fire: bool
    """The planner routes round cannon fire, so neither smoothing nor the choice of a chokepoint may lead into it."""


class Traits(Bundle):
    """For each type of enemy, what its entry in the rulebook says beyond what the unit table holds."""

    radius: Floats
    mass: Floats
    fights: Bools
    retreats: Bools
    raids: Bools


class CombatState(Bundle):
    """How each unit is fighting."""

    opponent: Ints
    """The unit that it is fighting, or NONE."""
    is_striking: Bools
    look_x: Floats
    look_y: Floats
    """A unit vector towards what it is striking, or else along its way."""
    spawn_or_death_tick: Ints
    last_action_tick: Ints
    """When it last struck or, if it is an enemy, changed its state."""
    last_spotted_tick: Ints
    """For a defender, when an enemy last saw it."""
    ignores_defenders_until_tick: Ints
    has_retreated_hurt: Bools
    """An enemy retreats because of its wounds only once."""
    flank_start_radians: Floats
    """Its bearing from its opponent when it began to flank."""
    home_cell: Ints
    """The cell on which an attacker landed, the one that an ally guards, or the one where the Commander returns."""
    was_slain_by_squad: Bools


class MarchState(Bundle):
    """How each attacker is following the route that the raid last gave it."""

    order_number: Ints
    """The number of the order that its route came from."""
    needs_route: Bools
    """It should be given its route again, even if the order is not new."""
    has_order: Bools
    target: Ints
    """The cell of the first wall or building on the route, or NONE."""
    attack_cell: Ints
    """The cell of the route just before the target."""
    next_chokepoint: Ints
    """The first chokepoint on the route, or NONE."""
    last_barrier: Ints
    """The barrier that it crossed last, or NONE."""
    besieged_target: Ints
    """Its target when it entered the BESIEGE state."""
    idle_timer_tick: Ints
    """When it last began to march, or looked for something to do."""
    is_making_breach: Bools
    """It was held up and has taken on a target of its own, and ignores its orders until it is done."""


class PathRequests(Bundle):
    """Each unit's request for a path of its own, apart from the raid's routes. `PathService` answers them."""

    goal: Ints
    """The cell that it is going to, or NONE if it has no request."""
    is_new: Bools
    """It has not yet been given the first leg."""
    is_on_last_leg: Bools
    is_queued: Bools
    queue: Ints
    """A ring buffer of the units that are waiting for a leg."""
    raw_path: IntTable
    raw_path_length: Ints
    """The cells that its waypoints were smoothed from, whether or not it requested them. The overlay draws these."""
    queue_head: int = 0
    queue_tail: int = 0
    """These only grow, and are taken modulo the length of `queue`."""


class SiegeState(Bundle):
    """Everything that the kernels know about a wave."""

    world: World
    bodies: Bodies
    chokepoints: Chokepoints
    enemy_machine: StateMachine
    ally_machine: StateMachine
    decisions: DecisionWeights
    settings: WaveSettings
    traits: Traits
    combat: CombatState
    march: MarchState
    path_requests: PathRequests
    attacker_graph: Graph
    """The map on which attackers smooth their paths. With `avoids_fire`, its costs include the danger."""
    defender_graph: Graph
    """The map on which defenders smooth theirs, with every gate open."""
    gates: Ints
    gate_open_until_tick: Ints
    """The gates' cells and, for each cell, until when a gate on it stays open."""
    danger: Floats
    """For each cell, the damage a second that guns can deal there."""
    footfall: Ints
    """For each cell, how often an attacker has stepped into it."""
    was_ordered: Bools
    """For each cell, whether the raid has sent any attacker against it."""
    chokepoint_at: Ints
    """For each cell, the chokepoint that covers it, or NONE."""
    scratch_units: Ints
    scratch_cells: Ints
    random: Random
    first_attacker: int
    """The row of the first attacker, which is also the number of rows for defenders."""
    formation: int = 0
    guarding: bool = False
    events_seen: int = 0
    map_version_seen: int = NONE
    """How far `sync_with_map` has got."""
    commander_falls: int = 0
    commander_returns_tick: int = NONE
    """While he is down, the tick in which he comes back."""
    flanks_started: int = 0
    diversions: int = 0
    """How many times a unit has reserved another chokepoint than the one on its route."""


@inlined
def distance_to_unit(siege: SiegeState, unit: int, other: int) -> float:
    """The distance between two units, or infinity if the other is NONE or dead."""
    bodies = siege.bodies
    if other == NONE or not is_alive(siege.world.troops, other):
        return math.inf
    return length_of(bodies.x[other] - bodies.x[unit], bodies.y[other] - bodies.y[unit])


@inlined
def distance_to_cell(siege: SiegeState, unit: int, cell: int) -> float:
    x, y = centre_of(siege.world.site.graph, cell)
    return length_of(x - siege.bodies.x[unit], y - siege.bodies.y[unit])


@inlined
def has_clear_line(siege: SiegeState, unit: int, x: float, y: float) -> bool:
    """Whether a unit could walk straight to a point."""
    return in_sight(siege.world.site.graph, siege.bodies.x[unit], siege.bodies.y[unit], x, y)


@inlined
def can_see(siege: SiegeState, unit: int, other: int, range_cells: float) -> bool:
    """Whether another unit is alive and within range, with nothing in the way."""
    is_in_range = distance_to_unit(siege, unit, other) <= range_cells
    return is_in_range and has_clear_line(siege, unit, siege.bodies.x[other], siege.bodies.y[other])


@inlined
def can_aim_at(siege: SiegeState, unit: int, other: int, sight_cells: float) -> bool:
    """Whether a unit sees another, or can shoot it over whatever is in the way."""
    is_in_bow_range = distance_to_unit(siege, unit, other) <= siege.world.troops.range[unit]
    return is_in_bow_range or can_see(siege, unit, other, sight_cells)


@inlined
def is_shooter(siege: SiegeState, unit: int) -> bool:
    return is_ranged(siege.world.troops.range[unit])


@inlined
def is_guarding(siege: SiegeState) -> bool:
    """Whether the allies guard the base. They do when told to, and while the Commander is down."""
    return siege.guarding or not siege.bodies.active[COMMANDER]


@inlined
def cell_of(siege: SiegeState, unit: int) -> int:
    return cell_under(siege.world.site.graph, siege.bodies.x[unit], siege.bodies.y[unit])


@inlined
def current_speed(siege: SiegeState, unit: int) -> float:
    """How fast a unit is moving, in cells a second."""
    return length_of(siege.bodies.vx[unit], siege.bodies.vy[unit])


@inlined
def health(siege: SiegeState, unit: int) -> float:
    """The share of its hit points that a unit has left."""
    return siege.world.troops.hp[unit] / siege.world.troops.full_hp[unit]


@inlined
def seconds_since(siege: SiegeState, tick: int) -> float:
    return (siege.world.tick - tick) * SECONDS_PER_TICK


@inlined
def seconds_in_state(siege: SiegeState, enemy: int) -> float:
    return siege.enemy_machine.ticks[enemy] * SECONDS_PER_TICK


@inlined
def is_due(siege: SiegeState, unit: int, period_ticks: int) -> bool:
    """True once in each period. Units are staggered, so that they do not all do costly work in the same tick."""
    return (siege.world.tick + unit) % period_ticks == 0
