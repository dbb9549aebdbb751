"""Keeps the districts: it forms them from the tours' forecast, takes in newcomers, and dissolves them."""

from typing import Any

import numpy as np

from engine.planners.army.districts.district import District, class_ranges_of, outsiders_in, split_into_clusters
from engine.planners.army.districts.layout import MAX_BUILDINGS, find_layouts
from engine.planners.army.districts.orders import update_district
from engine.planners.army.plan_search.plan import MAX_UNITS
from engine.planners.army.tours.assignments import Assignments
from engine.planners.army.tours.report import TourReport
from engine.planners.budget import PlanningContext, spend
from engine.sim.snapshot import Saved
from engine.sim.world import World

MAX_DISTRICTS = 4
"""They share the budget, and each may hold 40 MB of distances."""
_NEWCOMER_CHECK_TICKS = 10
_MAX_OUTSIDER_SHARE = 0.25
"""A district is dissolved if the units in it that it has no room for are more than this share of its own."""
_FORMING_WORK_PER_CELL = 4


class DistrictPlanner:
    def __init__(self, world: World, context: PlanningContext, assignments: Assignments) -> None:
        self._world = world
        self._context = context
        self._assignments = assignments
        self.districts: list[District] = []
        self._seen_arrivals = 0
        self._checked_tick = 0

    def form(self, report: TourReport) -> bool:
        """Make one district, of the most pressing part of the tours that is small enough. Returns whether it did."""
        world = self._world
        assignments = self._assignments
        site = world.site
        room = MAX_DISTRICTS - len(self.districts)
        is_open = (site.graph.hp[site.buildings.cell] > 0) & ~assignments.building_in_district
        buildings = np.flatnonzero(is_open).astype(np.int32)
        if len(buildings) > room * MAX_BUILDINGS or not site.buildings.required[buildings].any():
            return False
        taken = [district.layout.box for district in self.districts]
        for layout in find_layouts(world, report, buildings, taken):
            clusters = split_into_clusters(outsiders_in(world, assignments, layout.box), report, layout)
            if clusters is not None and len(clusters[0]) > 0:
                district = District(world, layout, self._unused_first_group(), class_ranges_of(world))
                district.add_units(assignments, *clusters)
                district.enlist_helpers(assignments)
                district.start_from_tours(report)
                assignments.building_in_district[layout.buildings] = True
                self.districts.append(district)
                spend(self._context, _FORMING_WORK_PER_CELL * layout.box.cells)
                return True
        return False

    def review(self) -> list[District]:
        """Take in newcomers, and dissolve the districts that are finished or outgrown. Returns those."""
        troops = self._world.troops
        arrivals = troops.count + troops.hand_backs
        look_for_newcomers = arrivals != self._seen_arrivals
        look_for_newcomers |= self._world.tick >= self._checked_tick + _NEWCOMER_CHECK_TICKS
        if look_for_newcomers:
            self._seen_arrivals = arrivals
            self._checked_tick = self._world.tick
        ended = [district for district in self.districts if not self._goes_on(district, look_for_newcomers)]
        for district in ended:
            district.release(self._assignments)
            self.districts.remove(district)
        return ended

    def dissolve_all(self) -> None:
        while self.districts:
            self.districts.pop().release(self._assignments)

    def plan(self) -> bool:
        """Share out what is left of the budget. Returns whether some unit still waits for a plan."""
        context = self._context
        busy = False
        for place, district in enumerate(self.districts):
            own_context = district.state.context
            own_context.budget = max(context.budget - context.search.work, 0) // (len(self.districts) - place)
            busy |= update_district(self._world, self._assignments, district.state)
            spend(context, own_context.search.work)
        return busy

    def snapshot(self) -> Saved:
        districts = {str(place): district.snapshot() for place, district in enumerate(self.districts)}
        return {"districts": districts, "seen": (self._seen_arrivals, self._checked_tick)}

    def restore(self, saved: Any) -> None:
        self.districts = [District.restored(self._world, district) for district in saved["districts"].values()]
        self._seen_arrivals, self._checked_tick = saved["seen"]

    def _unused_first_group(self) -> int:
        """A tour's group is a building's number, so the districts' groups come after those."""
        first = len(self._world.site.buildings.cell)
        used = {district.state.first_group for district in self.districts}
        return min(set(range(first, first + MAX_DISTRICTS * MAX_UNITS, MAX_UNITS)) - used)

    def _goes_on(self, district: District, look_for_newcomers: bool) -> bool:
        state = district.state
        if not district.has_standing_buildings() or district.may_have_way_outside():
            return False
        if look_for_newcomers and not self._assignments.is_held:
            newcomers = outsiders_in(self._world, self._assignments, district.layout.box)
            if len(newcomers) > max(district.room, _MAX_OUTSIDER_SHARE * state.clusters.members):
                return False
            if len(newcomers) > 0 and not district.has_hints_for(newcomers):
                return False
            if 0 < len(newcomers) <= district.room:
                district.add_units(self._assignments, newcomers, np.ones(len(newcomers), bool))
            district.enlist_helpers(self._assignments)
        return state.clusters.armed_members > 0
