"""The base class that turns one method, `decide`, into a whole planner."""

import abc
import copy
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.grid.graph import unpad, xy_of
from engine.grid.kinds import BLOCKED, BREAKABLE
from engine.kernels import NONE, Ints, ints, kernel
from engine.nav.navgrid import NavGrid
from engine.nav.search.descent import descend
from engine.nav.search.dijkstra import settle
from engine.planners.base import KernelPlanner
from engine.planners.budget import (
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
from engine.planners.plain.errors import blamed_on
from engine.planners.plain.orders import Order, index_of, issue, starts_of, target_of
from engine.planners.protocol import Cell, Explanation
from engine.planners.single_unit import pricing_for
from engine.scenario.model import Settings
from engine.sim.orders import cancel_order
from engine.sim.unit_table import DEAD, ROUTE_BLOCKED
from engine.sim.world import World

_DECISION_WORK = 2_000
"""What a call into Python counts as, beside its searches."""
_NOT_MEMORY = {"world", "settings", "context", "memory", "_explainer", "_route"}


@dataclass(frozen=True)
class Unit:
    id: int
    cell: Cell
    """Where its next route begins."""
    speed: float
    dps: float
    hp: float


@dataclass(frozen=True)
class Target:
    cell: Cell
    """The top-left one."""
    size: int
    hp: float


class PlainPlanner(KernelPlanner, abc.ABC):
    """Takes care of turns, the work budget, snapshots and explanations. A snapshot copies a subclass's attributes."""

    def __init__(self, world: World, settings: Settings) -> None:
        super().__init__(world, settings)
        self._explainer = Explainer(self)
        self._route = ints(len(world.holder))
        with blamed_on(f"{type(self).__name__}.prepare"):
            self.prepare()

    def __setattr__(self, name: str, value: Any) -> None:
        if "_route" in vars(self) and (name in _NOT_MEMORY or callable(getattr(PlainPlanner, name, None))):
            raise AttributeError(f"PlainPlanner needs the name {name!r} itself; call your attribute something else")
        super().__setattr__(name, value)

    def prepare(self) -> None:
        """Called once before the battle, to set up attributes of your own."""

    @abc.abstractmethod
    def decide(self, unit: Unit) -> Order | None:
        """The order for a unit that has landed, lost its target or cannot go on. None: wait until the map changes."""

    def buildings(self) -> list[Target]:
        """Those that stand."""
        graph = self.world.site.graph
        buildings = self.world.site.buildings
        return [
            Target(xy_of(graph, cell), size, float(graph.hp[cell]))
            for cell, size in zip(buildings.cell.tolist(), buildings.size.tolist(), strict=True)
            if self.world.site.building_at[cell] != NONE
        ]

    def units(self) -> list[Unit]:
        """Those on the field, by id."""
        troops = self.world.troops
        return [self._unit(unit) for unit in np.flatnonzero(troops.state[: troops.count] > DEAD).tolist()]

    def nav_grid(self) -> NavGrid:
        """A copy of the map as it stands, for routes of your own. Buildings are blocked cells."""
        graph = self.world.site.graph
        access, cost, hp = (unpad(graph, column) for column in (graph.access, graph.cost, graph.hp))
        return NavGrid(np.where(access == BLOCKED, math.inf, cost), np.where(access == BREAKABLE, hp, 0))

    def _unit(self, unit: int) -> Unit:
        troops = self.world.troops
        cell = next(iter(starts_of(self.world, unit)), (int(troops.x[unit]), int(troops.y[unit])))
        return Unit(unit, cell, float(troops.speed[unit]), float(troops.dps[unit]), float(troops.hp[unit]))

    def quickest(self, unit: Unit, target: Cell) -> Order | None:
        """The quickest order for a unit to bring down a wall or building alone; None if it cannot."""
        graph = self.world.site.graph
        aim = target_of(self.world, target)
        dps = self.world.troops.dps[unit.id]
        if dps == 0:
            return None
        length, cost = _search(self.world, self.context, unit.id, index_of(graph, unit.cell), aim, self._route)
        route = [xy_of(graph, cell) for cell in self._route[:length].tolist()]
        return Order(route, target, float(cost / unit.speed + graph.hp[aim] / dps)) if route else None

    def plan(self) -> bool:
        world = self.world
        context = self.context
        troops = world.troops
        _, changed = begin_planning(world, context)
        asking, state, target = (column[: troops.count] for column in (troops.asking, troops.state, troops.target))
        if changed:
            asking |= (state <= ROUTE_BLOCKED) | ((target != NONE) & (world.site.graph.hp[target] <= 0))
        for unit in np.flatnonzero(asking & (state > DEAD)).tolist():
            request_decision(context.requests, unit)
        asking[:] = False
        for unit in context.requests.queue[: context.requests.count].tolist():
            if has_budget(context) and needs_decision(world, context, unit):
                self._serve(unit)
        return end_planning(world, context)

    def _serve(self, unit: int) -> None:
        work_before = self.context.search.work
        if starts_of(self.world, unit) and self.world.site.buildings.standing:
            with blamed_on(f"{type(self).__name__}.decide, for unit {unit} in tick {self.world.tick}"):
                order = self.decide(self._unit(unit))
                cancel_order(self.world, unit) if order is None else issue(self.world, unit, order)
        spend(self.context, _DECISION_WORK)
        mark_served(self.context, unit, work_before)

    def explain(self, unit: int) -> Explanation:
        """The unit's order with its estimate, beside the field by which it would go alone."""
        return self._explainer.explain_solo(unit)

    def snapshot(self) -> Any:
        own = {name: value for name, value in vars(self).items() if name not in _NOT_MEMORY}
        return super().snapshot() | {"own": copy.deepcopy(own)}

    def restore(self, saved: Any) -> None:
        super().restore(saved)
        for name in vars(self).keys() - _NOT_MEMORY:
            delattr(self, name)
        vars(self).update(copy.deepcopy(saved["own"]))


@kernel
def _search(
    world: World, context: PlanningContext, unit: int, start: int, target: int, route: Ints
) -> tuple[int, float]:
    graph = world.site.graph
    pricing = pricing_for(world, unit)
    begin_field(world, context, NONE)
    seed_attack_cells(world, context, target, 0.0, NONE)
    cost = settle(context.search, graph, pricing, start)
    return descend(graph, pricing, context.search.costs, start, route) if cost < math.inf else 0, cost
