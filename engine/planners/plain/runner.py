"""Runs a `PlainPlanner`: shows it the world as plain data, asks it for orders in turn, and counts its work."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from engine.grid.graph import xy_of
from engine.kernels import NONE, Bundle, Floats, Ints, ints, kernel
from engine.nav.navgrid import NavGrid
from engine.nav.search.descent import descend
from engine.nav.search.dijkstra import settle
from engine.planners.base import KernelPlanner
from engine.planners.budget import (
    WORK_PER_TICK,
    PlanningContext,
    begin_planning,
    end_planning,
    has_budget,
    mark_served,
    needs_decision,
    request_decision,
    spend,
)
from engine.planners.explain import Explainer
from engine.planners.fields import begin_field, seed_attack_cells
from engine.planners.plain.errors import PlannerError, blamed_on
from engine.planners.plain.orders import Order, index_of, issue, starts_of, target_of
from engine.planners.protocol import Cell
from engine.planners.single_unit import pricing_for
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.combat.damage import dps_against
from engine.sim.orders import cancel_order, take_request
from engine.sim.site import stands
from engine.sim.site_grid import copy_as_nav_grid
from engine.sim.unit_table import ROUTE_BLOCKED, follows_planner, planned_mask
from engine.sim.world import World

if TYPE_CHECKING:
    from engine.planners.plain.planner import PlainPlanner

_DECISION_WORK = 2_000
"""The work that each call of `decide` is charged, on top of its searches."""
_ROUNDING_TICKS = 1e-6


@dataclass(frozen=True)
class Unit:
    """A unit as a planner sees it."""

    id: int
    """Its id in the battle or the raid."""
    cell: Cell
    """(x, y) of the cell at which its next route begins."""
    speed: float
    """In cells a second."""
    dps: float
    """Its damage a second to buildings."""
    hp: float
    """The hit points that it has left."""
    target: Cell | None = field(default=None, compare=False)
    """The top-left cell of the wall or building that its present order ends at, if that stands."""
    range: float = field(default=0.0, compare=False)
    """How far it shoots, in cells. With 0 it hits only what it touches."""
    wall_dps: float = field(default=0.0, compare=False)
    """Its damage a second to walls."""


@dataclass(frozen=True)
class Target:
    """A building that stands."""

    cell: Cell
    """(x, y) of its top-left cell."""
    size: int
    """The side of its square, in cells."""
    hp: float
    """The hit points that it has left."""
    required: bool = True
    """Whether it must fall for the battle to be won."""


class _Waits(Bundle):
    until_tick: Floats
    """By unit: when its order to wait ends, or 0 if it has none."""
    unit_id: Ints
    """By unit: its id, by which a wait finds its row again when the rows are renumbered."""
    revised_tick: int = 0
    """The last tick in which `revise_orders` was called."""


class Runner(KernelPlanner):
    def allocate(self) -> None:
        super().allocate()
        self._waits = _Waits.zeros(len(self.world.troops.x))
        self.memory.append(self._waits)
        self.explainer = Explainer(self)
        self._route = ints(len(self.world.holder))

    def fit_to_world(self, keep_memory: bool) -> None:
        """Orders to wait are kept in any case, as other orders are."""
        old = self._waits
        super().fit_to_world(keep_memory)
        if not keep_memory:
            troops = self.world.troops
            waiting = np.flatnonzero(old.until_tick)
            _, rows, kept = np.intersect1d(troops.id[: troops.count], old.unit_id[waiting], return_indices=True)
            self._waits.until_tick[rows] = old.until_tick[waiting[kept]]
            self._waits.unit_id[rows] = troops.id[rows]
            self.context.requests.seen_unit_count = troops.count  # The waits of newcomers would be cleared.

    def buildings(self) -> list[Target]:
        site = self.world.site
        columns = (site.buildings.cell, site.buildings.size, site.buildings.required)
        return [
            Target(xy_of(site.graph, cell), size, float(site.graph.hp[cell]), required)
            for cell, size, required in zip(*(column.tolist() for column in columns), strict=True)
            if site.building_at[cell] != NONE
        ]

    def units(self) -> list[Unit]:
        return [self._unit(row) for row in np.flatnonzero(planned_mask(self.world.troops)).tolist()]

    def nav_grid(self) -> NavGrid:
        return copy_as_nav_grid(self.world.site)

    def quickest(self, unit: Unit, target: Cell) -> Order | None:
        graph = self.world.site.graph
        target_cell = target_of(self.world, target)
        row = self._row_of(unit.id)
        dps = dps_against(self.world.site, self.world.troops, row, target_cell)
        if dps == 0:
            return None
        length, cost = _search(self.world, self.context, row, index_of(graph, unit.cell), target_cell, self._route)
        if length == 0:
            return None
        route = [xy_of(graph, cell) for cell in self._route[:length].tolist()]
        attack_seconds = graph.hp[target_cell] / dps
        return Order(route, target, float(cost / unit.speed + attack_seconds))

    def plan(self, planner: "PlainPlanner") -> bool:
        """Plan one tick. A unit that was told to wait counts as unfinished work, so the battle is not stuck."""
        world = self.world
        context = self.context
        context.budget = int(WORK_PER_TICK * world.planning_share)
        _collect_requests(world, context, self._waits)
        if self._waits.revised_tick != world.tick:
            self._waits.revised_tick = world.tick
            self._revise(planner)
        for row in context.requests.queue[: context.requests.count].tolist():
            if has_budget(context) and needs_decision(world, context, row):
                self._decide(planner, row)
        waiting = self._waits.until_tick[: world.troops.count].any()
        return end_planning(world, context) or bool(waiting)

    def _revise(self, planner: "PlainPlanner") -> None:
        with blamed_on(f"{type(planner).__name__}.revise_orders, in tick {self.world.tick}"):
            orders = type(planner).revise_orders(planner, self.world.tick / TICKS_PER_SECOND)
            for unit_id, order in orders.items():
                row = self._row_of(unit_id)
                self._give(row, order)
                mark_served(self.context, row, self.context.search.work)

    def _decide(self, planner: "PlainPlanner", row: int) -> None:
        work_before = self.context.search.work
        if starts_of(self.world, row) and self.world.site.buildings.required_standing:
            unit = self._unit(row)
            with blamed_on(f"{type(planner).__name__}.decide, for unit {unit.id} in tick {self.world.tick}"):
                self._give(row, planner.decide(unit))
        spend(self.context, _DECISION_WORK)
        mark_served(self.context, row, work_before)

    def _give(self, row: int, order: Order | None) -> None:
        until_tick = 0.0
        if order is None:
            cancel_order(self.world, row)
        elif isinstance(order, Order) and order.wait_seconds is not None:
            cancel_order(self.world, row)
            until_tick = self.world.tick + order.wait_seconds * TICKS_PER_SECOND
        else:
            issue(self.world, row, order)
        self._waits.until_tick[row] = until_tick
        self._waits.unit_id[row] = self.world.troops.id[row]

    def _row_of(self, unit_id: int) -> int:
        troops = self.world.troops
        if isinstance(unit_id, int | np.integer):
            row = int(np.searchsorted(troops.id[: troops.count], unit_id))
            if row < troops.count and troops.id[row] == unit_id and follows_planner(troops, row):
                return row
        raise PlannerError(f"{unit_id!r} is not the id of a unit that this planner commands")

    def _unit(self, row: int) -> Unit:
        troops = self.world.troops
        site = self.world.site
        starts = starts_of(self.world, row)
        target = int(troops.target[row])
        return Unit(
            id=int(troops.id[row]),
            cell=starts[0] if starts else (int(troops.x[row]), int(troops.y[row])),
            speed=float(troops.speed[row]),
            dps=float(troops.dps[row]),
            hp=float(troops.hp[row]),
            target=xy_of(site.graph, target) if stands(site, target) else None,
            range=float(troops.range[row]),
            wall_dps=float(troops.wall_dps[row]),
        )


@kernel
def _collect_requests(world: World, context: PlanningContext, waits: _Waits) -> None:
    """Start the tick, and queue the units that need a decision."""
    troops = world.troops
    first_new_unit, map_changed = begin_planning(world, context)
    for unit in range(troops.count):
        if unit >= first_new_unit or not follows_planner(troops, unit):
            waits.until_tick[unit] = 0.0
        if not follows_planner(troops, unit):
            continue
        due = take_request(world, unit)
        if waits.until_tick[unit] > 0:
            due = waits.until_tick[unit] <= world.tick + _ROUNDING_TICKS
        elif map_changed:
            lost_target = troops.target[unit] != NONE and not stands(world.site, troops.target[unit])
            due = due or lost_target or troops.state[unit] <= ROUTE_BLOCKED
        if due:
            waits.until_tick[unit] = 0.0
            request_decision(context.requests, unit)


@kernel
def _search(
    world: World, context: PlanningContext, unit: int, start: int, target: int, route: Ints
) -> tuple[int, float]:
    """Write the quickest route to a target. Returns its length, which is 0 if there is none, and its cost."""
    graph = world.site.graph
    pricing = pricing_for(world, unit)
    begin_field(world, context, NONE)
    seed_attack_cells(world, context, target, 0.0, world.troops.range[unit], NONE)
    cost = settle(context.search, graph, pricing, start)
    length = descend(graph, pricing, context.search.costs, start, route) if cost < math.inf else 0
    return length, cost
