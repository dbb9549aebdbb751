"""The random choices that moves make: which units to change, and which other building or wall to send them to."""

from engine.grid.graph import cell_at, on_map, xy_of
from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE, helper, inlined
from engine.kernels.random import Random, below, uniform
from engine.planners.army.plan_search.plan import find_visit, is_building
from engine.planners.army.plan_search.plan_editing import Draft, building_before
from engine.sim.combat.defence_rules import is_shooting
from engine.sim.combat.reach import attack_cell, attack_cell_count
from engine.sim.site import NOWHERE, stands
from engine.sim.unit_table import follows_planner
from engine.sim.world import World

_NEARBY_WALL_TRIES = 12
_PLANNED_WALL_TRIES = 6


@inlined
def chance(random: Random, probability: float) -> bool:
    return uniform(random) < probability


@helper
def pick_unit(world: World, random: Random) -> int:
    """A random attacker. There must be one."""
    while True:
        unit = below(random, world.troops.count)
        if follows_planner(world.troops, unit):
            return unit


@helper
def select_units(world: World, draft: Draft, unit: int, visit: int) -> None:
    """Choose the units that a move changes: this one, and perhaps others that visit the same target.

    | chance | the others |
    | 45% | none |
    | 15% | all of them |
    | 15% | those that come from the same building |
    | 10% | those of the same type that come from the same building |
    | 15% | a random share of those that come from the same building |
    """
    random = draft.random
    plan = draft.plan
    troops = world.troops
    roll = uniform(random)
    draft.selected[0] = unit
    draft.selected_count = 1
    if roll < 0.45:
        return
    same_origin_only = roll >= 0.6
    same_type_only = 0.75 <= roll < 0.85
    share = 1.0 if roll < 0.85 else uniform(random)
    target = plan.target[unit, visit]
    origin = building_before(world, plan, unit, visit)
    for other in range(troops.count):
        other_visit = NONE if other == unit else find_visit(plan, other, target)
        if other_visit == NONE:
            continue
        if same_origin_only and building_before(world, plan, other, other_visit) != origin:
            continue
        if same_type_only and troops.type[other] != troops.type[unit]:
            continue
        if share == 1 or chance(random, share):
            draft.selected[draft.selected_count] = other
            draft.selected_count += 1
    draft.work += troops.count // 2


@inlined
def half_cells_between(world: World, cell: int, other: int) -> int:
    """The octile distance as a whole number: a straight step counts 2 and a diagonal step 3."""
    x, y = xy_of(world.site.graph, cell)
    other_x, other_y = xy_of(world.site.graph, other)
    dx = abs(x - other_x)
    dy = abs(y - other_y)
    return 2 * max(dx, dy) + min(dx, dy)


@inlined
def _nearer(world: World, origin: int, best: int, candidate: int) -> int:
    """Whichever of two cells is nearer to `origin`. `best` wins a tie, and may be NONE."""
    if best == NONE or half_cells_between(world, candidate, origin) < half_cells_between(world, best, origin):
        return candidate
    return best


@helper
def pick_building(world: World, random: Random, near: int) -> int:
    """The nearest of a few random required buildings or defences, other than `near`. NONE if the tries find none."""
    buildings = world.site.buildings.cell
    best = NONE
    samples_left = 1 + below(random, 1 + world.site.buildings.standing // 2)
    for _ in range(4 * len(buildings)):
        index = below(random, len(buildings))
        building = buildings[index]
        matters = world.site.buildings.required[index] or is_shooting(world.site, index)
        if building != near and stands(world.site, building) and matters:
            best = _nearer(world, near, best, building)
            samples_left -= 1
            if samples_left == 0:
                break
    return best


@helper
def pick_attack_cell(world: World, random: Random, target: int, range_cells: float) -> int:
    """A random cell that has a target in reach. Now and then it is NONE, which leaves the choice to the forecast."""
    cell_count = attack_cell_count(world.site, target, range_cells)
    index = below(random, cell_count + 2)
    cell = attack_cell(world.site, target, index, range_cells) if index < cell_count else NOWHERE
    return NONE if cell == NOWHERE else cell


@helper
def pick_wall_near(world: World, random: Random, centre: int, radius_cells: int) -> int:
    """A random wall in the square round `centre`, other than that cell itself, or NONE if the tries find none."""
    graph = world.site.graph
    centre_x, centre_y = xy_of(graph, centre)
    for _ in range(_NEARBY_WALL_TRIES):
        x = centre_x - radius_cells + below(random, 2 * radius_cells + 1)
        y = centre_y - radius_cells + below(random, 2 * radius_cells + 1)
        if on_map(graph, x, y):
            cell = cell_at(graph, x, y)
            if graph.access[cell] == BREAKABLE and cell != centre:
                return cell
    return NONE


@helper
def pick_planned_wall(world: World, draft: Draft, near: int) -> int:
    """The nearest of a few random walls that the draft breaks, other than `near`, or NONE if the tries find none."""
    random = draft.random
    plan = draft.plan
    best = NONE
    for _ in range(_PLANNED_WALL_TRIES):
        unit = below(random, world.troops.count)
        if plan.length[unit] > 0:
            target = plan.target[unit, below(random, plan.length[unit])]
            if target != near and not is_building(world.site, target):
                best = _nearer(world, near, best, target)
    return best
