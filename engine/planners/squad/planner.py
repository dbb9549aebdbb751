"""One tick of `squad`: form the squads again, and decide for those whose members or map have changed."""

import math

import numpy as np

from engine.kernels import NONE, Bools, Bundle, helper, kernel
from engine.planners.base import KernelPlanner
from engine.planners.budget import (
    PlanningContext,
    begin_planning,
    count_all_inbound,
    end_planning,
    has_budget,
    mark_served,
    needs_decision,
    request_decision,
)
from engine.planners.evaluation.candidates import add_current_route, find_candidates, route_length
from engine.planners.evaluation.orders import order_party
from engine.planners.evaluation.party import update_party_stats
from engine.planners.evaluation.rollout import EvaluationScratch, new_evaluation_scratch, roll_out
from engine.planners.explain import Explainer
from engine.planners.hysteresis import (
    Hysteresis,
    is_waiting,
    new_hysteresis,
    reset_hysteresis,
    should_switch,
    wait_is_over,
)
from engine.planners.protocol import Explanation
from engine.planners.single_unit import decide_alone
from engine.planners.squad.clustering import Squads, form_squads, new_squads
from engine.sim.orders import take_request
from engine.sim.unit_table import follows_planner, planned_mask
from engine.sim.world import World

_REGROUP_INTERVAL_TICKS = 6
"""Squads are formed again every 0.2 s, and at once after a landing or a change of the map."""


class _SquadState(Bundle):
    squads: Squads
    hysteresis: Hysteresis
    cut_off: Bools
    """By unit: whether it could not reach its squad's route, and so has to plan alone."""
    scratch: EvaluationScratch
    max_candidates: int

    transient = ("scratch", "max_candidates")


class Squad(KernelPlanner):
    def allocate(self) -> None:
        super().allocate()
        world = self.world
        self._state = _SquadState(
            squads=new_squads(world, self.settings.squad_radius),
            hysteresis=new_hysteresis(world),
            cut_off=np.zeros(len(world.troops.x), np.bool_),
            scratch=new_evaluation_scratch(world, self.settings.max_candidates + 1),
            max_candidates=self.settings.max_candidates,
        )
        self.memory.append(self._state)
        self._explainer = Explainer(self)

    def plan(self) -> bool:
        self.prepare_tick()
        return _plan(self.world, self.context, self._state)

    def explain(self, unit: int) -> Explanation:
        troops = self.world.troops
        leaders = self._state.squads.leader[: self.world.troops.count]
        if leaders[unit] == NONE:
            return self._explainer.explain_solo(unit)
        members = np.flatnonzero((leaders == leaders[unit]) & planned_mask(troops))
        return self._explainer.explain_party(unit, members.astype(np.int32))


@helper
def _gather_party(world: World, state: _SquadState, leader: int) -> None:
    party = state.scratch.party
    party.count = 0
    unit = leader
    while unit != NONE:
        if follows_planner(world.troops, unit):
            party.members[party.count] = unit
            party.count += 1
        unit = state.squads.next_member[unit]
    update_party_stats(world, party)


@helper
def _choose_candidate(world: World, context: PlanningContext, state: _SquadState) -> int:
    """The candidate for the party to follow, which may be its current route. NONE if it has none or should wait."""
    scratch = state.scratch
    candidates = scratch.candidates
    leader = scratch.party.members[0]
    find_candidates(world, context, scratch.party, candidates, state.max_candidates)
    if candidates.count == 0:
        return NONE
    best = 0
    for candidate in range(candidates.count):
        seconds = roll_out(world, context, scratch, candidate)
        if seconds < candidates.seconds[best]:
            best = candidate
    current = add_current_route(world, candidates, leader)
    current_seconds = math.inf
    current_length = 0
    if current != NONE:
        current_seconds = roll_out(world, context, scratch, current)
        current_length = route_length(candidates, current)
    detour_cells = float(route_length(candidates, best) - current_length)
    if should_switch(world, state.hysteresis, leader, current_seconds, candidates.seconds[best], detour_cells):
        return best
    if current == NONE and not is_waiting(world, state.hysteresis, leader):
        return best
    return current


@helper
def _decide_for_squad(world: World, context: PlanningContext, state: _SquadState, leader: int) -> None:
    party = state.scratch.party
    work_before = context.search.work
    _gather_party(world, state, leader)
    chosen = _choose_candidate(world, context, state)
    if chosen != NONE:
        order_party(world, context, state.scratch, chosen)
    squad_waits = is_waiting(world, state.hysteresis, party.members[0])
    for member in range(party.count):
        unit = party.members[member]
        got_order = chosen != NONE and state.scratch.joining.stage[member] != NONE
        state.cut_off[unit] = not got_order and not squad_waits
        if state.cut_off[unit]:
            request_decision(context.requests, unit)
        else:
            mark_served(context, unit, work_before)


@helper
def _collect_requests(world: World, context: PlanningContext, state: _SquadState) -> bool:
    """Start the tick and queue the units that need a decision. Returns whether any waits for a route to reopen."""
    troops = world.troops
    squads = state.squads
    first_new_unit, map_changed = begin_planning(world, context)
    for unit in range(first_new_unit, troops.count):
        squads.leader[unit] = NONE
        reset_hysteresis(world, state.hysteresis, unit)
    regroup = map_changed or first_new_unit < troops.count or world.tick % _REGROUP_INTERVAL_TICKS == 0
    if regroup:
        form_squads(world, squads)
    any_waiting = False
    for unit in range(troops.count):
        if not follows_planner(troops, unit):
            continue
        any_waiting |= is_waiting(world, state.hysteresis, unit)
        has_asked = take_request(world, unit)
        squad_changed = regroup and squads.leader[unit] != NONE and squads.changed[squads.leader[unit]]
        if has_asked or map_changed or squad_changed or wait_is_over(world, state.hysteresis, unit):
            if not context.requests.waiting[unit]:
                state.cut_off[unit] = False  # With a new request, it tries to join its squad again.
            request_decision(context.requests, unit)
    return any_waiting


@kernel
def _plan(world: World, context: PlanningContext, state: _SquadState) -> bool:
    any_waiting = _collect_requests(world, context, state)
    count_all_inbound(world, context, 1)
    # A squad's decision can leave a unit cut off and still waiting, so the loop moves on only once a unit is served.
    index = 0
    while index < context.requests.count and has_budget(context):
        unit = context.requests.queue[index]
        if not needs_decision(world, context, unit):
            index += 1
        elif state.cut_off[unit] or state.squads.leader[unit] == NONE:
            decide_alone(world, context, state.hysteresis, unit)
        else:
            _decide_for_squad(world, context, state, state.squads.leader[unit])
    count_all_inbound(world, context, -1)
    return end_planning(world, context) or any_waiting
