"""One tick of `squad`: form the squads again, and decide for those whose members or map have changed."""

from typing import Any

import numpy as np

from engine.kernels import NONE, Bundle, helper, kernel
from engine.planners.budget import (
    PlanningContext,
    begin_planning,
    count_all_inbound,
    end_planning,
    has_budget,
    needs_decision,
    request_decision,
)
from engine.planners.evaluation.party import update_party_stats
from engine.planners.evaluation.rollout import save_evaluation
from engine.planners.explain import Explainer
from engine.planners.hysteresis import (
    Hysteresis,
    is_waiting,
    new_hysteresis,
    reset_hysteresis,
    wait_is_over,
)
from engine.planners.protocol import Explanation
from engine.planners.simple import SimplePlanner
from engine.planners.single_unit import decide_alone
from engine.planners.squad.clustering import Squads, form_squads, new_squads
from engine.planners.squad.decision import (
    FINISHED,
    SquadDecision,
    begin_decision,
    continue_decision,
    new_squad_decision,
)
from engine.sim.orders import take_request
from engine.sim.snapshot import load_bundle
from engine.sim.unit_table import follows_planner, planned_mask
from engine.sim.world import World

_REGROUP_INTERVAL_TICKS = 6
"""Squads are formed again every 0.2 s, and at once after a landing or a change of the map."""


class _SquadState(Bundle):
    squads: Squads
    hysteresis: Hysteresis
    decision: SquadDecision


class Squad(SimplePlanner):
    def allocate(self) -> None:
        super().allocate()
        world = self.world
        self._state = _SquadState(
            squads=new_squads(world, self.settings.squad_radius),
            hysteresis=new_hysteresis(world),
            decision=new_squad_decision(world, self.settings.max_candidates),
        )
        self.memory.append(self._state)
        self._explainer = Explainer(self)

    def plan(self) -> bool:
        self.prepare_tick()
        return _plan(self.world, self.context, self._state)

    def snapshot(self) -> Any:
        """The candidates are saved only while a decision is under way."""
        decision = self._state.decision
        evaluation = {} if decision.step == FINISHED else save_evaluation(decision.scratch)
        return super().snapshot() | {"evaluation": evaluation}

    def restore(self, saved: Any) -> None:
        super().restore(saved)
        load_bundle(self._state.decision.scratch, saved["evaluation"])

    def explain(self, unit: int) -> Explanation:
        troops = self.world.troops
        leaders = self._state.squads.leader[: self.world.troops.count]
        if leaders[unit] == NONE:
            return self._explainer.explain_solo(unit)
        members = np.flatnonzero((leaders == leaders[unit]) & planned_mask(troops))
        return self._explainer.explain_party(unit, members.astype(np.int32))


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
                state.decision.cut_off[unit] = False  # With a new request, it tries to join its squad again.
            request_decision(context.requests, unit)
    return any_waiting


@kernel
def _plan(world: World, context: PlanningContext, state: _SquadState) -> bool:
    any_waiting = _collect_requests(world, context, state)
    count_all_inbound(world, context, 1)
    if state.decision.step != FINISHED:
        update_party_stats(world, state.decision.scratch.party)  # A raid may have gained a larger building since.
        continue_decision(world, context, state.decision, state.hysteresis)
    # A squad's decision can leave a unit cut off and still waiting, so the loop moves on only once a unit is served.
    index = 0
    while index < context.requests.count and has_budget(context):
        unit = context.requests.queue[index]
        if not needs_decision(world, context, unit):
            index += 1
        elif state.decision.cut_off[unit] or state.squads.leader[unit] == NONE:
            decide_alone(world, context, state.hysteresis, unit)
        else:
            begin_decision(world, context, state.decision, state.squads, state.squads.leader[unit])
            continue_decision(world, context, state.decision, state.hysteresis)
    count_all_inbound(world, context, -1)
    has_requests = end_planning(world, context)
    if not has_requests:
        state.decision.step = FINISHED  # Those who asked for it have died, or been taken from the planner.
    return has_requests or any_waiting
