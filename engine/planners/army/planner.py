"""The army planner's front: it picks the tactician or the marshal by the size of the battle so far."""

import dataclasses
import math
from typing import Any

import numpy as np

from engine.kernels import NONE, Bundle, helper, inlined, kernel
from engine.planners.army import plan_report
from engine.planners.army.large_battles.dispatch import LargeBattlePlanner, new_large_battle_planner
from engine.planners.army.large_battles.update import command_cohorts
from engine.planners.army.oscillation_guard import OscillationGuard, is_oscillating, new_oscillation_guard
from engine.planners.army.small_battles.annealing import has_converged
from engine.planners.army.small_battles.plan import MAX_UNITS
from engine.planners.army.small_battles.update import SmallBattlePlanner, command_units, new_small_battle_planner
from engine.planners.army.threat_map import new_threat_map
from engine.planners.base import KernelPlanner
from engine.planners.budget import (
    PlanningContext,
    begin_planning,
    count_all_heading,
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
"""With at most these, counting the units that have landed, a battle is small enough for itineraries. A large army
that stacks gains more by being split finely, which the marshal does."""
_TACTICIAN_WORK = 80_000
_MARSHAL_WORK = 32_000
"""Budgets a tick. The marshal's is lower, as its battles take longer to simulate and one survey may overspend it."""
_HISTORY_LENGTH = 512


class _Staff(Bundle):
    """What both commanders use."""

    hysteresis: Hysteresis
    guard: OscillationGuard
    commanded: int = 0
    """The units below this id are known to the commander in charge."""
    alone: bool = False
    armed: bool = False
    holding: bool = False


class Army(KernelPlanner):
    def allocate(self) -> None:
        super().allocate()
        world = self.world
        small = len(world.holder) <= SMALL_CELLS and len(world.site.buildings.cell) <= SMALL_BUILDINGS
        self._most_units = SMALL_UNITS if world.stacking else SMALL_UNITS_UNSTACKED
        self._threat_map = new_threat_map(world)
        self._small_planner = new_small_battle_planner(world, self._threat_map) if small else None
        self._large_planner = new_large_battle_planner(world, self._threat_map)
        self._staff = _Staff(new_hysteresis(world), new_oscillation_guard(world))
        self.memory += [self._staff, self._threat_map]
        self._explainer = Explainer(self)
        self._history: tuple[tuple[float, float], ...] = ()
        self._thinking = False

    @property
    def _commander(self) -> SmallBattlePlanner | LargeBattlePlanner:
        return (
            self._small_planner
            if self._small_planner and self.world.troops.count <= self._most_units
            else self._large_planner
        )

    def plan(self) -> bool:
        world = self.world
        commander = self._commander
        cells = len(self.context.heading)
        small = isinstance(commander, SmallBattlePlanner)
        work_per_tick = _TACTICIAN_WORK if small else _MARSHAL_WORK
        self.context.budget = int(work_per_tick * self.settings.army_thinking * world.planning_share)
        routes = 2 * self.context.budget + cells * (5 + 4 * min(world.troops.count, MAX_UNITS) * small)
        make_room(world.routes, world.troops.node, world.troops.count, routes)
        if isinstance(commander, SmallBattlePlanner):
            changed = _plan_loners(world, self.context, self._staff, commander.finish_tick)
            busy = _plan_small(world, self.context, self._staff, commander, changed)
            self._thinking = not has_converged(commander.annealer) and _has_a_task(world, self._staff)
        else:
            self._staff.commanded *= self._staff.commanded > self._most_units or not self._small_planner
            changed = _plan_loners(world, self.context, self._staff, commander.finish_tick)
            busy = _plan_large(world, self.context, self._staff, commander, changed)
            self._thinking = busy or not has_budget(self.context)
        self._note_forecast(self._finish_seconds())
        return busy

    def _finish_seconds(self) -> float:
        commander = self._commander
        wins = not isinstance(commander, SmallBattlePlanner) or commander.left_standing == 0
        return commander.finish_tick / TICKS_PER_SECOND if wins else math.inf

    def _note_forecast(self, finish_seconds: float) -> None:
        if finish_seconds < math.inf and (not self._history or abs(self._history[-1][1] - finish_seconds) > 0.05):
            kept = self._history[::2] if len(self._history) >= _HISTORY_LENGTH else self._history
            self._history = (*kept, (self.world.tick / TICKS_PER_SECOND, finish_seconds))

    def hold_plan(self) -> None:
        """Follow the present itineraries to the end, with no more search. This is how their forecast is tested."""
        if self._small_planner:
            self._small_planner.holding = True

    def agenda(self) -> Agenda:
        """The whole plan as it stands."""
        commander = self._commander
        tasks = [] if self._staff.alone else plan_report.tasks_of(self.world, commander)
        return Agenda(tasks, self._finish_seconds(), list(self._history), self._thinking, commander.losses)

    def explain(self, unit: int) -> Explanation:
        troops = self.world.troops
        whole = self.agenda()
        if not can_attack(troops, unit) or self._staff.alone:
            return dataclasses.replace(self._explainer.explain_solo(unit), agenda=whole)
        landed = np.s_[: troops.count]
        with_it = (troops.group[landed] == troops.group[unit]) & planned_mask(troops) & (troops.group[unit] != NONE)
        with_it[unit] = False
        members = np.append(unit, np.flatnonzero(with_it)).astype(np.int32)
        told = self._explainer.explain_party(unit, members, plan_report.leg_of(self.world, self._commander, unit))
        return dataclasses.replace(
            told, agenda=whole, work=self.context.requests.debt + self.context.budget * self._thinking
        )

    def fit_to_world(self, keep_memory: bool) -> None:
        # One building too many ends the small planner, whose memory is of no use to the large one.
        outgrown = self._small_planner is not None and len(self.world.site.buildings.cell) > SMALL_BUILDINGS
        super().fit_to_world(keep_memory and not outgrown)

    def snapshot(self) -> Any:
        own = {"commander": save_bundle(self._commander), "history": self._history, "thinking": self._thinking}
        return super().snapshot() | own

    def restore(self, saved: Any) -> None:
        super().restore(saved)
        load_bundle(self._commander, saved["commander"])
        self._history = saved["history"]
        self._thinking = saved["thinking"]
        if self._small_planner:
            self._small_planner.annealer.forecast.distances.filled[:] = False


@helper
def _open(world: World, context: PlanningContext, staff: _Staff, finish_tick: float) -> bool:
    """Start the tick, and queue those who plan alone: the harmless, or all. Returns whether the map has changed."""
    troops = world.troops
    newcomers, changed = begin_planning(world, context)
    was_alone = staff.alone
    staff.alone = is_oscillating(world, staff.guard, finish_tick)
    staff.armed = False
    staff.holding = False
    staff.commanded *= not staff.alone
    for unit in range(troops.count):
        if unit >= newcomers:
            reset_hysteresis(world, staff.hysteresis, unit)
        allow_preemption(world, unit, is_planned_attacker(troops, unit) and not staff.alone)
        staff.armed |= is_planned_attacker(troops, unit)
        if follows_planner(troops, unit) and (staff.alone or not can_attack(troops, unit)):
            staff.holding |= is_waiting(world, staff.hysteresis, unit)
            if troops.asking[unit] or changed or wait_is_over(world, staff.hysteresis, unit):
                _leave_to_itself(world, context, unit, was_alone)
        else:
            context.requests.waiting[unit] = False
    return changed


@inlined
def _leave_to_itself(world: World, context: PlanningContext, unit: int, was_alone: bool) -> None:
    if not was_alone and can_attack(world.troops, unit):
        cancel_order(world, unit)  # it may end at a wall, which is no plan to weigh a new one against
        set_group(world, unit, NONE)
    request_decision(context.requests, unit)


@kernel
def _plan_loners(world: World, context: PlanningContext, staff: _Staff, finish_tick: float) -> bool:
    """Start the tick, and give orders to those who plan alone. Returns whether the map has changed."""
    changed = _open(world, context, staff, finish_tick)
    count_all_heading(world, context, 1)
    for unit in context.requests.queue[: context.requests.count]:
        if has_budget(context) and needs_decision(world, context, unit):
            decide_alone(world, context, staff.hysteresis, unit)
    count_all_heading(world, context, -1)
    return changed


@inlined
def _has_a_task(world: World, staff: _Staff) -> bool:
    return staff.armed and not staff.alone and world.site.buildings.standing > 0


@inlined
def _close(world: World, context: PlanningContext, staff: _Staff) -> bool:
    for unit in range(world.troops.count):
        if follows_planner(world.troops, unit):
            take_request(world, unit)
    return end_planning(world, context) or staff.holding


@kernel
def _plan_small(
    world: World, context: PlanningContext, staff: _Staff, planner: SmallBattlePlanner, changed: bool
) -> bool:
    busy = False
    if _has_a_task(world, staff):
        changed = changed or planner.seen_version != world.site.version  # It may have changed with nobody to command.
        planner.seen_version = world.site.version
        busy = command_units(world, context, planner, staff.commanded, changed or staff.commanded == 0)
        staff.commanded = world.troops.count
    return _close(world, context, staff) or busy


@kernel
def _plan_large(
    world: World, context: PlanningContext, staff: _Staff, planner: LargeBattlePlanner, changed: bool
) -> bool:
    busy = False
    if _has_a_task(world, staff):
        busy = command_cohorts(world, context, planner, staff.commanded, changed)
        staff.commanded = world.troops.count
    return _close(world, context, staff) or busy
