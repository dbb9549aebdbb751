"""The squad planner's tick: re-form, and let each squad that has cause decide."""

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
from engine.planners.evaluation.candidates import propose_candidates, propose_current, span_of
from engine.planners.evaluation.orders import adopt
from engine.planners.evaluation.party import assess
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
from engine.planners.squad.clustering import Squads, new_squads, reform
from engine.sim.orders import take_request
from engine.sim.unit_table import follows_planner, planned_mask
from engine.sim.world import World

_REFORM_TICKS = 6


class _Mind(Bundle):
    squads: Squads
    hysteresis: Hysteresis
    stray: Bools
    """By unit: it could not reach its squad's route, and waits to plan alone."""
    scratch: EvaluationScratch
    max_candidates: int

    transient = ("scratch", "max_candidates")


class Squad(KernelPlanner):
    def allocate(self) -> None:
        super().allocate()
        world = self.world
        self._mind = _Mind(
            squads=new_squads(world, self.settings.squad_radius),
            hysteresis=new_hysteresis(world),
            stray=np.zeros(len(world.troops.x), np.bool_),
            scratch=new_evaluation_scratch(world, self.settings.max_candidates + 1),
            max_candidates=self.settings.max_candidates,
        )
        self.memory.append(self._mind)
        self._explainer = Explainer(self)

    def plan(self) -> bool:
        self.prepare_tick()
        return _plan(self.world, self.context, self._mind)

    def explain(self, unit: int) -> Explanation:
        troops = self.world.troops
        leaders = self._mind.squads.leader[: self.world.troops.count]
        if leaders[unit] == NONE:
            return self._explainer.explain_solo(unit)
        members = np.flatnonzero((leaders == leaders[unit]) & planned_mask(troops))
        return self._explainer.explain_party(unit, members.astype(np.int32))


@helper
def _gather(world: World, mind: _Mind, leader: int) -> None:
    party = mind.scratch.party
    unit = leader
    party.count = 0
    while unit != NONE:
        party.members[party.count] = unit
        party.count += follows_planner(world.troops, unit)
        unit = mind.squads.next[unit]
    assess(world, party)


@helper
def _choose(world: World, context: PlanningContext, mind: _Mind) -> int:
    """The candidate to follow, which may be the current plan, or NONE."""
    scratch = mind.scratch
    candidates = mind.scratch.candidates
    leader = mind.scratch.party.members[0]
    best = 0
    propose_candidates(world, context, scratch.party, candidates, mind.max_candidates)
    if candidates.count == 0:
        return NONE
    for candidate in range(candidates.count):
        if roll_out(world, context, scratch, candidate) < candidates.seconds[best]:
            best = candidate
    current = propose_current(world, candidates, leader)
    old_seconds = math.inf if current == NONE else roll_out(world, context, scratch, current)
    detour = len(candidates.cells[span_of(candidates, best)]) - (
        0 if current == NONE else len(candidates.cells[span_of(candidates, current)])
    )
    if should_switch(world, mind.hysteresis, leader, old_seconds, candidates.seconds[best], float(detour)):
        return best
    return best if current == NONE and not is_waiting(world, mind.hysteresis, leader) else current


@helper
def _decide(world: World, context: PlanningContext, mind: _Mind, leader: int) -> None:
    party = mind.scratch.party
    before = context.search.work
    _gather(world, mind, leader)
    chosen = _choose(world, context, mind)
    if chosen != NONE:
        adopt(world, context, mind.scratch, chosen)
    holding = is_waiting(world, mind.hysteresis, party.members[0])
    for member in range(party.count):
        unit = party.members[member]
        mind.stray[unit] = not holding and (chosen == NONE or mind.scratch.joining.stage[member] == NONE)
        if mind.stray[unit]:
            request_decision(context.requests, unit)
        else:
            mark_served(context, unit, before)


@helper
def _collect_requests(world: World, context: PlanningContext, mind: _Mind) -> bool:
    """Returns whether any unit is waiting for a shut route to reopen."""
    troops = world.troops
    squads = mind.squads
    holding = False
    newcomers, changed = begin_planning(world, context)
    for unit in range(newcomers, troops.count):
        squads.leader[unit] = NONE
        reset_hysteresis(world, mind.hysteresis, unit)
    reforming = changed or newcomers < troops.count or world.tick % _REFORM_TICKS == 0
    if reforming:
        reform(world, squads)
    for unit in range(troops.count):
        regrouped = reforming and squads.leader[unit] != NONE and squads.changed[squads.leader[unit]] == 1
        if follows_planner(troops, unit):
            holding |= is_waiting(world, mind.hysteresis, unit)
            if take_request(world, unit) or changed or regrouped or wait_is_over(world, mind.hysteresis, unit):
                mind.stray[unit] = mind.stray[unit] and context.requests.waiting[unit]
                request_decision(context.requests, unit)
    return holding


@kernel
def _plan(world: World, context: PlanningContext, mind: _Mind) -> bool:
    holding = _collect_requests(world, context, mind)
    place = 0
    count_all_inbound(world, context, 1)
    while place < context.requests.count and has_budget(context):
        unit = context.requests.queue[place]
        if not needs_decision(world, context, unit):
            place += 1
        elif mind.stray[unit] or mind.squads.leader[unit] == NONE:
            decide_alone(world, context, mind.hysteresis, unit)
        else:
            _decide(world, context, mind, mind.squads.leader[unit])
    count_all_inbound(world, context, -1)
    return end_planning(world, context) or holding
