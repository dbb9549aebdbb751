"""One tick of a district: catch up, let the plan search think, and send each unit to its first visit."""

import math

from engine.grid.kinds import PASSABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Bools, Bundle, Ints, helper, inlined, kernel
from engine.nav.pricing import walls_blocked
from engine.nav.search.descent import next_cell
from engine.nav.search.dijkstra import seed, settle
from engine.planners.army.districts.clusters import Clusters, update_search_world
from engine.planners.army.districts.window import Window, refresh_window, to_window
from engine.planners.army.plan_search.plan import is_building
from engine.planners.army.plan_search.update import PlanSearch, catch_up, improve_plan, wants_to_think
from engine.planners.army.tours.assignments import Assignments
from engine.planners.budget import WORK_PER_TICK, PlanningContext, forget_field, spend
from engine.planners.fields import begin_field, seed_attack_cells, target_field_key
from engine.sim.combat.damage import ABILITIES
from engine.sim.combat.reach import is_ranged, walk_into_wall
from engine.sim.orders import cancel_order, give_order, hold_until, set_group, start_count, start_option
from engine.sim.routes import lay_shared_cells, node_in_batch
from engine.sim.unit_table import ASK_AT_WALLS, ROUTE_BLOCKED
from engine.sim.world import World

ORDERS_WORK = WORK_PER_TICK // 2
"""Orders may take this much work beyond the district's budget."""
_MEMBERS_PER_WORK = 8
_TIE_CELLS = 1e-9


class DistrictState(Bundle):
    window: Window
    clusters: Clusters
    search: PlanSearch
    context: PlanningContext
    """Its buffers are the size of the window."""
    has_old_route: Bools
    """By cluster: the map has changed since its members were given their routes."""
    route: Ints
    first_group: int
    """The number of its first group. No other district and no tour uses those that follow."""
    edits_when_winning: int
    """How many edits the battle had had when the district was formed, or when its plan last won."""
    next_cluster: int = 0
    orders_due: bool = False
    """Whether some clusters still wait for their orders, from `next_cluster` on."""
    has_freed_units: bool = False
    """Whether it has just left some unit to the router."""

    transient = ("route",)


@inlined
def _seed_wall_approaches(search_world: World, context: PlanningContext, wall: int) -> None:
    """Seed the cells from which a unit can step into a wall, at the cost of that step."""
    graph = search_world.site.graph
    for direction in range(DIRECTIONS):
        cell = wall + graph.neighbours.offset[direction]
        if graph.access[cell] == PASSABLE:
            seed(context.search, cell, walk_into_wall(graph, wall, direction))


@helper
def _begin_field_to(district: DistrictState, target: int, cell: int, range_cells: float) -> None:
    """Begin the field to a cell, or with NONE to all those from which a target can be hit, unless it is at hand."""
    context = district.context
    search_world = district.clusters.search_world
    field_key = cell * ABILITIES if cell != NONE else target_field_key(target, range_cells)
    if context.field_key == field_key:
        return
    begin_field(search_world, context, field_key)
    if cell == NONE and not is_building(search_world.site, target) and not is_ranged(range_cells):
        _seed_wall_approaches(search_world, context, target)
    elif cell == NONE:
        seed_attack_cells(search_world, context, target, 0.0, range_cells, NONE)
    elif search_world.site.graph.access[cell] == PASSABLE:
        seed(context.search, cell, 0.0)


@helper
def _best_start(world: World, district: DistrictState, unit: int) -> int:
    """The cell of the window from which a unit best follows the field, or NONE."""
    best = NONE
    least = math.inf
    for option in range(start_count(world, unit)):
        real_cell, lead = start_option(world, unit, option)
        cell = to_window(world.site, district.window, real_cell)
        if cell != NONE and lead < least:
            cost = lead + settle(district.context.search, district.search.threat_map.graph, walls_blocked(), cell)
            if cost < least - _TIE_CELLS:
                best = cell
                least = cost
    return best


@helper
def _lay_route(world: World, district: DistrictState, start: int) -> int:
    """Lay the way down the window's field as a route on the real map, and return its first node."""
    real_cell = district.window.real_cell
    count = 0
    cell = start
    while cell != NONE and node_in_batch(world.routes, real_cell[cell]) == NONE:
        district.route[count] = real_cell[cell]
        count += 1
        cell = next_cell(district.search.threat_map.graph, walls_blocked(), district.context.search.costs, cell)
    spend(district.context, 2 + 2 * count)
    tail = NONE if cell == NONE else node_in_batch(world.routes, real_cell[cell])
    return lay_shared_cells(world.routes, district.route[:count], tail)


@helper
def _order_attack(world: World, district: DistrictState, unit: int, target: int, cell: int) -> bool:
    """Order a unit to attack a target from a cell, or from the nearest if that is NONE. Returns False if it cannot."""
    _begin_field_to(district, target, cell, world.troops.range[unit])
    start = _best_start(world, district, unit)
    if start != NONE:
        give_order(world, unit, _lay_route(world, district, start), district.window.real_cell[target], ASK_AT_WALLS)
    return start != NONE


@inlined
def _has_order_for(world: World, unit: int, target: int, cell: int, has_old_route: bool) -> bool:
    """Whether a unit's order already takes it to attack a target from a cell, by a route that is still good."""
    troops = world.troops
    if troops.target[unit] != target or troops.at_walls[unit] != ASK_AT_WALLS:
        return False
    ends_in_cell = cell == NONE or troops.goal[unit] == cell
    if troops.engaged[unit] != NONE:
        return ends_in_cell or troops.post[unit] == cell
    return ends_in_cell and not has_old_route and troops.state[unit] != ROUTE_BLOCKED


@helper
def _order_member(world: World, district: DistrictState, cluster: int, unit: int) -> bool:
    """Send a unit to its cluster's first visit. Returns False if it has no way there."""
    troops = world.troops
    target = district.search.active_plan.target[cluster, 0]
    cell = district.search.active_plan.cell[cluster, 0]
    real_target = district.window.real_cell[target]
    real_cell = NONE if cell == NONE else district.window.real_cell[cell]
    # The plan's cell is the first member's. The others keep whatever position they have found.
    is_first = unit == district.clusters.first_member[cluster]
    if not is_first and troops.engaged[unit] == real_target and troops.target[unit] == real_target:
        return True
    if _has_order_for(world, unit, real_target, real_cell, district.has_old_route[cluster]):
        return True
    return _order_attack(world, district, unit, target, cell) or _order_attack(world, district, unit, target, NONE)


@helper
def _order_cluster(world: World, assignments: Assignments, district: DistrictState, cluster: int) -> None:
    """A unit that has no part in the plan, or is cut off from its cluster, is left to the router."""
    clusters = district.clusters
    group = clusters.search_world.troops.group[cluster]
    has_visits = district.search.active_plan.length[cluster] > 0
    is_decoy = clusters.search_world.troops.dps[cluster] == 0
    may_rest = is_decoy or (district.search.buildings_left == 0 and not clusters.is_grouped)
    unit = clusters.first_member[cluster]
    while unit != NONE:
        has_orders = may_rest
        if has_visits:
            has_orders = clusters.cluster_of[unit] != NONE and _order_member(world, district, cluster, unit)
            if not has_orders and unit != clusters.first_member[cluster]:
                clusters.cluster_of[unit] = NONE
            if has_orders:
                hold_until(world, unit, district.search.active_plan.sets_out_tick[cluster])
        is_freed = assignments.has_district_orders[unit] and not has_orders
        if is_freed or (may_rest and not has_visits):
            cancel_order(world, unit)
        if is_freed or has_orders:
            set_group(world, unit, NONE if group == NONE else district.first_group + group)
            assignments.building[unit] = NONE
        district.has_freed_units |= is_freed
        assignments.has_district_orders[unit] = has_orders
        unit = clusters.next_member[unit]
    district.has_old_route[cluster] = False
    spend(district.context, clusters.member_count[cluster] // _MEMBERS_PER_WORK)


@helper
def _give_orders(world: World, assignments: Assignments, district: DistrictState) -> None:
    context = district.context
    count = district.search.planned_clusters
    first = district.next_cluster
    district.next_cluster = 0
    district.orders_due = False
    forget_field(context)
    for turn in range(count):
        cluster = (first + turn) % count
        if context.search.work >= context.budget + ORDERS_WORK:
            district.next_cluster = cluster
            district.orders_due = True
            break
        _order_cluster(world, assignments, district, cluster)
    forget_field(context)


@inlined
def _is_any_member_asking(world: World, clusters: Clusters) -> bool:
    asking = False
    for unit in range(world.troops.count):
        asking |= world.troops.asking[unit] and clusters.cluster_of[unit] != NONE
    return asking


@kernel
def update_district(world: World, assignments: Assignments, district: DistrictState) -> bool:
    """Returns whether some unit still waits for a plan. The caller sets the budget in `district.context`."""
    context = district.context
    clusters = district.clusters
    search = district.search
    context.search.work = 0
    forget_field(context)
    district.has_freed_units = False
    map_changed = refresh_window(world, context, district.window)
    update_search_world(world, district.window, assignments, clusters)
    if clusters.armed_members == 0 or district.window.site.buildings.required_standing == 0:
        return False
    catch_up(clusters.search_world, context, search, world.troops, clusters.departed, map_changed)
    if world.is_hosted and _is_any_member_asking(world, clusters):
        search.needs_forecast = True
    if map_changed:
        district.has_old_route[:] = True
    if map_changed or district.orders_due:
        _give_orders(world, assignments, district)
    if wants_to_think(search) and not district.orders_due:
        improve_plan(clusters.search_world, context, search)
        _give_orders(world, assignments, district)
    is_unplanned = search.needs_forecast or search.planned_clusters < clusters.count
    return is_unplanned or district.orders_due or district.has_freed_units
