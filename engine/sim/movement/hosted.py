"""Another game moves the units, and reports where they are. Each is told its next step from the cell that holds it.

The game need not do as it is told. A unit that is near its route finds its way back, and one that is far from it asks
for a new order.
"""

from engine.grid.graph import Graph, can_step, cell_at, step_length, xy_of
from engine.grid.kinds import BREAKABLE, PASSABLE
from engine.kernels import NONE, helper, inlined, kernel
from engine.sim.claims import disengage
from engine.sim.combat.damage import is_armed
from engine.sim.combat.position_sharing import SEARCH_MARGIN_CELLS, list_positions
from engine.sim.combat.reach import MELEE, can_hit_from
from engine.sim.movement.next_action import enter_state, next_action
from engine.sim.orders import is_holding
from engine.sim.site import stands
from engine.sim.systems.slot_preemption import preempt_positions
from engine.sim.unit_table import HITTING, ROUTE_BLOCKED, WAITING, WALKING, is_alive
from engine.sim.world import World

_LOOK_AHEAD_NODES = 24
"""How much of its route a unit can pass between two reports, and still be found on it."""
_ATTACK_AHEAD_NODES = 4


@inlined
def _step_towards(graph: Graph, cell: int, goal: int) -> int:
    """The neighbour that lies most nearly towards a goal, or NONE if a unit cannot step there."""
    x, y = xy_of(graph, cell)
    goal_x, goal_y = xy_of(graph, goal)
    step = cell_at(graph, x + min(max(goal_x - x, -1), 1), y + min(max(goal_y - y, -1), 1))
    return step if can_step(graph, cell, step) else NONE


@helper
def _direct_steps(graph: Graph, cell: int, goal: int) -> int:
    """How many steps it takes to a goal nearby, heading straight for it. NONE if it is far, or the way is not clear."""
    x, y = xy_of(graph, cell)
    goal_x, goal_y = xy_of(graph, goal)
    steps = max(abs(goal_x - x), abs(goal_y - y))
    if steps > SEARCH_MARGIN_CELLS:
        return NONE
    while cell != goal:
        cell = _step_towards(graph, cell, goal)
        if cell == NONE:
            return NONE
    return steps


@helper
def _skip_to_nearest_node(world: World, unit: int) -> None:
    """Move a unit's order on to the node nearest to it, short of any wall. Of equals it takes the last."""
    graph = world.site.graph
    troops = world.troops
    node = troops.node[unit]
    fewest_steps = SEARCH_MARGIN_CELLS
    for _ in range(_LOOK_AHEAD_NODES):
        if node == NONE or graph.access[world.routes.cell[node]] != PASSABLE:
            return
        steps = _direct_steps(graph, troops.cell[unit], world.routes.cell[node])
        if steps != NONE and steps <= fewest_steps:
            if node != troops.node[unit]:
                troops.node[unit] = node
                troops.reached[unit] = NONE
            if steps == 0:
                return
            fewest_steps = steps
        node = world.routes.next[node]


@inlined
def _skip_to_target_in_reach(world: World, unit: int) -> None:
    """With stacking on, a unit hits as soon as it can. In a game where units collide, not all can get to one cell."""
    troops = world.troops
    routes = world.routes
    site = world.site
    node = troops.node[unit]
    last_open_cell = troops.reached[unit]
    for _ in range(_ATTACK_AHEAD_NODES):
        if node == NONE or site.graph.access[routes.cell[node]] != PASSABLE:
            break
        last_open_cell = routes.cell[node]
        node = routes.next[node]
    if node != NONE and site.graph.access[routes.cell[node]] != BREAKABLE:
        return
    target = troops.target[unit] if node == NONE else routes.cell[node]
    # A ranged unit may have been sent to a cell that is out of the defences' fire, so it does not stop early.
    if stands(site, target) and can_hit_from(site, troops.cell[unit], target, MELEE):
        troops.node[unit] = node
        troops.reached[unit] = last_open_cell


@inlined
def _review_position(world: World, unit: int) -> None:
    """A unit gives up a position that an edit has spoilt, or any other than a free one on which it now stands.

    A position may have turned solid, or its target may have given way to a smaller one with the same top-left cell.
    """
    troops = world.troops
    post = troops.post[unit]
    cell = troops.cell[unit]
    target = troops.engaged[unit]
    if post == NONE:
        return
    range_cells = troops.range[unit]
    is_better_here = cell != post and world.holder[cell] == NONE and can_hit_from(world.site, cell, target, range_cells)
    if is_better_here or not can_hit_from(world.site, post, target, range_cells):
        disengage(world, unit)


@inlined
def _is_cut_off(world: World, unit: int) -> bool:
    """Whether a waiting unit is too far from its target to find any position there, taken or not."""
    troops = world.troops
    cell = troops.cell[unit]
    node = troops.node[unit]
    target = troops.target[unit] if node == NONE else world.routes.cell[node]
    if can_hit_from(world.site, cell, target, troops.range[unit]):
        return False
    return list_positions(world.position_search, world.site, target, cell, troops.range[unit]) == 0


@inlined
def _choose_action(world: World, unit: int) -> tuple[int, int]:
    troops = world.troops
    graph = world.site.graph
    cell = troops.cell[unit]
    node = troops.node[unit]
    if is_holding(world, unit):
        return WAITING, NONE
    if node != NONE and troops.engaged[unit] == NONE and _direct_steps(graph, cell, world.routes.cell[node]) > 0:
        return WALKING, _step_towards(graph, cell, world.routes.cell[node])
    state, ahead = next_action(world, unit, False)
    if state == WAITING and _is_cut_off(world, unit):
        return ROUTE_BLOCKED, NONE
    return state, ahead


@inlined
def _begin_step(world: World, unit: int, step: int) -> None:
    """To the planners the unit is part of the way from its cell's centre to the next one's."""
    graph = world.site.graph
    troops = world.troops
    cell = troops.cell[unit]
    x, y = xy_of(graph, cell)
    step_x, step_y = xy_of(graph, step)
    length = step_length(graph, cell, step)
    along = (troops.x[unit] - x - 0.5) * (step_x - x) + (troops.y[unit] - y - 0.5) * (step_y - y)
    troops.to[unit] = step
    troops.progress[unit] = max(along / (length * length), 0.0)
    troops.step_cost[unit] = length * graph.cost[step]


@helper
def _follow_order(world: World, unit: int) -> None:
    troops = world.troops
    cell = cell_at(world.site.graph, int(troops.x[unit]), int(troops.y[unit]))
    has_changed_cell = cell != cell_at(world.site.graph, int(troops.last_x[unit]), int(troops.last_y[unit]))
    troops.last_x[unit], troops.last_y[unit] = troops.x[unit], troops.y[unit]
    troops.cell[unit] = troops.to[unit] = cell
    troops.progress[unit] = 0.0
    if has_changed_cell:
        _skip_to_nearest_node(world, unit)
    if world.stacking and is_armed(troops, unit):
        _skip_to_target_in_reach(world, unit)
    _review_position(world, unit)
    state, ahead = _choose_action(world, unit)
    enter_state(troops, unit, state)
    if state <= ROUTE_BLOCKED and has_changed_cell:
        troops.asking[unit] = True  # There may be a way from here.
    troops.hit[unit] = ahead if state == HITTING else NONE
    if state == WALKING:
        _begin_step(world, unit, ahead)


@kernel
def follow_orders(world: World, after_planning: bool) -> None:
    """Work out each unit's next action from where it is. Nothing moves, and no damage is dealt."""
    if after_planning:
        preempt_positions(world)
    for unit in range(world.troops.count):
        if is_alive(world.troops, unit):
            _follow_order(world, unit)
