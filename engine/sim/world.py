"""The world: the whole state of a battle, except the planner's memory."""

import hashlib
from typing import TYPE_CHECKING

import numpy as np

from engine.grid.spatial_hash import SpatialHash, new_spatial_hash
from engine.kernels import NONE, Bundle, Floats, Ints, Longs, ints
from engine.sim.combat.position_sharing import PositionSearch, new_position_search
from engine.sim.events import Log, new_log
from engine.sim.routes import Routes, new_routes
from engine.sim.schedule import Schedule, new_schedule
from engine.sim.site import Site, new_site
from engine.sim.unit_table import UnitTable, new_unit_table

if TYPE_CHECKING:
    from engine.scenario.model import Scenario

RUNNING, WON, STUCK, LOST = range(4)


class Vacancies(Bundle):
    """Remembers where a search found every attack position taken, so that waiting units need not search each tick."""

    full_target: Ints
    full_range: Floats
    full_since: Longs
    """By the cell that such a search started from: its target, the unit's range, and `clock` at the time."""
    freed: Longs
    """By target: the value of `clock` when a position beside it last came free."""
    clock: int = 1
    """Goes up whenever a position comes free or the map changes."""
    map_version: int = NONE
    map_changed: int = 0
    """The value of `clock` when a change of the map was last noticed."""


class World(Bundle):
    site: Site
    troops: UnitTable
    routes: Routes
    log: Log
    holder: Ints
    """By cell, with stacking off: the unit that has claimed it as an attack position, or NONE."""
    schedule: Schedule
    position_search: PositionSearch
    vacancies: Vacancies
    bins: SpatialHash
    """Scratch in which the defences look for the nearest attacker."""
    stacking: bool
    """Whether several units may attack from one cell."""
    is_hosted: bool = False
    """Whether another game moves the units and deals the damage, so that things do not go exactly as ordered."""
    planning_share: float = 1.0
    """The share of a tick's work budget that the planner may use in this call."""
    tick: int = 0
    landed: int = 0
    """How many of the schedule's units have landed."""
    edits_applied: int = 0
    quiet_ticks: int = 0
    """How many ticks in a row no attacker has walked or hit, while the planner had no work left."""
    outcome: int = RUNNING
    ended: int = 0
    """The tick in which `outcome` last changed."""

    transient = ("schedule", "position_search", "vacancies", "bins")


def new_world(scenario: "Scenario", extra_units: int = 0) -> World:
    """A world before its first tick, with room for its deployments and `extra_units`. The scenario must be valid."""
    site = new_site(scenario)
    capacity = scenario.unit_count + extra_units
    log = new_log(capacity, int(np.count_nonzero(site.full_hp)), len(scenario.edits))
    return world_on(site, new_schedule(scenario, site.graph), log, capacity, scenario.stacking)


def world_on(site: Site, schedule: Schedule, log: Log, capacity: int, stacking: bool) -> World:
    """A world with no units yet, and room for `capacity` of them."""
    cells = len(site.kind)
    return World(
        site=site,
        troops=new_unit_table(capacity),
        routes=new_routes(cells),
        log=log,
        holder=ints(cells, NONE),
        schedule=schedule,
        position_search=new_position_search(site),
        vacancies=Vacancies.zeros(cells),
        bins=new_spatial_hash(capacity),
        stacking=stacking,
    )


def state_hash(world: World) -> str:
    """A hash of the events and the state. The list of fields is fixed, so a new component changes no old hash."""
    troops = world.troops
    graph = world.site.graph
    digest = hashlib.blake2b(digest_size=16)
    digest.update(np.array([world.tick, graph.width, graph.height], "<i8").tobytes())
    digest.update(world.log.entries[: world.log.count].tobytes())
    digest.update(graph.access.tobytes())
    for column in (graph.hp, troops.x[: troops.count], troops.y[: troops.count], troops.hp[: troops.count]):
        digest.update(column.tobytes())
    return digest.hexdigest()
