"""One squad's decision: find the candidates, roll each out, and order the members to follow the quickest.

It stops when the budget is spent and goes on in the next tick, for the members that the squad had when it began.
"""

import math

import numpy as np

from engine.kernels import NONE, Bools, Bundle, helper
from engine.planners.budget import PlanningContext, forget_field, has_budget, request_decision
from engine.planners.evaluation.candidates import add_current_route, begin_candidates, find_candidates, route_length
from engine.planners.evaluation.orders import order_members
from engine.planners.evaluation.party import update_party_stats
from engine.planners.evaluation.rollout import (
    EvaluationScratch,
    begin_rollout,
    continue_rollout,
    new_evaluation_scratch,
)
from engine.planners.evaluation.route_joining import begin_joins
from engine.planners.hysteresis import Hysteresis, is_waiting, should_switch
from engine.planners.resumable_field import finish_request
from engine.planners.squad.clustering import Squads
from engine.sim.site import stands
from engine.sim.unit_table import follows_planner
from engine.sim.world import World

# The steps of a decision, in order.
FINISHED, _FIND_CANDIDATES, _ROLL_OUT_CANDIDATES, _ROLL_OUT_CURRENT_ROUTE, _GIVE_ORDERS = range(5)


class SquadDecision(Bundle):
    scratch: EvaluationScratch
    cut_off: Bools
    """By unit: whether it could not reach its squad's route, and so has to plan alone."""
    max_candidates: int
    step: int = FINISHED
    candidate: int = NONE
    """The one that is being rolled out or ordered."""
    map_version: int = NONE
    """The map's version when the decision began."""
    work_before: int = 0
    """The tick's work less what the decision has cost so far. It is brought up to date when the decision goes on."""
    work: int = 0
    """What the decision has cost in earlier ticks."""

    transient = ("scratch", "max_candidates", "work_before")


def new_squad_decision(world: World, max_candidates: int) -> SquadDecision:
    scratch = new_evaluation_scratch(world, max_candidates + 1)
    return SquadDecision(scratch, np.zeros(len(world.troops.x), np.bool_), max_candidates)


@helper
def begin_decision(
    world: World, context: PlanningContext, decision: SquadDecision, squads: Squads, leader: int
) -> None:
    party = decision.scratch.party
    party.count = 0
    unit = leader
    while unit != NONE:
        if follows_planner(world.troops, unit):
            party.members[party.count] = unit
            party.count += 1
        unit = squads.next_member[unit]
    update_party_stats(world, party)
    begin_candidates(context, decision.scratch.candidates)
    decision.step = _FIND_CANDIDATES
    decision.map_version = world.site.version
    decision.work = 0


@helper
def _settle_member(
    world: World, context: PlanningContext, decision: SquadDecision, hysteresis: Hysteresis, unit: int, got_order: bool
) -> None:
    """End a member's request, or leave it to plan alone. It asks again if the map has changed during the decision."""
    squad_waits = is_waiting(world, hysteresis, decision.scratch.party.members[0])
    decision.cut_off[unit] = not got_order and not squad_waits
    if decision.cut_off[unit]:
        request_decision(context.requests, unit)
    else:
        finish_request(context, unit, decision.work_before, decision.map_version != world.site.version)


@helper
def _finish_without_orders(
    world: World, context: PlanningContext, decision: SquadDecision, hysteresis: Hysteresis, first_member: int
) -> None:
    party = decision.scratch.party
    for unit in party.members[first_member : party.count]:
        _settle_member(world, context, decision, hysteresis, unit, False)
    decision.step = FINISHED


@helper
def _choose_candidate(world: World, decision: SquadDecision, hysteresis: Hysteresis, current: int) -> int:
    """The candidate for the party to follow, which may be its current route. NONE if it has none or should wait."""
    candidates = decision.scratch.candidates
    leader = decision.scratch.party.members[0]
    best = NONE
    for candidate in range(candidates.count):
        is_eligible = candidate != current and stands(world.site, candidates.target[candidate])
        if is_eligible and (best == NONE or candidates.seconds[candidate] < candidates.seconds[best]):
            best = candidate
    if best == NONE:
        return current
    current_seconds = math.inf
    current_length = 0
    if current != NONE:
        current_seconds = candidates.seconds[current]
        current_length = route_length(candidates, current)
    detour_cells = float(route_length(candidates, best) - current_length)
    if should_switch(world, hysteresis, leader, current_seconds, candidates.seconds[best], detour_cells):
        return best
    if current == NONE and not is_waiting(world, hysteresis, leader):
        return best
    return current


@helper
def _begin_orders(
    world: World, context: PlanningContext, decision: SquadDecision, hysteresis: Hysteresis, current: int
) -> None:
    decision.candidate = _choose_candidate(world, decision, hysteresis, current)
    if decision.candidate == NONE:
        _finish_without_orders(world, context, decision, hysteresis, 0)
    else:
        decision.step = _GIVE_ORDERS
        begin_joins(world, context, decision.scratch.candidates, decision.candidate, decision.scratch.joining)


@helper
def _give_orders(world: World, context: PlanningContext, decision: SquadDecision, hysteresis: Hysteresis) -> None:
    scratch = decision.scratch
    joining = scratch.joining
    first_member = joining.joined
    if not stands(world.site, scratch.candidates.target[decision.candidate]):
        _finish_without_orders(world, context, decision, hysteresis, first_member)
        return
    order_members(world, context, scratch, decision.candidate)
    for member in range(first_member, joining.joined):
        got_order = joining.stage[member] != NONE
        _settle_member(world, context, decision, hysteresis, scratch.party.members[member], got_order)
    if joining.joined == scratch.party.count:
        decision.step = FINISHED


@helper
def _begin_next_rollout(
    world: World, context: PlanningContext, decision: SquadDecision, hysteresis: Hysteresis
) -> None:
    """The leader's current route is rolled out last, after the candidates that were found."""
    scratch = decision.scratch
    decision.candidate += 1
    if decision.candidate == scratch.candidates.count:
        decision.step = _ROLL_OUT_CURRENT_ROUTE
        decision.candidate = add_current_route(world, scratch.candidates, scratch.party.members[0])
    if decision.candidate == NONE:
        _begin_orders(world, context, decision, hysteresis, NONE)
    else:
        begin_rollout(world, context, scratch, decision.candidate)


@helper
def _take_step(world: World, context: PlanningContext, decision: SquadDecision, hysteresis: Hysteresis) -> None:
    scratch = decision.scratch
    if decision.step == _GIVE_ORDERS:
        _give_orders(world, context, decision, hysteresis)
    elif decision.step == _FIND_CANDIDATES:
        if not find_candidates(world, context, scratch.party, scratch.candidates, decision.max_candidates):
            return
        if scratch.candidates.count == 0:
            _finish_without_orders(world, context, decision, hysteresis, 0)
            return
        decision.step = _ROLL_OUT_CANDIDATES
        decision.candidate = NONE
        _begin_next_rollout(world, context, decision, hysteresis)
    elif continue_rollout(world, context, scratch, decision.candidate):
        if decision.step == _ROLL_OUT_CURRENT_ROUTE:
            _begin_orders(world, context, decision, hysteresis, decision.candidate)
        else:
            _begin_next_rollout(world, context, decision, hysteresis)


@helper
def continue_decision(world: World, context: PlanningContext, decision: SquadDecision, hysteresis: Hysteresis) -> None:
    """Go on with the decision until it is finished or the budget is spent."""
    decision.work_before = context.search.work - decision.work
    while decision.step != FINISHED and has_budget(context):
        _take_step(world, context, decision, hysteresis)
    decision.work = context.search.work - decision.work_before
    if decision.step == FINISHED:
        forget_field(context)
    else:
        decision.scratch.candidates.leader_walk[:] = math.nan  # By the next tick the leader may have left these routes.
