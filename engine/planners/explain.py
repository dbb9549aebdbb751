"""Explanations. They use the planner's scratch buffers and leave its memory and the world as they were."""

import dataclasses
import functools
import math
from typing import NamedTuple

import numpy as np

from engine.grid.graph import Graph, unpad, xy_of
from engine.grid.kinds import BREAKABLE, PASSABLE
from engine.kernels import NONE, Floats, FloatTable, Ints, kernel
from engine.nav.descent import descend
from engine.nav.dijkstra import settle, settle_all
from engine.nav.pricing import priced_in_seconds
from engine.planners.alone import begin_lone_field, own_terms, pricing_for
from engine.planners.base import KernelPlanner
from engine.planners.desk import Desk
from engine.planners.fields import begin_field, seed_round
from engine.planners.protocol import Candidate, Cell, Explanation
from engine.planners.weighing.party import assess, party_pricing
from engine.planners.weighing.rollout import Scales, new_scales, roll_out
from engine.planners.weighing.slate import begin_party_field, propose, propose_candidates, propose_current, span_of
from engine.sim.danger import danger_map
from engine.sim.world import World

_DISCOUNTS = (1.0, 0.5, 0.2, 0.05, 0.001)
"""To find the best way that breaks something, walls are made cheaper until the best route takes one."""


class Leg(NamedTuple):
    """A way to a building through given walls, and the planner's own estimate for it."""

    walls: Ints
    building: int
    seconds: float
    cost: Floats
    """What the planner takes each cell to cost."""


class Explainer:
    def __init__(self, planner: KernelPlanner) -> None:
        self._world, self._desk, self._most = planner.world, planner.desk, planner.settings.max_candidates

    @functools.cached_property
    def _scales(self) -> Scales:
        return new_scales(self._world, self._most + 1)

    def explain_solo(self, unit: int) -> Explanation:
        """For a unit that prices walls by its own damage."""
        _fill_type_field(self._world, self._desk, unit)
        return self.explain_alone(unit, walls_shut=self._world.troops.dps[unit] == 0)

    def explain_alone(self, unit: int, walls_shut: bool = True) -> Explanation:
        """For a unit that decides alone, and whose field is in the desk. Estimates count all with its target."""
        field = self._field(self._world.troops.speed[unit], walls_shut)
        self._take_party(self._sharing_target(unit))
        return self._explanation(unit, field, self._current(), [])

    def explain_party(self, unit: int, members: Ints, leg: Leg | None = None) -> Explanation:
        """For a unit that shares a decision. The plan in use is the `leg`, or else the first member's order."""
        self._take_party(members)
        _fill_party_field(self._world, self._desk, self._scales)
        field, plan = (
            self._field(self._scales.party.speed, walls_shut=False),
            self._through(leg) if leg else self._current(),
        )
        _propose_all(self._world, self._desk, self._scales, self._most)
        told = self._explanation(unit, field, plan, [self._weigh(index) for index in range(self._scales.slate.count)])
        return dataclasses.replace(told, route=plan.route, breaks=plan.walls) if leg and plan else told

    def _explanation(
        self, unit: int, field: FloatTable, plan: Candidate | None, weighed: list[Candidate]
    ) -> Explanation:
        party, troops = self._scales.party, self._world.troops
        candidates = _distinct([plan, *weighed])
        known = _distinct([*candidates, self._best(math.inf), self._best_that_breaks()])
        route, target = self._order(unit), int(troops.target[unit])
        return Explanation(
            unit=unit,
            members=party.members[: party.count].tolist(),
            field=field,
            route=self._cells(route),
            breaks=self._walls(np.append(route, target) if target != NONE else route),
            plan=plan,
            candidates=candidates,
            best_walk=next((way for way in known if not way.walls and self._is_building(way.target)), None),
            best_break=next((way for way in known if way.walls), None),
            work=int(self._desk.turns.work[unit]),
        )

    def _sharing_target(self, unit: int) -> Ints:
        """The unit, and then the others that are bound for its target."""
        troops, landed = self._world.troops, np.s_[: self._world.troops.landed]
        sharing = (troops.target[landed] == troops.target[unit]) & (troops.hp[landed] > 0) & (troops.dps[landed] > 0)
        sharing &= troops.target[unit] != NONE and troops.dps[unit] > 0
        sharing[unit] = False
        return np.append(unit, np.flatnonzero(sharing)).astype(np.int32)

    def _take_party(self, members: Ints) -> None:
        party = self._scales.party
        party.members[: len(members)], party.count = members, len(members)
        _assess(self._world, party)

    def _field(self, speed: float, walls_shut: bool) -> FloatTable:
        graph = self._world.site.graph
        seconds: Floats = self._desk.search.costs / speed
        if walls_shut:
            seconds[graph.access == BREAKABLE] = math.inf
        return unpad(graph, seconds)

    def _current(self) -> Candidate | None:
        self._scales.slate.count = 0
        index = _propose_current(self._world, self._scales.slate, int(self._scales.party.members[0]))
        return None if index == NONE else dataclasses.replace(self._weigh(index), in_use=True)

    def _through(self, leg: Leg) -> Candidate | None:
        real = self._world.site.graph
        prices = np.full(len(real.hp), math.inf)
        prices[leg.walls] = 0.0
        graph = dataclasses.replace(real, hp=prices, cost=leg.cost)
        if not _propose_through(self._world, self._desk, self._scales, graph, leg.building):
            return self._current()
        return dataclasses.replace(self._weigh(0), seconds=max(leg.seconds, 0.0), in_use=True)

    def _best(self, wall_scale: float) -> Candidate | None:
        index = _propose_one(self._world, self._desk, self._scales, wall_scale)
        return None if index == NONE else self._weigh(index)

    def _best_that_breaks(self) -> Candidate | None:
        return next((way for way in map(self._best, _DISCOUNTS) if way is None or way.walls), None)

    def _weigh(self, index: int) -> Candidate:
        scales = self._scales
        seconds, route = (
            _roll_out(self._world, self._desk, scales, index),
            scales.slate.cells[span_of(scales.slate, index)],
        )
        stages, posts = scales.noted_stage[: scales.noted], scales.noted_post[: scales.noted]
        return Candidate(
            target=xy_of(self._world.site.graph, int(scales.slate.target[index])),
            route=self._cells(route),
            walls=self._walls(route),
            positions=[self._cells(posts[stages == stage]) for stage in range(scales.muster.stages)],
            seconds=seconds,
            damage=self._damage_on(route),
        )

    def _damage_on(self, route: Ints) -> float:
        site = self._world.site
        if site.buildings.defences == 0:
            return 0.0
        lengths = np.hypot(*np.diff(xy_of(site.graph, route)))
        return float((danger_map(site) * site.graph.cost)[route[1:]] @ lengths / self._scales.party.speed)

    def _order(self, unit: int) -> Ints:
        cells = self._scales.slate.cells
        return cells[: _copy_order(self._world, unit, cells)]

    def _cells(self, cells: Ints) -> list[Cell]:
        xs, ys = xy_of(self._world.site.graph, cells)
        return list(zip(xs.tolist(), ys.tolist(), strict=True))

    def _walls(self, cells: Ints) -> list[Cell]:
        return self._cells(cells[self._world.site.graph.access[cells] == BREAKABLE])

    def _is_building(self, cell: Cell) -> bool:
        site = self._world.site
        return unpad(site.graph, site.building_at)[cell[1], cell[0]] != NONE


def _distinct(candidates: list[Candidate | None]) -> list[Candidate]:
    """Quickest first. Of those with the same target and walls, the first listed stays."""
    kept: dict[tuple[Cell, ...], Candidate] = {}
    for candidate in filter(None, candidates):
        kept.setdefault((candidate.target, *candidate.walls), candidate)
    return sorted(kept.values(), key=lambda candidate: candidate.seconds)


_assess = kernel(assess)
_propose_current = kernel(propose_current)
_roll_out = kernel(roll_out)


@kernel
def _fill_type_field(world: World, desk: Desk, unit: int) -> None:
    begin_lone_field(world, desk, own_terms(world, unit), NONE)
    settle_all(desk.search, world.site.graph, pricing_for(world, unit))


@kernel
def _fill_party_field(world: World, desk: Desk, scales: Scales) -> None:
    begin_party_field(world, desk, scales.party, NONE)
    settle_all(desk.search, world.site.graph, party_pricing(world, scales.party, 1.0, NONE))


@kernel
def _propose_all(world: World, desk: Desk, scales: Scales, most: int) -> None:
    propose_candidates(world, desk, scales.party, scales.slate, most)


@kernel
def _propose_one(world: World, desk: Desk, scales: Scales, wall_scale: float) -> int:
    scales.slate.count = 0
    return propose(world, desk, scales.party, scales.slate, party_pricing(world, scales.party, wall_scale, NONE), NONE)


@kernel
def _propose_through(world: World, desk: Desk, scales: Scales, priced: Graph, building: int) -> bool:
    slate, pricing, start = scales.slate, priced_in_seconds(1.0, 1.0), world.troops.to[scales.party.members[0]]
    begin_field(world, desk, NONE)
    seed_round(world, desk, building, 0.0, NONE)
    if priced.access[start] != PASSABLE or settle(desk.search, priced, pricing, start) == math.inf:
        return False
    slate.begins[1] = descend(priced, pricing, desk.search.costs, start, slate.cells)
    slate.target[0], slate.lead[0], slate.count = building, math.nan, 1
    return True


@kernel
def _copy_order(world: World, unit: int, cells: Ints) -> int:
    node, count = world.troops.node[unit], 0
    while node != NONE:
        cells[count], node = world.routes.cell[node], world.routes.next[node]
        count += 1
    return count
