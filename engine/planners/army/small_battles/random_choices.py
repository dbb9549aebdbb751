"""Random choices for the moves: which units, and which other building or wall."""

from engine.grid.graph import cell_at, on_map, xy_of
from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE, helper, inlined
from engine.kernels.random import Random, below, uniform
from engine.planners.army.small_battles.plan import find_visit, is_building
from engine.planners.army.small_battles.plan_editing import Draft, building_before
from engine.planners.budget import is_planned_attacker
from engine.sim.site import stands
from engine.sim.world import World


@inlined
def chance(random: Random, probability: float) -> bool:
    return uniform(random) < probability


@helper
def pick_unit(world: World, random: Random) -> int:
    """An armed unit; there must be one."""
    while True:
        unit = below(random, world.troops.count)
        if is_planned_attacker(world.troops, unit):
            return unit


@helper
def pick_crew(world: World, draft: Draft, unit: int, visit: int) -> None:
    """The unit alone, or with others who make the same visit: all, those on the same leg, its like, or some."""
    random = draft.random
    plan = draft.plan
    troops = world.troops
    roll = uniform(random)
    draft.crew[0] = unit
    draft.crew_size = 1
    if roll < 0.45:
        return
    target = plan.target[unit, visit]
    previous = building_before(world, plan, unit, visit)
    share = 1.0 if roll < 0.85 else uniform(random)
    for other in range(troops.count):
        its_visit = NONE if other == unit else find_visit(plan, other, target)
        if its_visit == NONE or (roll >= 0.6 and building_before(world, plan, other, its_visit) != previous):
            continue
        if (not 0.75 <= roll < 0.85 or troops.type[other] == troops.type[unit]) and (
            share == 1 or chance(random, share)
        ):
            draft.crew[draft.crew_size] = other
            draft.crew_size += 1
    draft.work += troops.count // 2


@inlined
def apart(world: World, cell: int, other: int) -> int:
    x, y = xy_of(world.site.graph, cell)
    other_x, other_y = xy_of(world.site.graph, other)
    return 2 * max(abs(x - other_x), abs(y - other_y)) + min(abs(x - other_x), abs(y - other_y))


@helper
def pick_building(world: World, random: Random, near: int) -> int:
    """A standing building other than `near`, more often a close one; NONE if a few tries find none."""
    cells = world.site.buildings.cell
    best = NONE
    tries = 1 + below(random, 1 + world.site.buildings.standing // 2)
    for _ in range(4 * len(cells)):
        building = cells[below(random, len(cells))]
        if building != near and stands(world.site, building):
            best = building if best == NONE or apart(world, building, near) < apart(world, best, near) else best
            tries -= 1
            if tries == 0:
                break
    return best


@helper
def pick_wall_near(world: World, random: Random, centre: int, reach: int) -> int:
    graph = world.site.graph
    centre_x, centre_y = xy_of(graph, centre)
    for _ in range(12):
        x = centre_x - reach + below(random, 2 * reach + 1)
        y = centre_y - reach + below(random, 2 * reach + 1)
        if on_map(graph, x, y) and graph.access[cell_at(graph, x, y)] == BREAKABLE and cell_at(graph, x, y) != centre:
            return cell_at(graph, x, y)
    return NONE


@helper
def pick_planned_wall(world: World, draft: Draft, near: int) -> int:
    """A wall that some itinerary breaks, more often a close one; NONE if a few tries find none."""
    random = draft.random
    plan = draft.plan
    best = NONE
    for _ in range(6):
        unit = below(random, world.troops.count)
        wall = plan.target[unit, below(random, plan.length[unit])] if plan.length[unit] else near
        if wall != near and not is_building(world.site, wall):
            best = wall if best == NONE or apart(world, wall, near) < apart(world, best, near) else best
    return best
