"""Builds the `Explanation` of a unit's decision, for the debug view.

It searches in buffers of its own, so asking changes neither the world nor what the planner remembers.
"""

import dataclasses
import functools
import math
from typing import NamedTuple

import numpy as np

from engine.grid.graph import Graph, cell_at, unpad, xy_of
from engine.grid.kinds import BREAKABLE, PASSABLE
from engine.kernels import NONE, Floats, FloatTable, Ints, kernel
from engine.nav.pricing import Pricing, priced_in_seconds, walls_blocked
from engine.nav.search.descent import descend
from engine.nav.search.dijkstra import UNLIMITED, seed, settle, settle_all
from engine.planners.base import KernelPlanner
from engine.planners.budget import PlanningContext, new_context
from engine.planners.evaluation.candidates import (
    add_best_route,
    add_current_route,
    begin_candidates,
    find_candidates,
    route_span,
    seed_party_field,
)
from engine.planners.evaluation.party import party_pricing, price_buildings, update_party_stats
from engine.planners.evaluation.rollout import EvaluationScratch, new_evaluation_scratch, roll_out
from engine.planners.fields import (
    OPTIONAL_BUILDING_CELLS,
    attack_cost,
    begin_field,
    building_for,
    seed_attack_cells,
    seed_standing_buildings,
)
from engine.planners.play_ahead import seconds_until_target_falls
from engine.planners.protocol import Candidate, Cell, Explanation
from engine.planners.resumable_field import open_field, search_for_start, seed_buildings
from engine.planners.single_unit import pricing_for
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.combat.damage import can_attack, can_break_walls
from engine.sim.combat.reach import MELEE, is_ranged
from engine.sim.danger import danger_map
from engine.sim.site import is_required, size_of, stands
from engine.sim.unit_table import planned_mask
from engine.sim.world import World

_WALL_SCALES = (1.0, 0.5, 0.2, 0.05, 0.001)
"""To find the best route that breaks something, walls are made ever cheaper until the best route goes through one."""
_WALKER_RULE = "It goes for the nearest building, and breaks a wall only if it must."
_PRICED_RULE = "It goes by distance and a set price for walls, not by time."
_SOLO_RULE = "It chose as things stood then, and as if it had no help."
_PARTY_RULE = "Its group chose among a few routes, as things stood then."


class Leg(NamedTuple):
    """A way to a building through given walls, and the planner's own estimate for it."""

    walls: Ints
    building: int
    cell: int
    """Where a ranged unit will shoot from, or NONE for the nearest cell that will do."""
    seconds: float
    cost: Floats
    """By cell: the move cost that the planner uses, which may include a penalty for danger."""


class Explainer:
    def __init__(self, planner: KernelPlanner) -> None:
        self._real_world = planner.world
        self._world = planner.world
        self._requests = planner.context.requests
        self._max_candidates = planner.settings.max_candidates

    @functools.cached_property
    def _context(self) -> PlanningContext:
        """Not the planner's, in which a search may be waiting for the next tick."""
        return new_context(self._world, UNLIMITED)

    @functools.cached_property
    def _scratch(self) -> EvaluationScratch:
        return new_evaluation_scratch(self._world, self._max_candidates + 1)

    def explain_solo(self, unit: int, rule: str = _SOLO_RULE) -> Explanation:
        """Explain a unit whose field is that of `solo`. `rule` says how its planner chooses."""
        self._look_at_world()
        _fill_buildings_field(self._world, self._context, pricing_for(self._world, unit), unit, self._range_of(unit))
        return self._explain_alone(unit, rule, blocks_walls=not can_break_walls(self._world.troops, unit))

    def explain_priced(self, unit: int, pricing: Pricing) -> Explanation:
        """Explain a unit that gives walls a set price, and counts only the way to a building."""
        self._look_at_world()
        blocks_walls = not can_break_walls(self._world.troops, unit)
        pricing = walls_blocked() if blocks_walls else pricing
        _fill_buildings_field(self._world, self._context, pricing, NONE, self._range_of(unit))
        return self._explain_alone(unit, _PRICED_RULE, blocks_walls)

    def explain_walker(self, unit: int) -> Explanation:
        """Explain a unit that walks round every wall to the target that it has."""
        self._look_at_world()
        _fill_target_field(self._world, self._context, unit)
        return self._explain_alone(unit, _WALKER_RULE, blocks_walls=True)

    def _range_of(self, unit: int) -> float:
        return float(self._world.troops.range[unit])

    def _look_at_world(self) -> None:
        """Take a view of the world. It shares every array, but not the route pool's counters, which a search sets."""
        world = self._real_world
        self._world = dataclasses.replace(world, routes=dataclasses.replace(world.routes))

    def _explain_alone(self, unit: int, rule: str, blocks_walls: bool) -> Explanation:
        """Explain a unit that decides alone, once its field has been filled.

        The candidates count on the help of all the units that have the same target.
        """
        field = self._field_in_seconds(self._world.troops.speed[unit], blocks_walls)
        self._set_party(self._units_with_same_target(unit))
        explanation = self._build_explanation(unit, field, self._current_plan(), [], rule)
        return self._with_estimate_from_orders(explanation)

    def explain_party(self, unit: int, members: Ints, leg: Leg | None = None) -> Explanation:
        """Explain a unit that shares a decision. The plan in use is `leg` if given, or the first member's order."""
        self._look_at_world()
        self._set_party(members)
        _fill_party_field(self._world, self._context, self._scratch)
        field = self._field_in_seconds(self._scratch.party.speed, blocks_walls=False)
        planned_leg = self._plan_from_leg(leg) if leg else None
        plan = planned_leg or self._current_plan()
        _find_candidates(self._world, self._context, self._scratch, self._max_candidates)
        alternatives = [self._evaluate(index) for index in range(self._scratch.candidates.count)]
        explanation = self._build_explanation(unit, field, plan, alternatives, _PARTY_RULE)
        if leg and planned_leg:
            estimate = max(leg.seconds, 0.0)
            return dataclasses.replace(
                explanation, route=planned_leg.route, breaks=planned_leg.walls, estimate=estimate
            )
        return self._with_estimate_from_orders(explanation)

    def _build_explanation(
        self, unit: int, field: FloatTable, plan: Candidate | None, alternatives: list[Candidate], rule: str
    ) -> Explanation:
        party = self._scratch.party
        candidates = _distinct([plan, *alternatives, *self._ways_to_compare(plan)])
        route = self._rest_of_order(unit)
        target = int(self._world.troops.target[unit])
        return Explanation(
            unit=unit,
            members=party.members[: party.count].tolist(),
            field=field,
            route=self._cells(route),
            breaks=self._walls(np.append(route, target) if target != NONE else route),
            plan=plan,
            candidates=candidates,
            estimate=plan.seconds if plan else math.inf,
            clock=self._world.tick / TICKS_PER_SECOND,
            rule=rule,
            work=int(self._requests.work[unit]),
            breaks_walls=bool(can_break_walls(self._world.troops, unit)),
            holds_seconds=max(int(self._world.troops.sets_out_tick[unit]) - self._world.tick, 0) / TICKS_PER_SECOND,
        )

    def _ways_to_compare(self, plan: Candidate | None) -> list[Candidate | None]:
        """The best way of the other kind to the plan's building, and the best way to any other building."""
        if plan is None or plan.target_is_wall:
            return [self._best_route_elsewhere(NONE)]
        site = self._world.site
        building = int(site.building_at[cell_at(site.graph, *plan.target)])
        if plan.shoots_over_wall:
            other_way = self._best_route_up_close(building)
        elif plan.walls:
            other_way = self._best_route(building, math.inf)
        else:
            other_way = self._best_route_that_breaks(building, plan)
        return [other_way, self._best_route_elsewhere(building)]

    def _with_estimate_from_orders(self, explanation: Explanation) -> Explanation:
        """Replace the rollout's estimate with one that counts every unit on its own route, and the defences."""
        if explanation.plan is None:
            return explanation
        target = cell_at(self._world.site.graph, *explanation.plan.target)
        seconds = seconds_until_target_falls(self._world, explanation.unit, target)
        return explanation if seconds is None else dataclasses.replace(explanation, estimate=seconds)

    def _units_with_same_target(self, unit: int) -> Ints:
        """The unit, and then the other attackers that have its target."""
        troops = self._world.troops
        target = troops.target[unit]
        if target == NONE or not can_attack(troops, unit):
            return np.array([unit], np.int32)
        landed = np.s_[: troops.count]
        is_helper = (troops.target[landed] == target) & planned_mask(troops) & (troops.dps[landed] > 0)
        is_helper[unit] = False
        return np.append(unit, np.flatnonzero(is_helper)).astype(np.int32)

    def _set_party(self, members: Ints) -> None:
        """The rollout follows one route, so only those that have the first member's range take part."""
        party = self._scratch.party
        ranges = self._world.troops.range[members]
        members = members[ranges == ranges[0]]
        party.members[: len(members)] = members
        party.count = len(members)
        _update_party_stats(self._world, party)

    def _field_in_seconds(self, speed: float, blocks_walls: bool) -> FloatTable:
        graph = self._world.site.graph
        costs = self._context.search.costs
        leads_to_optional = costs >= OPTIONAL_BUILDING_CELLS
        seconds: Floats = (costs - OPTIONAL_BUILDING_CELLS * leads_to_optional) / speed
        if blocks_walls:
            seconds[graph.access == BREAKABLE] = math.inf
        return unpad(graph, seconds)

    def _current_plan(self) -> Candidate | None:
        candidates = self._scratch.candidates
        candidates.count = 0
        leader = int(self._scratch.party.members[0])
        index = _add_current_route(self._world, candidates, leader)
        return None if index == NONE else dataclasses.replace(self._evaluate(index), in_use=True)

    def _plan_from_leg(self, leg: Leg) -> Candidate | None:
        """Find a leg's route, on a map where its walls are free and all other walls block."""
        real = self._world.site.graph
        wall_prices = np.full(len(real.hp), math.inf)
        wall_prices[leg.walls] = 0.0
        graph = dataclasses.replace(real, hp=wall_prices, cost=leg.cost)
        if not _find_route_on(self._world, self._context, self._scratch, graph, leg.building, leg.cell):
            return None
        return dataclasses.replace(self._evaluate(0), in_use=True)

    def _best_route(self, building: int, wall_scale: float) -> Candidate | None:
        index = _find_best_route(self._world, self._context, self._scratch, wall_scale, building)
        return None if index == NONE else self._evaluate(index)

    def _best_route_up_close(self, building: int) -> Candidate | None:
        """The way that the party would take if it had no range."""
        party = self._scratch.party
        range_cells = party.range_cells
        party.range_cells = MELEE
        # Members that are shooting already would count as in position, however far off they stand.
        world = self._world
        engaged = world.troops.engaged.copy()
        engaged[party.members[: party.count]] = NONE
        self._world = dataclasses.replace(world, troops=dataclasses.replace(world.troops, engaged=engaged))
        way = self._best_route(building, 1.0)
        self._world = world
        party.range_cells = range_cells
        return way

    def _best_route_that_breaks(self, building: int, plan: Candidate) -> Candidate | None:
        if len(plan.route) <= 1:
            return None
        candidates = self._scratch.candidates
        for wall_scale in _WALL_SCALES:
            index = _find_best_route(self._world, self._context, self._scratch, wall_scale, building)
            if index == NONE:
                break
            if self._walls(candidates.cells[route_span(candidates, index)]):
                return self._evaluate(index)
        return None

    def _best_route_elsewhere(self, excluded_building: int) -> Candidate | None:
        found = _find_route_elsewhere(self._world, self._context, self._scratch, excluded_building)
        return self._evaluate(0) if found else None

    def _evaluate(self, index: int) -> Candidate:
        """Roll out one of the scratch's candidates, and return it as plain data."""
        scratch = self._scratch
        seconds = _roll_out(self._world, self._context, scratch, index)
        route = scratch.candidates.cells[route_span(scratch.candidates, index)]
        stages = scratch.recorded_stage[: scratch.recorded_count]
        positions = scratch.recorded_position[: scratch.recorded_count]
        target = int(scratch.candidates.target[index])
        return Candidate(
            target=xy_of(self._world.site.graph, target),
            route=self._cells(route),
            walls=self._walls(route),
            positions=[self._cells(positions[stages == stage]) for stage in range(scratch.joining.stage_count)],
            seconds=seconds,
            damage=self._damage_on(route),
            target_is_wall=bool(self._world.site.building_at[target] == NONE),
            shoots_over_wall=self._shoots_over_wall(route, target),
        )

    def _shoots_over_wall(self, route: Ints, target: int) -> bool:
        """Whether a wall that is not on a route lies on the line from its end to the target's nearest cell."""
        site = self._world.site
        if not is_ranged(self._scratch.party.range_cells):
            return False
        start = np.array(xy_of(site.graph, route[-1]))
        corner = np.array(xy_of(site.graph, target))
        end = np.clip(start, corner, corner + size_of(site, target) - 1)
        line = np.linspace(start, end, 2 * abs(end - start).max() + 1).round().astype(np.int32)
        cells = np.setdiff1d(cell_at(site.graph, *line.T), np.append(route, target))
        return bool((site.graph.access[cells] == BREAKABLE).any())

    def _damage_on(self, route: Ints) -> float:
        site = self._world.site
        if site.buildings.defences == 0:
            return 0.0
        step_lengths = np.hypot(*np.diff(xy_of(site.graph, route)))
        danger_by_step = (danger_map(site) * site.graph.cost)[route[1:]]
        return float(danger_by_step @ step_lengths / self._scratch.party.speed)

    def _rest_of_order(self, unit: int) -> Ints:
        cells = self._scratch.candidates.cells
        return cells[: _copy_order(self._world, unit, cells)]

    def _cells(self, cells: Ints) -> list[Cell]:
        xs, ys = xy_of(self._world.site.graph, cells)
        return list(zip(xs.tolist(), ys.tolist(), strict=True))

    def _walls(self, cells: Ints) -> list[Cell]:
        return self._cells(cells[self._world.site.graph.access[cells] == BREAKABLE])


def _distinct(candidates: list[Candidate | None]) -> list[Candidate]:
    """Sort candidates, quickest first. Of those that differ only in their walk, the first listed is kept."""
    kept: dict[tuple[Cell | bool, ...], Candidate] = {}
    for candidate in filter(None, candidates):
        kept.setdefault((candidate.target, candidate.shoots_over_wall, *candidate.walls), candidate)
    return sorted(kept.values(), key=lambda candidate: candidate.seconds)


_update_party_stats = kernel(update_party_stats)
_add_current_route = kernel(add_current_route)
_roll_out = kernel(roll_out)


@kernel
def _fill_buildings_field(
    world: World, context: PlanningContext, pricing: Pricing, attacker: int, range_cells: float
) -> None:
    begin_field(world, context, NONE)
    seed_standing_buildings(world, context, attacker, range_cells)
    settle_all(context.search, world.site.graph, pricing)


@kernel
def _fill_target_field(world: World, context: PlanningContext, unit: int) -> None:
    target = world.troops.target[unit]
    begin_field(world, context, NONE)
    if stands(world.site, target):
        seed_attack_cells(world, context, target, attack_cost(world, unit, target), world.troops.range[unit], NONE)
    settle_all(context.search, world.site.graph, walls_blocked())


@kernel
def _fill_party_field(world: World, context: PlanningContext, scratch: EvaluationScratch) -> None:
    begin_candidates(context, scratch.candidates)
    seed_party_field(world, context, scratch.party, NONE)
    settle_all(context.search, world.site.graph, party_pricing(world, scratch.party, 1.0, NONE))


@kernel
def _find_candidates(world: World, context: PlanningContext, scratch: EvaluationScratch, limit: int) -> None:
    begin_candidates(context, scratch.candidates)
    find_candidates(world, context, scratch.party, scratch.candidates, limit)


@kernel
def _find_best_route(
    world: World, context: PlanningContext, scratch: EvaluationScratch, wall_scale: float, building: int
) -> int:
    begin_candidates(context, scratch.candidates)
    pricing = party_pricing(world, scratch.party, wall_scale, NONE)
    return add_best_route(world, context, scratch.party, scratch.candidates, pricing, building)


@kernel
def _find_route_elsewhere(world: World, context: PlanningContext, scratch: EvaluationScratch, excluded: int) -> bool:
    """Make the party's best route to a required building but `excluded`, which may be NONE, the only candidate."""
    candidates = scratch.candidates
    pricing = party_pricing(world, scratch.party, 1.0, NONE)
    open_field(world, context, NONE, scratch.party.members[0], False)
    price_buildings(world, context, scratch.party, NONE)
    if excluded != NONE:
        context.building_cost[excluded] = math.inf
    seed_buildings(world, context)
    start, cost = search_for_start(world, context, pricing, scratch.party.members[0], math.inf)
    if start == NONE:
        return False
    length = descend(world.site.graph, pricing, context.search.costs, start, candidates.cells)
    candidates.offsets[1] = length
    candidates.target[0] = building_for(world, context, candidates.cells[length - 1], scratch.party.range_cells)
    candidates.leader_walk[0] = cost - context.search.costs[start]
    candidates.count = 1
    return is_required(world.site, candidates.target[0])


@kernel
def _find_route_on(
    world: World, context: PlanningContext, scratch: EvaluationScratch, priced: Graph, building: int, cell: int
) -> bool:
    """Make the leader's route to a building the only candidate, if it has one. `priced.hp` holds the wall prices."""
    candidates = scratch.candidates
    pricing = priced_in_seconds(1.0, 1.0)
    start = world.troops.to[scratch.party.members[0]]
    begin_field(world, context, NONE)
    if cell == NONE:
        seed_attack_cells(world, context, building, 0.0, scratch.party.range_cells, NONE)
    else:
        seed(context.search, cell, 0.0)
    if priced.access[start] != PASSABLE or settle(context.search, priced, pricing, start) == math.inf:
        return False
    candidates.offsets[1] = descend(priced, pricing, context.search.costs, start, candidates.cells)
    candidates.target[0] = building
    candidates.leader_walk[0] = math.nan
    candidates.count = 1
    return True


@kernel
def _copy_order(world: World, unit: int, cells: Ints) -> int:
    """Write the cells that are left of a unit's route, and return how many there are."""
    node = world.troops.node[unit]
    count = 0
    while node != NONE:
        cells[count] = world.routes.cell[node]
        node = world.routes.next[node]
        count += 1
    return count
