"""The `army` planner. It hands the units to one of two commanders, by the size of the battle so far.

The plan search (`small_battles`) optimises an itinerary for every unit. The dispatcher (`large_battles`) looks only one
building ahead, but scales to any army. Units that do no damage plan alone, and so do all units while the oscillation
guard has tripped.
"""

import dataclasses
import math
from typing import Any

import numpy as np

from engine.kernels import NONE, Bundle, Ints, helper, inlined, kernel
from engine.planners.army import plan_report
from engine.planners.army.large_battles.dispatch import LargeBattlePlanner, new_large_battle_planner
from engine.planners.army.large_battles.update import command_cohorts
from engine.planners.army.oscillation_guard import OscillationGuard, is_oscillating, new_oscillation_guard
from engine.planners.army.small_battles.annealing import has_converged
from engine.planners.army.small_battles.plan import MAX_UNITS
from engine.planners.army.small_battles.update import SmallBattlePlanner, new_small_battle_planner, update_plan_search
from engine.planners.army.threat_map import new_threat_map
from engine.planners.base import KernelPlanner
from engine.planners.budget import (
    PlanningContext,
    begin_planning,
    count_all_inbound,
    end_planning,
    has_budget,
    is_planned_attacker,
    needs_decision,
    request_decision,
)
from engine.planners.explain import Explainer
from engine.planners.hysteresis import Hysteresis, is_waiting, new_hysteresis, reset_hysteresis, wait_is_over
from engine.planners.protocol import Agenda, Explanation
from engine.planners.single_unit import decide_alone
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.combat.damage import can_attack
from engine.sim.orders import allow_preemption, cancel_order, set_group, take_request
from engine.sim.routes import make_room
from engine.sim.snapshot import load_bundle, save_bundle
from engine.sim.unit_table import follows_planner, planned_mask
from engine.sim.world import World

SMALL_CELLS = 12_000
SMALL_BUILDINGS = 48
SMALL_UNITS = 400
SMALL_UNITS_UNSTACKED = 2_000
"""The limits of a small battle, counting the units that have landed. The limit on units is lower with stacking on,
because a large army that stacks gains most from being split finely, which the dispatcher does."""
_PLAN_SEARCH_WORK_PER_TICK = 80_000
_DISPATCHER_WORK_PER_TICK = 32_000
"""The dispatcher gets less, because its battles take longer to simulate and one search can overspend its budget."""
_HISTORY_LENGTH = 512
_HISTORY_STEP_SECONDS = 0.05
"""The debug view plots the forecast finish over time. It gets a new point when the forecast moves by more than this."""


class _ArmyState(Bundle):
    """The state that belongs to neither commander."""

    hysteresis: Hysteresis
    guard: OscillationGuard
    units_known: int = 0
    """The current commander has seen the units below this index."""
    planning_alone: bool = False
    """Whether the oscillation guard has tripped, so that each unit plans for itself."""
    has_attackers: bool = False
    has_waiting_units: bool = False
    """Whether a unit that plans alone is waiting for a closed route to reopen."""


class Army(KernelPlanner):
    def allocate(self) -> None:
        super().allocate()
        world = self.world
        is_small_map = len(world.holder) <= SMALL_CELLS and len(world.site.buildings.cell) <= SMALL_BUILDINGS
        self._max_small_units = SMALL_UNITS if world.stacking else SMALL_UNITS_UNSTACKED
        self._threat_map = new_threat_map(world)
        self._plan_search = new_small_battle_planner(world, self._threat_map) if is_small_map else None
        self._dispatcher = new_large_battle_planner(world, self._threat_map)
        self._state = _ArmyState(new_hysteresis(world), new_oscillation_guard(world))
        self.memory += [self._state, self._threat_map]
        self._explainer = Explainer(self)
        self._history: tuple[tuple[float, float], ...] = ()
        self._thinking = False

    @property
    def _commander(self) -> SmallBattlePlanner | LargeBattlePlanner:
        if self._plan_search and self.world.troops.count <= self._max_small_units:
            return self._plan_search
        return self._dispatcher

    def plan(self) -> bool:
        commander = self._commander
        if isinstance(commander, SmallBattlePlanner):
            busy = self._run_plan_search(commander)
        else:
            busy = self._run_dispatcher(commander)
        self._record_forecast(self._finish_seconds())
        return busy

    def _run_plan_search(self, planner: SmallBattlePlanner) -> bool:
        world = self.world
        # Orders are given outside the budget: twice a tick to each cluster, with up to two fields each time.
        self._set_budget(_PLAN_SEARCH_WORK_PER_TICK, unbudgeted_fields=4 * min(world.troops.count, MAX_UNITS))
        map_changed = _plan_lone_units(world, self.context, self._state, planner.finish_tick)
        busy = _plan_small(world, self.context, self._state, planner, map_changed)
        self._thinking = not has_converged(planner.annealer) and _needs_commander(world, self._state)
        return busy

    def _run_dispatcher(self, planner: LargeBattlePlanner) -> bool:
        world = self.world
        self._set_budget(_DISPATCHER_WORK_PER_TICK, unbudgeted_fields=0)
        if self._plan_search and self._state.units_known <= self._max_small_units:
            self._state.units_known = 0  # The dispatcher is taking over, so every unit is new to it.
        map_changed = _plan_lone_units(world, self.context, self._state, planner.finish_tick)
        busy = _plan_large(world, self.context, self._state, planner, map_changed)
        self._thinking = busy or not has_budget(self.context)
        return busy

    def _set_budget(self, work_per_tick: int, unbudgeted_fields: int) -> None:
        """Set this tick's budget, and make room for all the routes that can be stored in it."""
        world = self.world
        self.context.budget = int(work_per_tick * self.settings.army_thinking * world.planning_share)
        # The routes of one field take at most a node a cell. Five more cover the fallback and any overspending.
        nodes = 2 * self.context.budget + len(world.holder) * (5 + unbudgeted_fields)
        make_room(world.routes, world.troops.node, world.troops.count, nodes)

    def _finish_seconds(self) -> float:
        """When the battle is forecast to be won, or inf if the plan does not win it."""
        commander = self._commander
        if isinstance(commander, SmallBattlePlanner) and commander.buildings_left != 0:
            return math.inf
        return commander.finish_tick / TICKS_PER_SECOND

    def _record_forecast(self, finish_seconds: float) -> None:
        history = self._history
        has_moved = not history or abs(history[-1][1] - finish_seconds) > _HISTORY_STEP_SECONDS
        if finish_seconds < math.inf and has_moved:
            if len(history) >= _HISTORY_LENGTH:
                history = history[::2]
            self._history = (*history, (self.world.tick / TICKS_PER_SECOND, finish_seconds))

    def hold_plan(self) -> None:
        """Stop improving the plan and follow it to the end, so that its forecast can be compared with the result."""
        if self._plan_search:
            self._plan_search.frozen = True

    def agenda(self) -> Agenda:
        """The whole plan as it stands."""
        commander = self._commander
        tasks = [] if self._state.planning_alone else plan_report.tasks_of(self.world, commander)
        return Agenda(tasks, self._finish_seconds(), list(self._history), self._thinking, commander.losses)

    def explain(self, unit: int) -> Explanation:
        agenda = self.agenda()
        if not can_attack(self.world.troops, unit) or self._state.planning_alone:
            return dataclasses.replace(self._explainer.explain_solo(unit), agenda=agenda)
        leg = plan_report.leg_of(self.world, self._commander, unit)
        explanation = self._explainer.explain_party(unit, self._group_members(unit), leg)
        work = self.context.requests.debt
        if self._thinking:
            work += self.context.budget
        return dataclasses.replace(explanation, agenda=agenda, work=work)

    def _group_members(self, unit: int) -> Ints:
        """The units in a unit's group, with that unit first."""
        troops = self.world.troops
        group = troops.group[unit]
        is_other_member = (troops.group[: troops.count] == group) & planned_mask(troops) & (group != NONE)
        is_other_member[unit] = False
        return np.append(unit, np.flatnonzero(is_other_member)).astype(np.int32)

    def fit_to_world(self, keep_memory: bool) -> None:
        # With too many buildings the dispatcher takes over, and it cannot use what the plan search remembers.
        outgrown = self._plan_search is not None and len(self.world.site.buildings.cell) > SMALL_BUILDINGS
        super().fit_to_world(keep_memory and not outgrown)

    def snapshot(self) -> Any:
        own = {"commander": save_bundle(self._commander), "history": self._history, "thinking": self._thinking}
        return super().snapshot() | own

    def restore(self, saved: Any) -> None:
        super().restore(saved)
        load_bundle(self._commander, saved["commander"])
        self._history = saved["history"]
        self._thinking = saved["thinking"]
        if self._plan_search:
            self._plan_search.annealer.forecast.distances.filled[:] = False


@helper
def _begin_tick(world: World, context: PlanningContext, state: _ArmyState, finish_tick: float) -> bool:
    """Queue the units that plan alone and need a decision. Returns whether the map has changed."""
    troops = world.troops
    first_new_unit, map_changed = begin_planning(world, context)
    was_planning_alone = state.planning_alone
    state.planning_alone = is_oscillating(world, state.guard, finish_tick)
    if state.planning_alone:
        state.units_known = 0
    state.has_attackers = False
    state.has_waiting_units = False
    for unit in range(troops.count):
        if unit >= first_new_unit:
            reset_hysteresis(world, state.hysteresis, unit)
        is_attacker = is_planned_attacker(troops, unit)
        allow_preemption(world, unit, is_attacker and not state.planning_alone)
        state.has_attackers |= is_attacker
        if follows_planner(troops, unit) and (state.planning_alone or not is_attacker):
            state.has_waiting_units |= is_waiting(world, state.hysteresis, unit)
            if troops.asking[unit] or map_changed or wait_is_over(world, state.hysteresis, unit):
                _request_lone_decision(world, context, unit, was_planning_alone)
        else:
            context.requests.waiting[unit] = False
    return map_changed


@inlined
def _request_lone_decision(world: World, context: PlanningContext, unit: int, was_planning_alone: bool) -> None:
    if not was_planning_alone and can_attack(world.troops, unit):
        # A commander's order may end at a wall, so its cost cannot be compared with that of a whole route.
        cancel_order(world, unit)
        set_group(world, unit, NONE)
    request_decision(context.requests, unit)


@kernel
def _plan_lone_units(world: World, context: PlanningContext, state: _ArmyState, finish_tick: float) -> bool:
    """Start the tick, and give orders to the units that plan alone. Returns whether the map has changed."""
    map_changed = _begin_tick(world, context, state, finish_tick)
    count_all_inbound(world, context, 1)
    for unit in context.requests.queue[: context.requests.count]:
        if has_budget(context) and needs_decision(world, context, unit):
            decide_alone(world, context, state.hysteresis, unit)
    count_all_inbound(world, context, -1)
    return map_changed


@inlined
def _needs_commander(world: World, state: _ArmyState) -> bool:
    return state.has_attackers and not state.planning_alone and world.site.buildings.standing > 0


@inlined
def _end_tick(world: World, context: PlanningContext, state: _ArmyState) -> bool:
    """Clear the units' requests. Returns whether a unit that plans alone is still waiting."""
    for unit in range(world.troops.count):
        if follows_planner(world.troops, unit):
            take_request(world, unit)
    return end_planning(world, context) or state.has_waiting_units


@kernel
def _plan_small(
    world: World, context: PlanningContext, state: _ArmyState, planner: SmallBattlePlanner, map_changed: bool
) -> bool:
    busy = False
    if _needs_commander(world, state):
        # The map may also have changed in a tick in which the plan search did not run.
        missed_change = planner.seen_map_version != world.site.version
        planner.seen_map_version = world.site.version
        is_stale = map_changed or missed_change or state.units_known == 0
        busy = update_plan_search(world, context, planner, state.units_known, is_stale)
        state.units_known = world.troops.count
    return _end_tick(world, context, state) or busy


@kernel
def _plan_large(
    world: World, context: PlanningContext, state: _ArmyState, planner: LargeBattlePlanner, map_changed: bool
) -> bool:
    busy = False
    if _needs_commander(world, state):
        busy = command_cohorts(world, context, planner, state.units_known, map_changed)
        state.units_known = world.troops.count
    return _end_tick(world, context, state) or busy
