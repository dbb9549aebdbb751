"""Runs the rounds: it decides when one begins and whom it may move, and goes through its steps."""

import copy
import dataclasses
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from engine.kernels import NONE, Bundle
from engine.nav.search.dijkstra import new_search
from engine.planners.army.tours import improvement, surveys
from engine.planners.army.tours.assignments import new_assignments
from engine.planners.army.tours.building_search import new_building_search
from engine.planners.army.tours.cohorts import gather_cohorts, new_cohorts
from engine.planners.army.tours.construction import construct_tours, new_construction, order_buildings
from engine.planners.army.tours.cost_map import new_cost_map, update_cost_map
from engine.planners.army.tours.current_tours import copy_current_tours
from engine.planners.army.tours.dispatch import Dispatch, dispatch_teams
from engine.planners.army.tours.forecast import gather_parties, play_out_tours
from engine.planners.army.tours.forecast_state import new_tour_forecast
from engine.planners.army.tours.legs import new_legs
from engine.planners.army.tours.optional_guns import GunChoice, choose_optional_guns
from engine.planners.army.tours.reinforcements import new_reinforcements, send_reinforcements
from engine.planners.army.tours.report import TourReport, report_of, without_districts
from engine.planners.army.tours.routing import new_router, route_units
from engine.planners.army.tours.spacing import new_spacing, space_out
from engine.planners.army.tours.standoff import stand_off
from engine.planners.army.tours.team_sizes import size_teams
from engine.planners.army.tours.teams import new_teams
from engine.planners.budget import PlanningContext, has_budget
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.snapshot import Saved, load_bundle, save_bundle
from engine.sim.world import World

_ROUTER_SHARE = 0.7
_COST_MAP_SHARE = 0.5
"""The most of a tick's budget that these may take, so that a round always gets on."""

_MIN_REST_TICKS = 10
_MAX_REST_TICKS = 160
"""The pause between rounds doubles whenever a round brings no news and gains nothing."""
_REST_PER_BUSY_TICK = 3
_WORTHWHILE_GAIN = 0.005
_MAX_ROUTER_WAIT_TICKS = 30

_MAX_PARTIES_TO_REGROUP = 48
"""While there are this few parties, every other round tries to plan all of them anew. Each needs its own searches."""
_LARGE_LANDING_SHARE = 0.2
"""A round also tries that after a landing of this share of the army."""
_REGROUP_BELOW = 0.9
_REGROUP_BELOW_ON_LANDING = 1.0
"""Tours that are planned anew must take less than this share of the time of those in use."""

_MOVES_PER_BUILDING = 1500
_MOVES_PER_PAIR = 25
"""A few buildings need fewer moves: this many for each pair of them."""
_FIRST_ANNEALING_TICKS = 6
_LATER_ANNEALING_TICKS = 20
"""Annealing is short while units wait for their first tours, and longer once they are on their way."""
_ANNEALING_TIME_LIMIT_TICKS = 24
"""If it gets only a part of those ticks' budget, it cools faster. Teams must not outrun their anchors."""
_FIRST_HEAT = 0.5
_LATER_HEAT = 0.3


@dataclasses.dataclass
class _Schedule:
    step: int = NONE
    """The step in progress, or NONE between rounds."""
    is_new_step: bool = True
    step_began: int = 0
    round_began: int = 0
    round_ended: int = 0
    rest_ticks: int = 0
    moves_everyone: bool = False
    """Whether this round plans all the units anew, or only those that are free."""
    tried_everyone: bool = False
    """Whether this round or the last one began that way."""
    follows_landing: bool = False
    has_unreachable: bool = False
    has_news: bool = False
    """Whether something has happened since this round, or the last one, began."""
    is_urgent: bool = False
    seen_units: int = 0
    seen_alive: int = 0
    seen_edits: int = 0
    routed_version: int = 0
    time_before_annealing: float = 0.0


class TourPlanner:
    def __init__(self, world: World, context: PlanningContext) -> None:
        self._world = world
        self._context = context
        self.assignments = new_assignments(world)
        self.cost_map = new_cost_map(world)
        self.report: TourReport | None = None
        """The last forecast. None if there has been none since the tours were last dropped."""
        buildings = len(world.site.buildings.cell)
        finder = new_building_search(world.site, self.cost_map)
        self._router = new_router(world)
        self._spacing = new_spacing(world)
        self._gun_choice = GunChoice()
        self._cohorts = new_cohorts(world)
        self._legs = new_legs(buildings, len(self._cohorts.camp))
        self._survey = surveys.Survey(finder)
        self._teams = new_teams(world, self._cohorts)
        self._construction = new_construction(buildings)
        self._improvement = improvement.new_improvement(buildings)
        self._reinforcements = new_reinforcements(self._cohorts, self._legs, self._teams)
        self._dispatch = Dispatch(finder, new_search(len(world.site.kind)))
        self._forecast = new_tour_forecast(world, finder, self.assignments)
        self._schedule = _Schedule()
        self._teams_before_annealing: Saved = {}
        self.work_per_tick = 0
        """A whole tick's budget, of which a host's frame may get only a part."""

    @property
    def is_thinking(self) -> bool:
        return self._schedule.step != NONE

    @property
    def has_waiting_units(self) -> bool:
        """Whether some unit has no route to follow, and may yet get one."""
        return self._router.waiting > 0

    @property
    def cannot_win(self) -> bool:
        report = self.report
        return bool(report and (report.is_wiped_out or (report.buildings_left > 0 and self._schedule.has_unreachable)))

    @property
    def is_up_to_date(self) -> bool:
        return (
            self.report is not None and not self.is_thinking and self._schedule.seen_units == self._world.troops.count
        )

    @property
    def finish_tick(self) -> float:
        """When the last building outside the districts should fall. It is inf if that is not known, or never."""
        report = self.report
        if report is None or report.is_wiped_out:
            return math.inf
        return report.last_fall_tick if report.buildings_left == 0 else math.inf

    @property
    def losses(self) -> int:
        return self.report.losses if self.report else 0

    def leave_to_districts(self) -> None:
        """Take the buildings that districts now plan for out of the forecast."""
        if self.report:
            self.report = without_districts(self._world, self.assignments, self.report)

    def take_back_units(self) -> None:
        """A district has finished, and its units are free."""
        self._schedule.is_urgent = True

    def start_over(self) -> None:
        """Forget the forecast and any round in progress, and plan all the units anew. They keep their orders."""
        self.report = None
        self._schedule.step = NONE

    def take_in_newcomers(self) -> None:
        assignments = self.assignments
        count = self._world.troops.count
        if assignments.known_units < count:
            new = np.s_[assignments.known_units : count]
            assignments.building[new] = assignments.standoff_target[new] = NONE
            assignments.is_reinforcement[new] = assignments.wants_new_route[new] = False
            assignments.in_district[new] = assignments.has_district_orders[new] = False
            self._spacing.spaced_until[new] = 0
            self._router.served_by[new] = self._router.failed_at[new] = NONE
            assignments.known_units = count
            self._router.nearest_rests_until = 0

    def route(self) -> None:
        """Give a route to the units that need one."""
        context = self._context
        budget = context.budget
        context.budget = int(budget * _COST_MAP_SHARE)
        update_cost_map(self._world, context, self.cost_map)
        context.budget = int(budget * _ROUTER_SHARE)
        route_units(self._world, context, self.assignments, self.cost_map, self._router)
        context.budget = budget
        if self.cost_map.gun_count > 0:
            stand_off(self._world, context, self.assignments, self.cost_map)
        if self.cost_map.widest_splash > 0:
            space_out(self._world, self.assignments, self.cost_map, self._spacing)

    def think(self) -> bool:
        """Go on with the round, or begin one that is due. Returns whether it has just given a new report."""
        schedule = self._schedule
        self._note_news()
        if schedule.step == NONE and self._is_round_due():
            self._begin_round()
        report_before = self.report
        while schedule.step != NONE and has_budget(self._context):
            step = schedule.step
            is_new = schedule.is_new_step
            schedule.is_new_step = False
            if _STEPS[step](self, is_new):
                self._go_to_step(step + 1)
            elif not schedule.is_new_step:
                break
        return self.report is not report_before

    def snapshot(self) -> Saved:
        saved: Saved = {str(place): save_bundle(bundle) for place, bundle in enumerate(self._memory())}
        saved["teams before annealing"] = self._teams_before_annealing
        return saved | {"schedule": dataclasses.asdict(self._schedule), "report": self.report and self.report._asdict()}

    def restore(self, saved: Any) -> None:
        for place, bundle in enumerate(self._memory()):
            load_bundle(bundle, saved[str(place)])
        self._teams_before_annealing = saved["teams before annealing"]
        self._schedule = _Schedule(**saved["schedule"])
        self.report = saved["report"] and TourReport(**copy.deepcopy(saved["report"]))

    def _memory(self) -> tuple[Bundle, ...]:
        lasting = (self.assignments, self.cost_map, self._router, self._legs, self._survey.finder, self._survey)
        planning = (self._cohorts, self._teams, self._construction, self._improvement, self._reinforcements)
        return *lasting, *planning, self._spacing, self._gun_choice, self._dispatch, self._forecast

    def _note_news(self) -> None:
        schedule = self._schedule
        world = self._world
        schedule.is_urgent |= schedule.seen_units != world.troops.count
        schedule.has_news |= schedule.seen_edits != world.edits_applied or self._router.newly_free > 0
        schedule.has_news |= schedule.seen_alive != world.troops.alive - world.troops.manual
        schedule.seen_edits = world.edits_applied
        schedule.seen_alive = world.troops.alive - world.troops.manual
        self._router.newly_free = 0

    def _is_round_due(self) -> bool:
        schedule = self._schedule
        if self.assignments.is_held:
            return False
        if self.report is None:
            return True
        if not self.report.has_buildings:
            schedule.seen_units = self._world.troops.count
            return False
        if schedule.is_urgent:
            return True
        least_rest = max(_MIN_REST_TICKS, _REST_PER_BUSY_TICK * (schedule.round_ended - schedule.round_began))
        rest = least_rest if schedule.has_news else max(least_rest, schedule.rest_ticks)
        return self._world.tick >= schedule.round_ended + rest

    def _begin_round(self) -> None:
        schedule = self._schedule
        troops = self._world.troops
        schedule.follows_landing = troops.count - schedule.seen_units > _LARGE_LANDING_SHARE * troops.alive
        if self.report is None or schedule.follows_landing:
            schedule.moves_everyone = True
        else:
            schedule.moves_everyone = self.report.parties <= _MAX_PARTIES_TO_REGROUP and not schedule.tried_everyone
        schedule.tried_everyone = schedule.moves_everyone
        schedule.seen_units = troops.count
        schedule.has_news = schedule.is_urgent = False
        schedule.round_began = self._world.tick
        self._go_to_step(0)

    def _go_to_step(self, step: int) -> None:
        schedule = self._schedule
        schedule.step = step if step < len(_STEPS) else NONE
        schedule.is_new_step = True
        schedule.step_began = schedule.round_ended = self._world.tick

    def _seconds_left(self) -> float:
        """Until the tours in use are done, by their last forecast. It is inf if they leave a building out."""
        if self.report is None or self.report.buildings_left > 0:
            return math.inf
        return max(self.report.last_fall_tick - self._world.tick, TICKS_PER_SECOND) / TICKS_PER_SECOND

    # The steps. Each returns whether it is finished. One that goes to another step by itself returns False.

    def _choose_optional_guns(self, is_new: bool) -> bool:
        buildings = self._world.site.buildings
        if buildings.defences == 0 or buildings.standing == buildings.required_standing:
            return True
        return choose_optional_guns(self._world, self._context, self.assignments, self._gun_choice, is_new)

    def _gather(self, is_new: bool) -> bool:
        cohorts = self._cohorts
        everyone = self._schedule.moves_everyone
        if not gather_cohorts(self._world, self._context, self.assignments, cohorts, everyone, is_new):
            return False
        if cohorts.army_size == 0 or cohorts.open_buildings == 0:
            self._go_to_step(_STEPS.index(TourPlanner._gather_parties))
            return False
        surveys.prepare_surveys(self._world, self._context, self._legs, self._survey, everyone)
        return True

    def _measure_battlefield(self, is_new: bool) -> bool:
        survey = self._survey
        if self._cohorts.camps == 0:
            return True
        if is_new and not self._schedule.moves_everyone and self._seconds_left() < math.inf:
            survey.radius = self._seconds_left() * self._cohorts.top_speed
            return True
        if not surveys.measure_battlefield(self._world, self._context, self.assignments, self._cohorts, survey, is_new):
            return False
        if self._schedule.moves_everyone:
            self._schedule.has_unreachable = surveys.has_unreachable_building(
                self._world, self.assignments, self._cohorts, survey
            )
        return True

    def _survey_camps(self, is_new: bool) -> bool:
        state = (self.assignments, self._cohorts, self._legs, self._survey)
        return surveys.survey_camps(self._world, self._context, *state, is_new)

    def _survey_buildings(self, is_new: bool) -> bool:
        state = (self.assignments, self._cohorts, self._legs, self._survey)
        return surveys.survey_buildings(self._world, self._context, *state, is_new)

    def _construct(self, is_new: bool) -> bool:
        world = self._world
        state = (self._cohorts, self._legs, self._teams)
        if is_new:
            fall_ticks = self.report.fall_ticks if self.report else np.full(len(self._teams.team_of), math.inf)
            round_ticks = _ANNEALING_TIME_LIMIT_TICKS + _MIN_REST_TICKS
            copy_current_tours(world, self._context, self.assignments, self.cost_map, *state, fall_ticks, round_ticks)
            order_buildings(world, self.assignments, *state, self._construction)
        return construct_tours(world, self._context, *state, self._construction, is_new)

    def _size_teams(self, is_new: bool) -> bool:
        return size_teams(self._context, self._cohorts, self._teams, is_new)

    def _anneal(self, is_new: bool) -> bool:
        teams = self._teams
        if is_new:
            is_first = teams.anchored == 0
            ticks = _FIRST_ANNEALING_TICKS if is_first else _LATER_ANNEALING_TICKS
            improvement.begin_improving(
                teams,
                self._improvement,
                min(_MOVES_PER_BUILDING, _MOVES_PER_PAIR * self._cohorts.open_buildings),
                ticks * self.work_per_tick // improvement.WORK_PER_MOVE,
                _FIRST_HEAT if is_first else _LATER_HEAT,
            )
            self._teams_before_annealing = save_bundle(teams)
            self._schedule.time_before_annealing = improvement.soft_longest_tour(teams)
        time_share = (self._world.tick - self._schedule.step_began) / _ANNEALING_TIME_LIMIT_TICKS
        state = (self._cohorts, self._legs, teams, self._improvement)
        return improvement.improve_tours(self._world, self._context, *state, time_share)

    def _keep_the_better_tours(self, _is_new: bool) -> bool:
        schedule = self._schedule
        seconds = improvement.soft_longest_tour(self._teams)
        if seconds > schedule.time_before_annealing:
            load_bundle(self._teams, self._teams_before_annealing)
        self._teams_before_annealing = {}
        if self._teams.anchored > 0:
            has_gained = seconds < schedule.time_before_annealing * (1 - _WORTHWHILE_GAIN)
            schedule.rest_ticks = _MIN_REST_TICKS if has_gained else 2 * max(schedule.rest_ticks, _MIN_REST_TICKS)
            schedule.rest_ticks = min(schedule.rest_ticks, _MAX_REST_TICKS)
        return True

    def _send_reinforcements(self, is_new: bool) -> bool:
        state = (self._cohorts, self._legs, self._teams, self._reinforcements)
        return send_reinforcements(self._world, self._context, *state, is_new)

    def _judge(self, _is_new: bool) -> bool:
        """If planning everyone anew gains too little, the round starts again with the free units alone."""
        schedule = self._schedule
        report = self.report
        if report is None or not schedule.moves_everyone:
            return True
        if schedule.routed_version != self._world.site.version:
            schedule.routed_version = self._world.site.version
            self.assignments.wants_new_route[:] = True
        left_out = self._cohorts.open_buildings - np.count_nonzero(self._teams.team_of != NONE)
        ticks = self._teams.seconds[: self._teams.count].max(initial=0) * TICKS_PER_SECOND
        share = _REGROUP_BELOW_ON_LANDING if schedule.follows_landing else _REGROUP_BELOW
        is_quicker = ticks < share * (report.last_fall_tick - self._world.tick)
        if left_out < report.buildings_left or (is_quicker and left_out == report.buildings_left):
            return True
        schedule.moves_everyone = False
        self._go_to_step(0)
        return False

    def _dispatch_teams(self, is_new: bool) -> bool:
        state = (self.assignments, self._cohorts, self._teams, self._dispatch)
        return dispatch_teams(self._world, self._context, *state, is_new)

    def _await_routes(self, is_new: bool) -> bool:
        if is_new:
            route_units(self._world, self._context, self.assignments, self.cost_map, self._router)
        return self._router.waiting == 0 or self._world.tick >= self._schedule.step_began + _MAX_ROUTER_WAIT_TICKS

    def _gather_parties(self, is_new: bool) -> bool:
        return gather_parties(self._world, self._context, self.assignments, self._forecast, is_new)

    def _play_out(self, is_new: bool) -> bool:
        if not play_out_tours(self._world, self._context, self.assignments, self._legs, self._forecast, is_new):
            return False
        self.report = report_of(self._world, self.assignments, self._forecast)
        return True


_STEPS: tuple[Callable[[TourPlanner, bool], bool], ...] = (
    TourPlanner._choose_optional_guns,
    TourPlanner._gather,
    TourPlanner._measure_battlefield,
    TourPlanner._survey_camps,
    TourPlanner._survey_buildings,
    TourPlanner._construct,
    TourPlanner._size_teams,
    TourPlanner._anneal,
    TourPlanner._size_teams,
    TourPlanner._keep_the_better_tours,
    TourPlanner._send_reinforcements,
    TourPlanner._judge,
    TourPlanner._dispatch_teams,
    TourPlanner._await_routes,
    TourPlanner._gather_parties,
    TourPlanner._play_out,
)
