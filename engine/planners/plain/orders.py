"""The orders of a `PlainPlanner`. Kernels check nothing, so an order is checked here before it reaches them."""

import itertools
import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.grid.graph import Graph, can_move, cell_at, direction_to, on_map, xy_of
from engine.grid.kinds import BLOCKED, BREAKABLE
from engine.kernels import NONE
from engine.planners.plain.errors import PlannerError
from engine.planners.protocol import Cell
from engine.sim.combat.damage import can_break_walls
from engine.sim.combat.reach import is_in_reach, is_ranged
from engine.sim.orders import give_order, start_count, start_option
from engine.sim.routes import lay_cells, make_room
from engine.sim.site import target_at
from engine.sim.unit_table import BREAK_WALLS
from engine.sim.world import World


@dataclass(frozen=True)
class Order:
    """Walk a route, breaking any wall on it, and then hit a target until it falls."""

    route: Sequence[Cell]
    """(x, y) of each cell, from the unit's own to one from which it can hit the target."""
    target: Cell | None = None
    """Any cell of a wall or building. With none, the unit only walks."""
    seconds: float = math.nan
    """An estimate of the time until the target falls, for choosing among orders. The battle ignores it."""
    wait_seconds: float | None = field(default=None, kw_only=True)
    """How long the unit waits, if this order was made by `Order.wait`."""

    def __post_init__(self) -> None:
        if self.wait_seconds is not None and not self.wait_seconds > 0:
            raise PlannerError(f"a wait must be longer than 0 seconds, not {self.wait_seconds}")

    @classmethod
    def wait(cls, seconds: float = math.inf) -> "Order":
        """An order to stand still. Unlike None, it never ends a battle as stuck, and the map's changes do not end it.

        Args:
            seconds: How long until `decide` is called again; above 0. By default, until `revise_orders` replaces it.
        """
        return cls((), wait_seconds=seconds)


def starts_of(world: World, unit: int) -> list[Cell]:
    """The cells at which a unit's next route may begin. The one that it is in or is stepping into comes first."""
    options = (start_option(world, unit, option) for option in range(start_count(world, unit)))
    return [xy_of(world.site.graph, int(cell)) for cell, cost in options if cost < math.inf]


def index_of(graph: Graph, cell: Cell) -> int:
    """The index of a cell that a plug-in has given as (x, y). Raises `PlannerError` if it is not on the map."""
    try:
        x, y = map(operator.index, cell)
    except (TypeError, ValueError):
        raise PlannerError(f"{cell!r} is not a cell: give (x, y) in whole numbers") from None
    if not on_map(graph, x, y):
        raise PlannerError(f"{(x, y)} is off the {graph.width}x{graph.height} map")
    return cell_at(graph, x, y)


def target_of(world: World, cell: Cell) -> int:
    """The wall or building that covers a cell. Raises `PlannerError` if there is none."""
    target = int(target_at(world.site, index_of(world.site.graph, cell)))
    if target == NONE:
        raise PlannerError(f"no wall or building stands at {cell}")
    return target


def issue(world: World, unit: int, order: Order) -> None:
    """Give a living unit an order. One that breaks a rule raises `PlannerError` and changes nothing."""
    if not isinstance(order, Order):
        raise PlannerError(f"expected an Order or None, not {type(order).__name__}")
    graph = world.site.graph
    starts = starts_of(world, unit)
    # The route may be an endless iterator. No legal one is longer than the map has cells.
    cells = [index_of(graph, cell) for cell in itertools.islice(order.route, len(graph.access))]
    if not cells or xy_of(graph, cells[0]) not in starts:
        raise PlannerError(f"the route must begin at {' or '.join(map(str, starts))}")
    _check_steps(graph, cells, may_break=can_break_walls(world.troops, unit))
    target = NONE if order.target is None else target_of(world, order.target)
    if target != NONE and not is_in_reach(world.site, cells[-1], target, world.troops.range[unit]):
        fault = "is out of range of" if is_ranged(world.troops.range[unit]) else "does not touch"
        raise PlannerError(f"the route ends at {xy_of(graph, cells[-1])}, which {fault} {order.target}")
    make_room(world.routes, world.troops.node, world.troops.count, len(cells))
    give_order(world, unit, lay_cells(world.routes, np.array(cells, np.int32)), target, BREAK_WALLS)


def _check_steps(graph: Graph, cells: list[int], may_break: bool) -> None:
    seen = {cells[0]}
    for cell, following in itertools.pairwise(cells):
        direction = direction_to(graph, cell, following)
        if following in seen:
            fault = "goes back to a cell of the route"
        elif direction == NONE:
            fault = "is not to a neighbour"
        elif graph.access[following] == BLOCKED:
            fault = "enters a blocked cell or a building"
        elif not can_move(graph, cell, direction):
            fault = "cuts a corner"
        elif graph.access[following] == BREAKABLE and not may_break:
            fault = "enters a wall, and the unit has no dps against walls"
        else:
            seen.add(following)
            continue
        raise PlannerError(f"the step from {xy_of(graph, cell)} to {xy_of(graph, following)} {fault}")
