"""The world: everything that a battle is, but for the planner."""

import hashlib

import numpy as np

from engine.grid.spatial_hash import SpatialHash, new_spatial_hash
from engine.kernels import NONE, Bundle, Ints, Longs, ints
from engine.kernels.random import Random
from engine.scenario.model import Scenario
from engine.sim.events import Log, new_log
from engine.sim.positions import PositionSearch, new_position_search
from engine.sim.routes import Routes, new_routes
from engine.sim.schedule import Schedule, new_schedule
from engine.sim.site import Site, new_site
from engine.sim.unit_table import UnitTable, new_unit_table

RUNNING, WON, STUCK, LOST = range(4)


class Vacancies(Bundle):
    """Remembers where a search found every position taken, so that a waiting crowd does not search each tick."""

    full_target: Ints
    full_since: Longs
    """By the cell searched from: the target, and the value of `clock` then."""
    freed: Longs
    """By target: the value of `clock` when a position beside it last came free."""
    clock: int = 1
    map_version: int = NONE
    map_changed: int = 0


class World(Bundle):
    site: Site
    troops: UnitTable
    routes: Routes
    log: Log
    random: Random
    holder: Ints
    """With stacking off, the unit that has claimed a cell, or NONE."""
    schedule: Schedule
    position_search: PositionSearch
    vacancies: Vacancies
    bins: SpatialHash
    stacking: bool
    tick: int = 0
    edits_applied: int = 0
    quiet_ticks: int = 0
    """Ticks in a row in which no armed unit walked or hit and the planner had nothing in hand."""
    outcome: int = RUNNING
    ended: int = 0
    """The tick that brought the outcome."""

    transient = ("schedule", "position_search", "vacancies", "bins")


def new_world(scenario: Scenario) -> World:
    """A world before its first tick. The scenario must be valid."""
    site = new_site(scenario)
    units = scenario.unit_count
    cells = len(site.kind)
    return World(
        site=site,
        troops=new_unit_table(units),
        routes=new_routes(cells),
        log=new_log(units, int(np.count_nonzero(site.full_hp)), len(scenario.edits)),
        random=Random(),
        holder=ints(cells, NONE),
        schedule=new_schedule(scenario, site.graph),
        position_search=new_position_search(site),
        vacancies=Vacancies(ints(cells), np.zeros(cells, np.int64), np.zeros(cells, np.int64)),
        bins=new_spatial_hash(units),
        stacking=scenario.stacking,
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
