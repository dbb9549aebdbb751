"""The walls that sappers should open: those on the other units' routes, the nearest to those units first."""

import math

from engine.grid.kinds import BLOCKED, BREAKABLE
from engine.kernels import NONE, Bools, Bundle, Floats, Ints, helper, inlined, ints
from engine.nav.search.dijkstra import Search, seed
from engine.planners.army.tours.assignments import Assignments, is_on_sapper_duty
from engine.planners.budget import PlanningContext, is_planned_attacker, spend
from engine.sim.combat.reach import MELEE, attack_cell, attack_cell_count, cells_in_reach, target_in_reach
from engine.sim.site import Site, stands
from engine.sim.world import World

_MAX_WALLS = 4096
_MAX_SCANNED_NODES = 60_000
_NODES_PER_WORK = 8
_SCAN_INTERVAL_TICKS = 15
_MAX_WAYS_TO_SPLIT = 8
"""Each wall that a crowd of sappers is split among costs a search, so they go to only this many at a time."""


class Breaches(Bundle):
    wall: Ints
    lead: Floats
    sappers: Ints
    """By entry: the wall, how many steps from it the nearest unit that needs it is, and the sappers sent there."""
    entry_at: Ints
    """By cell. A stale entry is told by checking it against `wall`."""
    is_scanned: Bools
    """By building: whether the whole route of a unit that is sent there has been looked through."""
    count: int = 0
    quota: int = 0
    """How many sappers one wall gets."""
    scanned_tick: int = 0
    scanned_version: int = NONE

    transient = ("is_scanned",)


def new_breaches(site: Site) -> Breaches:
    is_scanned = ints(len(site.buildings.cell) + 1).astype(bool)
    return Breaches.zeros(min(_MAX_WALLS, len(site.kind)), entry_at=ints(len(site.kind)), is_scanned=is_scanned)


@inlined
def entry_of(breaches: Breaches, wall: int) -> int:
    """The entry of a wall that is wanted, or NONE. The wall may be NONE too."""
    entry = breaches.entry_at[max(wall, 0)]
    return entry if entry < breaches.count and breaches.wall[entry] == wall else NONE


@helper
def _scan_route(world: World, breaches: Breaches, node: int, max_nodes: int) -> int:
    """List the walls on the first nodes of a route. Returns how many nodes it looked at."""
    steps = 0
    while node != NONE and steps < max_nodes:
        cell = world.routes.cell[node]
        if world.site.graph.access[cell] == BREAKABLE:
            entry = entry_of(breaches, cell)
            if entry != NONE:
                breaches.lead[entry] = min(breaches.lead[entry], steps)
            elif breaches.count < len(breaches.wall):
                breaches.entry_at[cell] = breaches.count
                breaches.wall[breaches.count] = cell
                breaches.lead[breaches.count] = steps
                breaches.count += 1
        node = world.routes.next[node]
        steps += 1
    return steps


@helper
def update_breaches(world: World, context: PlanningContext, assignments: Assignments, breaches: Breaches) -> None:
    """List the wanted walls again, if that is due. One unit's route stands for those of its whole team."""
    troops = world.troops
    age = world.tick - breaches.scanned_tick
    has_news = breaches.scanned_version != world.site.version or world.quiet_ticks > 0 or breaches.count == 0
    if age < _SCAN_INTERVAL_TICKS and not (has_news and age * context.budget > 16 * troops.count):
        return
    breaches.scanned_tick = world.tick
    breaches.scanned_version = world.site.version
    breaches.count = 0
    breaches.is_scanned[:] = False
    nodes = 0
    for unit in range(troops.count):
        if is_planned_attacker(troops, unit) and not is_on_sapper_duty(world, assignments, unit):
            team = assignments.building[unit] + 1
            is_first = not breaches.is_scanned[team] and troops.node[unit] != NONE
            breaches.is_scanned[team] |= is_first
            max_nodes = max(_MAX_SCANNED_NODES - nodes, 1) if is_first else 1
            nodes += _scan_route(world, breaches, troops.node[unit], max_nodes)
    breaches.sappers[: breaches.count] = 0
    sappers = 0
    for unit in range(troops.count):
        if is_on_sapper_duty(world, assignments, unit):
            sappers += 1
            if entry_of(breaches, troops.target[unit]) != NONE:
                breaches.sappers[entry_of(breaches, troops.target[unit])] += 1
    breaches.quota = math.ceil(sappers / min(max(breaches.count, 1), _MAX_WAYS_TO_SPLIT))
    spend(context, (nodes + troops.count) // _NODES_PER_WORK)


@inlined
def _needs_sappers(site: Site, breaches: Breaches, entry: int) -> bool:
    return entry != NONE and breaches.sappers[entry] < breaches.quota and stands(site, breaches.wall[entry])


@helper
def seed_breaches(site: Site, context: PlanningContext, breaches: Breaches, search: Search) -> None:
    """Seed the cells round each wall that has too few sappers."""
    for entry in range(breaches.count):
        wall = breaches.wall[entry]
        for index in range(attack_cell_count(site, wall, MELEE) if _needs_sappers(site, breaches, entry) else 0):
            cell = attack_cell(site, wall, index, MELEE)
            if site.graph.access[cell] != BLOCKED:
                seed(search, cell, breaches.lead[entry])
    spend(context, 4 * breaches.count)


@helper
def claim_breach(site: Site, breaches: Breaches, cell: int) -> int:
    """Count a sapper in at the most pressing wall beside a cell that has too few, and return it, or else NONE."""
    best = NONE
    for index in range(cells_in_reach(MELEE)):
        entry = entry_of(breaches, target_in_reach(site, cell, index, MELEE))
        if _needs_sappers(site, breaches, entry) and (best == NONE or breaches.lead[entry] < breaches.lead[best]):
            best = entry
    if best == NONE:
        return NONE
    breaches.sappers[best] += 1
    return breaches.wall[best]
