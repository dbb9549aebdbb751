"""A battle in which a player's orders take the place of a planner."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.challenges.model import Order
from engine.challenges.routing import send
from engine.grid.graph import cell_at
from engine.kernels import NONE, Ints, ints
from engine.planners.budget import new_context
from engine.scenario.model import Scenario
from engine.scenario.shapes import Cell
from engine.sim.orders import cancel_order, set_group
from engine.sim.routes import make_room
from engine.sim.site import stands, target_at
from engine.sim.tick import begin_tick, finish_tick
from engine.sim.unit_table import DEAD, ROUTE_BLOCKED
from engine.sim.world import new_world


class Stop(NamedTuple):
    """One entry of a group's list."""

    place: Cell
    cell: int
    """The same cell, as (x, y) and as an index."""
    target: int
    """The wall or building to hit, or NONE to walk there."""


@dataclass
class Group:
    """The units of one deployment, which follow one list of stops."""

    units: Ints
    """The ids of those that have landed and are alive."""
    stops: list[Stop] = field(default_factory=list)
    done: list[Cell] = field(default_factory=list)
    """The stops that are behind it."""
    routed_for: tuple[Stop | None, int] | None = None
    """The stop and the version of the map for which its units last got their routes."""


class CommandedBattle:
    """Each deployment is a group. A group with no stops left stands still, and the battle is never stuck."""

    def __init__(self, scenario: Scenario, orders: Iterable[Order] = ()) -> None:
        """The scenario and the orders must be valid."""
        self.scenario = scenario
        self.world = new_world(scenario)
        self.groups = [Group(ints(0)) for _ in scenario.deployments]
        self._context = new_context(self.world)
        self._orders_to_come = deque(orders)
        waves = sorted(enumerate(scenario.deployments), key=lambda numbered: numbered[1].time)
        self._group_of_unit = np.array([index for index, wave in waves for _ in range(wave.count)], np.int32)
        self._landed_and_alive = (0, 0)
        self._give_due_orders()

    def give(self, order: Order) -> None:
        """Replace a group's stops, from the next tick on."""
        site = self.world.site
        cells = [cell_at(site.graph, x, y) for x, y in order.targets]
        stops = zip(order.targets, cells, strict=True)
        self.groups[order.group - 1].stops = [Stop(place, cell, int(target_at(site, cell))) for place, cell in stops]

    def _give_due_orders(self) -> None:
        while self._orders_to_come and self._orders_to_come[0].tick <= self.world.tick:
            self.give(self._orders_to_come.popleft())

    def step(self) -> None:
        """Play one tick."""
        begin_tick(self.world)
        self._count_units()
        for group in self.groups:
            self._route(group)
        finish_tick(self.world, True)
        self._count_units()
        for group in self.groups:
            self._drop_finished_stops(group)
        self._give_due_orders()

    def _count_units(self) -> None:
        """Bring the groups' members up to date, if any unit has landed or died."""
        troops = self.world.troops
        if (troops.count, troops.alive) == self._landed_and_alive:
            return
        self._landed_and_alive = (troops.count, troops.alive)
        is_alive = troops.state[: troops.count] > DEAD
        for index, group in enumerate(self.groups):
            group.units = np.flatnonzero(is_alive & (self._group_of_unit[: troops.count] == index)).astype(np.int32)
            for unit in group.units.tolist():
                set_group(self.world, unit, index)

    def _route(self, group: Group) -> None:
        """Give a group new routes if its next stop or the map has changed."""
        world = self.world
        stop = group.stops[0] if group.stops else None
        if not len(group.units) or group.routed_for == (stop, world.site.version):
            return
        group.routed_for = (stop, world.site.version)
        if stop is None:
            for unit in group.units.tolist():
                cancel_order(world, unit)
        else:
            make_room(world.routes, world.troops.node, world.troops.count, len(group.units) * len(world.holder))
            send(world, self._context, group.units, stop.cell, stop.target)

    def _drop_finished_stops(self, group: Group) -> None:
        """Drop the targets that have fallen, and the first stop if it was a walk that everyone has finished."""
        world = self.world
        troops = world.troops
        while group.stops and len(group.units):
            stop = group.stops[0]
            if stop.target == NONE:
                is_done = (troops.cell[group.units] == stop.cell).all() and (troops.to[group.units] == stop.cell).all()
            else:
                is_done = not stands(world.site, stop.target)
            if not is_done:
                break
            group.done.append(group.stops.pop(0).place)
        group.stops = [stop for stop in group.stops if stop.target == NONE or stands(world.site, stop.target)]

    def is_idle(self, group: Group) -> bool:
        """Whether a group is on the field, and has nothing left to do."""
        return len(group.units) > 0 and not group.stops

    def is_blocked(self, group: Group) -> bool:
        """Whether a group is on the field, and has no way to its next stop or cannot hurt it."""
        troops = self.world.troops
        if not group.stops or not len(group.units) or group.routed_for != (group.stops[0], self.world.site.version):
            return False
        if (troops.state[group.units] <= ROUTE_BLOCKED).all():
            return True
        target = group.stops[0].target
        dps = troops.wall_dps if self.world.site.building_at[target] == NONE else troops.dps
        return target != NONE and not dps[group.units].any()

    @property
    def is_at_rest(self) -> bool:
        """Whether nobody will do anything more without a new order."""
        world = self.world
        if self._orders_to_come or world.landed < len(self._group_of_unit):
            return False
        if world.edits_applied < len(self.scenario.edits):
            return False
        return all(not len(group.units) or not group.stops or self.is_blocked(group) for group in self.groups)
