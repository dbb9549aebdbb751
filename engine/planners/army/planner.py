"""The `army` planner. It has two levels, which work together in a battle of any size.

The tours (`tours`) split the army into teams and give each a list of buildings. Wherever a part of that plan is small
enough, it becomes a district (`districts`), and the plan search (`plan_search`) improves it unit by unit.
"""

import dataclasses
import math
from typing import Any

import numpy as np

from engine.kernels import NONE, Ints
from engine.planners.army import plan_report
from engine.planners.army.districts.layout import MAX_CELLS
from engine.planners.army.districts.orders import ORDERS_WORK
from engine.planners.army.districts.planner import MAX_DISTRICTS, DistrictPlanner
from engine.planners.army.lone_units import LoneUnits, end_tick, plan_lone_units
from engine.planners.army.oscillation_guard import new_oscillation_guard
from engine.planners.army.plan_search.annealing import has_converged
from engine.planners.army.tours.planner import TourPlanner
from engine.planners.base import KernelPlanner
from engine.planners.budget import WORK_PER_TICK
from engine.planners.explain import Explainer
from engine.planners.hysteresis import new_hysteresis
from engine.planners.protocol import Agenda, Explanation
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.combat.damage import can_attack
from engine.sim.routes import MAX_ROUTE_NODES, make_room
from engine.sim.unit_table import planned_count, planned_mask

_WORK_PER_UNIT = 1.0
"""The budget grows with the army, as the time that the battle itself takes does."""
_LONE_UNITS_SHARE = 0.5
_FORMING_BUDGET_SHARE = 0.3
"""Forming a district cannot be stopped halfway. It waits for the next tick if this one has spent more than this."""
_HISTORY_LENGTH = 512
_HISTORY_STEP_SECONDS = 0.05
"""The debug view plots the forecast finish over time. It gets a new point when the forecast moves by more than this."""


class Army(KernelPlanner):
    def allocate(self) -> None:
        super().allocate()
        world = self.world
        self._lone_units = LoneUnits(new_hysteresis(world), new_oscillation_guard(world))
        self.memory.append(self._lone_units)
        self._tours = TourPlanner(world, self.context)
        self._districts = DistrictPlanner(world, self.context, self._tours.assignments)
        self._explainer = Explainer(self)
        self._history: tuple[tuple[float, float], ...] = ()
        self._buildings_added = world.site.buildings.added
        self._may_form_district = False
        """Whether the tours' last forecast is still to be looked through for districts. One is formed in a tick."""

    def plan(self) -> bool:
        world = self.world
        context = self.context
        budget = self._prepare_budget()
        context.budget = budget if self._lone_units.is_everyone else int(budget * _LONE_UNITS_SHARE)
        self._tours.take_in_newcomers()
        plan_lone_units(world, context, self._lone_units, self._tours.assignments, self._finish_tick())
        context.budget = budget
        if not self._has_work() or self._buildings_added != world.site.buildings.added:
            self._buildings_added = world.site.buildings.added
            self._districts.dissolve_all()
            self._tours.start_over()
            self._may_form_district = False
        busy = self._has_work() and self._command()
        self._record_forecast(self._finish_tick() / TICKS_PER_SECOND)
        return end_tick(world, context, self._lone_units) or busy

    def _has_work(self) -> bool:
        lone_units = self._lone_units
        return (
            lone_units.has_attackers and not lone_units.is_everyone and self.world.site.buildings.required_standing > 0
        )

    def _command(self) -> bool:
        """Returns whether some unit still waits for an order."""
        tours = self._tours
        for ended in self._districts.review():
            if ended.has_standing_buildings():
                tours.start_over()
            else:
                tours.take_back_units()
        tours.route()
        has_waited = self._may_form_district
        if not has_waited:
            self._may_form_district = tours.think()
        is_quiet_tick = self.context.search.work <= _FORMING_BUDGET_SHARE * self.context.budget
        if self._may_form_district and (is_quiet_tick or has_waited):
            self._may_form_district = tours.report is not None and self._districts.form(tours.report)
            tours.leave_to_districts()
        return self._districts.plan() or tours.has_waiting_units

    def _prepare_budget(self) -> int:
        """Return this tick's budget, and make room for all the routes that can be stored in it."""
        world = self.world
        work = (WORK_PER_TICK + _WORK_PER_UNIT * world.troops.alive) * self.settings.army_thinking
        self._tours.work_per_tick = int(work)
        budget = int(work * world.planning_share)
        # A node costs two units of work. The rest is for the orders that are begun just before the budget is spent.
        cells = len(world.site.kind)
        nodes = budget + MAX_DISTRICTS * (ORDERS_WORK + 2 * min(cells, MAX_CELLS)) + 4 * min(cells, MAX_ROUTE_NODES)
        make_room(world.routes, world.troops.node, world.troops.count, nodes + 2 * cells)
        return budget

    def _cannot_win(self) -> bool:
        for district in self._districts.districts:
            search = district.state.search
            has_tried = search.planned_clusters > 0 and search.annealer.greedy_plans_left == 0
            if search.buildings_left > 0 and has_tried and district.state.clusters.armed_members == self._attackers():
                return True
        return self._tours.cannot_win

    def _attackers(self) -> int:
        troops = self.world.troops
        return int(np.count_nonzero(planned_mask(troops) & (troops.dps[: troops.count] > 0)))

    def _finish_tick(self) -> float:
        """When the battle is forecast to be won, or inf if the plan does not win it."""
        finish = self._tours.finish_tick
        for district in self._districts.districts:
            search = district.state.search
            finish = max(finish, search.finish_tick if search.buildings_left == 0 else math.inf)
        return finish

    def _record_forecast(self, finish_seconds: float) -> None:
        history = self._history
        has_moved = not history or abs(history[-1][1] - finish_seconds) > _HISTORY_STEP_SECONDS
        if finish_seconds < math.inf and has_moved:
            if len(history) >= _HISTORY_LENGTH:
                history = history[::2]
            self._history = (*history, (self.world.tick / TICKS_PER_SECOND, finish_seconds))

    @property
    def has_fresh_forecast(self) -> bool:
        """Whether the forecast covers all the units that have landed, and the orders that they now have."""
        states = [district.state for district in self._districts.districts]
        districts_have_plans = all(state.search.planned_clusters == state.clusters.count for state in states)
        return self._tours.is_up_to_date and districts_have_plans and not self._may_form_district

    def hold_plan(self) -> None:
        """Stop improving the plan and follow it to the end, so that its forecast can be compared with the result."""
        self._tours.assignments.is_held = True
        for district in self._districts.districts:
            district.state.search.frozen = True

    def agenda(self) -> Agenda:
        """The whole plan as it stands."""
        world = self.world
        districts = self._districts.districts
        searches = [district.state.search for district in districts]
        losses = world.troops.count - planned_count(world.troops) + self._tours.losses
        cannot_win = self._cannot_win()
        is_searching = not all(has_converged(search.annealer) for search in searches)
        return Agenda(
            tasks=plan_report.tasks_of(world, self._tours, districts),
            finish_seconds=self._finish_tick() / TICKS_PER_SECOND,
            history=list(self._history),
            thinking=is_searching or self._tours.is_thinking or self._may_form_district,
            losses=losses + sum(max(search.losses - search.seen_dead, 0) for search in searches),
            cannot_win=cannot_win,
            damaged=plan_report.damaged_buildings(world, districts) if cannot_win else {},
        )

    def explain(self, unit: int) -> Explanation:
        agenda = self.agenda()
        if not can_attack(self.world.troops, unit) or self._lone_units.is_everyone:
            return dataclasses.replace(self._explainer.explain_solo(unit), agenda=agenda)
        leg = plan_report.leg_of(self.world, self._tours, self._districts.districts, unit)
        explanation = self._explainer.explain_party(unit, self._group_members(unit), leg)
        work = self.context.requests.debt
        if agenda.thinking:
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
        # The tours number their teams after the buildings, so they cannot be kept if there are more of those.
        same_buildings = len(self._tours.assignments.successor) == len(self.world.site.buildings.cell)
        super().fit_to_world(
            keep_memory and same_buildings and self._buildings_added == self.world.site.buildings.added
        )

    def snapshot(self) -> Any:
        levels = {"tours": self._tours.snapshot(), "districts": self._districts.snapshot()}
        own = {"history": self._history, "buildings added": self._buildings_added, "may form": self._may_form_district}
        return super().snapshot() | levels | own

    def restore(self, saved: Any) -> None:
        super().restore(saved)
        self._tours.restore(saved["tours"])
        self._districts.restore(saved["districts"])
        self._history = saved["history"]
        self._buildings_added = saved["buildings added"]
        self._may_form_district = saved["may form"]
