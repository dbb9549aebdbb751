"""Explanations. They use the planner's scratch buffers and leave its memory and the world as they were."""

import dataclasses
import functools
import math
from typing import NamedTuple

import numpy as np

from engine.grid.graph import Graph, unpad, xy_of
from engine.grid.kinds import BREAKABLE, PASSABLE
from engine.kernels import NONE, Floats, FloatTable, Ints, kernel
from engine.nav.pricing import priced_in_seconds
from engine.nav.search.descent import descend
from engine.nav.search.dijkstra import settle, settle_all
from engine.planners.base import KernelPlanner
from engine.planners.budget import PlanningContext
from engine.planners.evaluation.candidates import (
    begin_party_field,
    propose,
    propose_candidates,
    propose_current,
    span_of,
)
from engine.planners.evaluation.party import assess, party_pricing
from engine.planners.evaluation.rollout import EvaluationScratch, new_evaluation_scratch, roll_out
from engine.planners.fields import begin_field, seed_attack_cells
from engine.planners.protocol import Candidate, Cell, Explanation
from engine.planners.single_unit import begin_lone_field, own_terms, pricing_for
from engine.sim.combat.damage import can_attack
from engine.sim.danger import danger_map
from engine.sim.unit_table import planned_mask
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
        self._world = planner.world
        self._context = planner.context
        self._most = planner.settings.max_candidates

    @functools.cached_property
    def _scratch(self) -> EvaluationScratch:
        return new_evaluation_scratch(self._world, self._most + 1)

    def explain_solo(self, unit: int) -> Explanation:
        """For a unit that prices walls by its own damage."""
        _fill_type_field(self._world, self._context, unit)
        return self.explain_alone(unit, walls_blocked=not can_attack(self._world.troops, unit))

    def explain_alone(self, unit: int, walls_blocked: bool = True) -> Explanation:
        """For a unit that decides alone, and whose field is in the desk. Estimates count all with its target."""
        field = self._field(self._world.troops.speed[unit], walls_blocked)
        self._take_party(self._sharing_target(unit))
        return self._explanation(unit, field, self._current(), [])

    def explain_party(self, unit: int, members: Ints, leg: Leg | None = None) -> Explanation:
        """For a unit that shares a decision. The plan in use is the `leg`, or else the first member's order."""
        self._take_party(members)
        _fill_party_field(self._world, self._context, self._scratch)
        field = self._field(self._scratch.party.speed, walls_blocked=False)
        plan = self._through(leg) if leg else self._current()
        _propose_all(self._world, self._context, self._scratch, self._most)
        told = self._explanation(
            unit, field, plan, [self._weigh(index) for index in range(self._scratch.candidates.count)]
        )
        return dataclasses.replace(told, route=plan.route, breaks=plan.walls) if leg and plan else told

    def _explanation(
        self, unit: int, field: FloatTable, plan: Candidate | None, weighed: list[Candidate]
    ) -> Explanation:
        party = self._scratch.party
        troops = self._world.troops
        candidates = _distinct([plan, *weighed])
        known = _distinct([*candidates, self._best(math.inf), self._best_that_breaks()])
        route = self._order(unit)
        target = int(troops.target[unit])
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
            work=int(self._context.requests.work[unit]),
        )

    def _sharing_target(self, unit: int) -> Ints:
        """The unit, and then the others that are bound for its target."""
        troops = self._world.troops
        landed = np.s_[: self._world.troops.count]
        sharing = (troops.target[landed] == troops.target[unit]) & planned_mask(troops) & (troops.dps[landed] > 0)
        sharing &= troops.target[unit] != NONE and can_attack(troops, unit)
        sharing[unit] = False
        return np.append(unit, np.flatnonzero(sharing)).astype(np.int32)

    def _take_party(self, members: Ints) -> None:
        party = self._scratch.party
        party.members[: len(members)], party.count = members, len(members)
        _assess(self._world, party)

    def _field(self, speed: float, walls_blocked: bool) -> FloatTable:
        graph = self._world.site.graph
        seconds: Floats = self._context.search.costs / speed
        if walls_blocked:
            seconds[graph.access == BREAKABLE] = math.inf
        return unpad(graph, seconds)

    def _current(self) -> Candidate | None:
        self._scratch.candidates.count = 0
        index = _propose_current(self._world, self._scratch.candidates, int(self._scratch.party.members[0]))
        return None if index == NONE else dataclasses.replace(self._weigh(index), in_use=True)

    def _through(self, leg: Leg) -> Candidate | None:
        real = self._world.site.graph
        prices = np.full(len(real.hp), math.inf)
        prices[leg.walls] = 0.0
        graph = dataclasses.replace(real, hp=prices, cost=leg.cost)
        if not _propose_through(self._world, self._context, self._scratch, graph, leg.building):
            return self._current()
        return dataclasses.replace(self._weigh(0), seconds=max(leg.seconds, 0.0), in_use=True)

    def _best(self, wall_scale: float) -> Candidate | None:
        index = _propose_one(self._world, self._context, self._scratch, wall_scale)
        return None if index == NONE else self._weigh(index)

    def _best_that_breaks(self) -> Candidate | None:
        return next((way for way in map(self._best, _DISCOUNTS) if way is None or way.walls), None)

    def _weigh(self, index: int) -> Candidate:
        scratch = self._scratch
        seconds = _roll_out(self._world, self._context, scratch, index)
        route = scratch.candidates.cells[span_of(scratch.candidates, index)]
        stages = scratch.noted_stage[: scratch.noted]
        posts = scratch.noted_post[: scratch.noted]
        return Candidate(
            target=xy_of(self._world.site.graph, int(scratch.candidates.target[index])),
            route=self._cells(route),
            walls=self._walls(route),
            positions=[self._cells(posts[stages == stage]) for stage in range(scratch.joining.stages)],
            seconds=seconds,
            damage=self._damage_on(route),
        )

    def _damage_on(self, route: Ints) -> float:
        site = self._world.site
        if site.buildings.defences == 0:
            return 0.0
        lengths = np.hypot(*np.diff(xy_of(site.graph, route)))
        return float((danger_map(site) * site.graph.cost)[route[1:]] @ lengths / self._scratch.party.speed)

    def _order(self, unit: int) -> Ints:
        cells = self._scratch.candidates.cells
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
def _fill_type_field(world: World, context: PlanningContext, unit: int) -> None:
    begin_lone_field(world, context, own_terms(world, unit), NONE)
    settle_all(context.search, world.site.graph, pricing_for(world, unit))


@kernel
def _fill_party_field(world: World, context: PlanningContext, scratch: EvaluationScratch) -> None:
    begin_party_field(world, context, scratch.party, NONE)
    settle_all(context.search, world.site.graph, party_pricing(world, scratch.party, 1.0, NONE))


@kernel
def _propose_all(world: World, context: PlanningContext, scratch: EvaluationScratch, most: int) -> None:
    propose_candidates(world, context, scratch.party, scratch.candidates, most)


@kernel
def _propose_one(world: World, context: PlanningContext, scratch: EvaluationScratch, wall_scale: float) -> int:
    scratch.candidates.count = 0
    return propose(
        world, context, scratch.party, scratch.candidates, party_pricing(world, scratch.party, wall_scale, NONE), NONE
    )


@kernel
def _propose_through(
    world: World, context: PlanningContext, scratch: EvaluationScratch, priced: Graph, building: int
) -> bool:
    candidates = scratch.candidates
    pricing = priced_in_seconds(1.0, 1.0)
    start = world.troops.to[scratch.party.members[0]]
    begin_field(world, context, NONE)
    seed_attack_cells(world, context, building, 0.0, NONE)
    if priced.access[start] != PASSABLE or settle(context.search, priced, pricing, start) == math.inf:
        return False
    candidates.begins[1] = descend(priced, pricing, context.search.costs, start, candidates.cells)
    candidates.target[0] = building
    candidates.lead[0] = math.nan
    candidates.count = 1
    return True


@kernel
def _copy_order(world: World, unit: int, cells: Ints) -> int:
    node = world.troops.node[unit]
    count = 0
    while node != NONE:
        cells[count] = world.routes.cell[node]
        node = world.routes.next[node]
        count += 1
    return count
